import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { it } from 'vitest';
import {
  copyRepository,
  createProject,
  expectMainJobToWork,
  run,
  scratchFolder,
} from './support.js';

const scratch = scratchFolder();

it('installs from a git URL and runs the main job', async () => {
  const url = `git+${pathToFileURL(await copyRepository(join(scratch, 'repository')))}`;
  const project = createProject(join(scratch, 'user'));
  await run(project, 'npm', ['install', '--prefer-offline', url]);
  await expectMainJobToWork(project);
});

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { it } from 'vitest';
import {
  copyRepository,
  createProject,
  expectMainJobToWork,
  expectOwnPassToInstall,
  run,
  scratchFolder,
} from './support.js';

const scratch = scratchFolder();

it('installs from a git URL, runs the main job, and installs a pass', async () => {
  const url = `git+${pathToFileURL(await copyRepository(join(scratch, 'repository')))}`;
  const project = createProject(join(scratch, 'user'));
  await run(project, 'npm', ['install', '--prefer-offline', url]);
  await expectMainJobToWork(project);
  await expectOwnPassToInstall(project);
});

import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { beforeAll, expect, it } from 'vitest';
import {
  createProject,
  expectMainJobToWork,
  expectOwnPassToInstall,
  publishedFolders,
  root,
  run,
  scratchFolder,
} from './support.js';

const scratch = scratchFolder();
const tarballs = () => readdirSync(join(scratch, 'packed')).map((n) => join(scratch, 'packed', n));

beforeAll(async () => {
  const filters = publishedFolders.flatMap((folder) => ['--filter', `./${folder}`]);
  await run(root, 'pnpm', [
    '-r',
    ...filters,
    'pack',
    '--pack-destination',
    join(scratch, 'packed'),
  ]);
});

it.each(publishedFolders)('packs %s with a README, a licence and clean exports', async (folder) => {
  const path = tarballs().find((name) => basename(name).startsWith(`gpuc-${basename(folder)}-`));
  const names = (await run(scratch, 'tar', ['-tzf', path])).stdout.split('\n');
  expect(names).toEqual(expect.arrayContaining(['package/README.md', 'package/LICENSE']));
  const tarball = new Uint8Array(readFileSync(path)).buffer;
  const { messages, pkg } = await publint({ pack: { tarball }, level: 'warning' });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
});

it('installs from the tarballs, runs the main job, and installs a pass', async () => {
  const project = createProject(join(scratch, 'user'));
  await run(project, 'npm', ['install', '--prefer-offline', ...tarballs()]);
  await expectMainJobToWork(project);
  await expectOwnPassToInstall(project);
});

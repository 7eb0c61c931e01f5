import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startRegistry } from './registry.js';
import {
  copyRepository,
  createProject,
  expectMainJobToWork,
  gpuc,
  MENDED_KERNEL,
  publishedFolders,
  root,
  run,
  scratchFolder,
} from './support.js';

const scratch = scratchFolder();
const repository = join(scratch, 'repository');
const user = join(scratch, 'user');
const tool = (name) => join(root, 'node_modules/.bin', name);
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
let registry;

/** The settings for a command that publishes, once it is sure that they lead only to loopback. */
async function publishingFrom(folder, client, scope) {
  writeFileSync(join(folder, '.npmrc'), registry.npmrc);
  const env = {
    npm_config_registry: registry.url,
    pnpm_config_registry: registry.url,
    [`npm_config_${scope}:registry`]: registry.url,
  };
  const { stdout } = await run(folder, client, ['config', 'get', `${scope}:registry`], env);
  expect(stdout.trim()).toBe(registry.url);
  return env;
}

beforeAll(async () => {
  registry = await startRegistry(join(scratch, 'registry'));
  await copyRepository(repository);
  for (const folder of publishedFolders) {
    cpSync(join(root, folder, 'dist'), join(repository, folder, 'dist'), { recursive: true });
  }
  await run(repository, 'pnpm', ['install', '--frozen-lockfile', '--prefer-offline']);

  const changesets = join(repository, '.changeset');
  for (const name of readdirSync(changesets))
    if (name.endsWith('.md')) rmSync(join(changesets, name));
  writeFileSync(join(changesets, 'fix.md'), "---\n'@gpuc/pass-lsopt': patch\n---\n\nA fix.\n");
  await run(repository, tool('changeset'), ['version']);
  await run(repository, 'pnpm', ['install', '--no-frozen-lockfile', '--prefer-offline']);
  const env = await publishingFrom(repository, 'pnpm', '@gpuc');
  await run(repository, tool('changeset'), ['publish', '--no-git-tag'], env);

  createProject(user, { '.npmrc': registry.npmrc });
  await run(user, 'npm', ['install', '--prefer-offline', '@gpuc/cli']);
});

afterAll(() => registry?.stop());

it('publishes every package, and gives a new version only to the one that changed', async () => {
  const bumped = [];
  for (const folder of publishedFolders) {
    const { name, version } = manifestIn(join(root, folder));
    const published = await (await fetch(registry.url + name)).json();
    expect(published['dist-tags'].latest).toBe(manifestIn(join(repository, folder)).version);
    if (published['dist-tags'].latest !== version) bumped.push(name);
  }
  expect(bumped).toEqual(['@gpuc/pass-lsopt']);
});

it('runs the main job with the CLI from the registry', () => expectMainJobToWork(user));

it('inserts waits from ten lines of TypeScript, with three packages alone', async () => {
  const project = createProject(join(scratch, 'library'), {
    '.npmrc': registry.npmrc,
    'mend.ts': `import { readFileSync } from 'node:fs';
import { runPipeline } from '@gpuc/ir';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';

const input = { name: 'kernel.s', content: readFileSync('kernel.s') };
const result = await runPipeline({ plugins: [amdgpu, waitcnt], passes: 'waitcnt', input });
process.stdout.write(result.output ?? '');
// @ts-expect-error The packages have real types.
void (result.status satisfies string);
`,
  });
  await run(project, 'npm', ['install', '@gpuc/ir', '@gpuc/target-amdgpu', '@gpuc/pass-waitcnt']);
  const modules = join(project, 'node_modules');
  expect(readdirSync(modules)).not.toContain('@oclif');
  expect(readdirSync(join(modules, '@gpuc'))).toEqual(['ir', 'pass-waitcnt', 'target-amdgpu']);
  const nodeTypes = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
  await run(project, tool('tsc'), ['--strict', '--module', 'nodenext', ...nodeTypes, 'mend.ts']);
  expect((await run(project, 'node', ['mend.js'])).stdout).toBe(MENDED_KERNEL);
});

it('scaffolds, tests, publishes, installs and runs a pass of a third party', async () => {
  await gpuc(user, ['new', 'pass', 'long-blocks', '--package=@acme/long-blocks', '--dir=../mine']);
  const folder = join(scratch, 'mine');
  writeFileSync(join(folder, '.npmrc'), registry.npmrc);
  await run(folder, 'npm', ['install', '--prefer-offline']);
  expect((await run(folder, 'npm', ['test'])).stdout).toMatch(/pass 1\n/);
  await run(folder, tool('publint'), ['--strict', '--pack=false']);
  await run(folder, 'npm', ['publish'], await publishingFrom(folder, 'npm', '@acme'));

  await gpuc(user, ['plugins', 'install', '@acme/long-blocks'], {
    GPUC_NPM_REGISTRY: registry.url,
  });
  const pipeline = '--passes=uniformity,long-blocks<limit=3>,waitcnt';
  const { stdout, stderr } = await gpuc(user, ['run', pipeline, 'kernel.s']);
  expect(stdout).toBe(MENDED_KERNEL);
  expect(stderr).toMatch(/kernel\.s:3:2: warning: .* has 4 instructions \[long-block\]/);
  expect(stderr).toMatch(/^uniformity: .*\nlong-blocks: instructions: 4\nwaitcnt: /m);
  expect((await gpuc(user, ['passes'])).stdout).toContain('@acme/long-blocks 0.1.0 (installed)');

  await gpuc(user, ['plugins', 'uninstall', '@acme/long-blocks']);
  expect((await gpuc(user, ['passes'])).stdout).not.toContain('long-blocks');
});

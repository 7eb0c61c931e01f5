import { execFile, execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect } from 'vitest';

export const root = resolve(import.meta.dirname, '../..');

export const publishedFolders = ['packages', 'apps'].flatMap((parent) =>
  readdirSync(join(root, parent)).map((name) => join(parent, name)),
);

export const KERNEL = `\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
kernel:
\tglobal_load_dword v1, v0, s[0:1]
\tv_add_f32 v1, v1, v1
\tglobal_store_dword v0, v1, s[0:1]
\ts_endpgm
`;
export const MENDED_KERNEL = KERNEL.replace('\tv_add', '\ts_waitcnt vmcnt(0)\n\tv_add');

/** A folder outside the checkout, removed after the file's tests. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'gpuc-release-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function createProject(folder, files = {}) {
  mkdirSync(folder, { recursive: true });
  const defaults = { 'package.json': '{ "private": true, "type": "module" }', 'kernel.s': KERNEL };
  for (const [name, text] of Object.entries({ ...defaults, ...files })) {
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs a program that must succeed, without what `pnpm run` has added to the environment. */
export function run(cwd, program, args, extraEnv = {}) {
  const fromScript = /^(npm_(package|lifecycle|command|execpath|config_user_agent)|NODE_PATH$)/;
  const inherited = Object.entries(process.env).filter(([name]) => !fromScript.test(name));
  const quick = { npm_config_audit: 'false', npm_config_fund: 'false' };
  const env = { ...Object.fromEntries(inherited), ...quick, ...extraEnv };
  return new Promise<{ stdout: string; stderr: string }>((resolve, reject) => {
    execFile(program, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${program} ${args.join(' ')} failed:\n${stdout}${stderr}`));
      else resolve({ stdout, stderr });
    }).stdin?.end();
  });
}

/** A git repository of the working tree's files, committed or not. */
export async function copyRepository(folder) {
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const name of execFileSync('git', list, { cwd: root, encoding: 'utf8' }).split('\0')) {
    if (name !== '' && existsSync(join(root, name))) cpSync(join(root, name), join(folder, name));
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  await run(folder, 'git', ['init', '-q', '-b', 'main']);
  await run(folder, 'git', ['add', '-A']);
  await run(folder, 'git', [...author, '-c', 'commit.gpgsign=false', 'commit', '-qm', 'Copy']);
  return folder;
}

/** Runs the `gpuc` that is installed in a project, with a folder of its own for plugins. */
export function gpuc(project, args, env = {}) {
  const own = { GPUC_DATA_DIR: join(project, '.data'), GPUC_CACHE_DIR: join(project, '.cache') };
  return run(project, join(project, 'node_modules/.bin/gpuc'), args, { ...own, ...env });
}

/** Scaffolds a pass, tests it, packs it and installs it, with no registry that has gpuc's packages. */
export async function expectOwnPassToInstall(project) {
  await gpuc(project, ['new', 'pass', 'long-blocks', '--dir=../mine']);
  const folder = join(project, '../mine');
  await run(folder, 'npm', ['install', '--prefer-offline']);
  expect((await run(folder, 'npm', ['test'])).stdout).toMatch(/pass 1\n/);
  // A pass may state its peer plainly, as the scaffold's earlier versions did.
  await run(folder, 'npm', ['pkg', 'delete', 'peerDependenciesMeta']);
  await run(folder, 'npm', ['pack', '--ignore-scripts']);
  const tarball = `file:${join(folder, 'gpuc-pass-long-blocks-0.1.0.tgz')}`;
  await gpuc(project, ['plugins', 'install', tarball], { npm_config_offline: 'true' });
  const { stderr } = await gpuc(project, ['run', '--passes=long-blocks', 'kernel.s']);
  expect(stderr).toBe('long-blocks: instructions: 4\n');
}

export async function expectMainJobToWork(project) {
  const { stdout, stderr } = await gpuc(project, [
    'run',
    '--passes=uniformity,waitcnt',
    'kernel.s',
  ]);
  expect(stdout).toBe(MENDED_KERNEL);
  expect(stderr).toMatch(/^uniformity: .*\nwaitcnt: .*\n$/);
  // These need the files that no import leads to: oclif's plugins, the worker and the page.
  expect((await gpuc(project, ['--help'])).stdout).toContain('plugins');
  writeFileSync(join(project, 'mended.s'), stdout);
  writeFileSync(join(project, 'copy.s'), stdout);
  const checked = await gpuc(project, ['check', '-j2', 'mended.s', 'copy.s']);
  expect(checked.stderr).toContain('checked 2 files: 0 errors');
  // A configuration needs dependencies that are loaded only for it.
  writeFileSync(join(project, 'own.json'), '{ "ignore": ["kernel.s"] }');
  const configured = await gpuc(project, ['check', '--config=own.json', 'kernel.s', 'copy.s']);
  expect(configured.stderr).toContain('the configuration ignores 1 file');
  const viewed = await gpuc(project, ['view', '--passes=waitcnt', 'kernel.s', '-o', '-']);
  expect(viewed.stdout).toContain('<!doctype html>');
}

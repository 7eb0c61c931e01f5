import { spawnSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const BIN = join(import.meta.dirname, '../bin/run.js');
/** The flags that add the passes in fixtures/toys.mjs. */
export const TOYS = ['--plugin', join(import.meta.dirname, 'fixtures/toys.mjs')];

export const PROGRAM = 'define i32 @f(i32 %a) {\n\t%b = add i32 %a, 1\n\tret i32 %b\n}\n';
/** What the pass `subtract` makes of a program. */
export const subtracted = (text) => text.replaceAll('= add ', '= sub ');

/** A folder outside the checkout, with the given files, in which to run the built CLI. */
export function sandbox(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gpuc-cli-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const env = {
    PATH: process.env.PATH,
    HOME: path('.home'),
    SHELL: '/bin/bash',
    TERM: 'xterm',
  };
  const spawn = (program, args, options = {}) => {
    const settings = { cwd: folder, ...options, env: { ...env, ...options.env } };
    const result = spawnSync(program, args, { timeout: 60_000, maxBuffer: 2 ** 28, ...settings });
    const { status, signal, stdout, stderr } = result;
    return { status, signal, bytes: stdout, stdout: String(stdout), stderr: String(stderr) };
  };
  return {
    folder,
    env,
    path,
    write,
    spawn,
    read: (name) => readFileSync(path(name), 'utf8'),
    bytes: (name) => readFileSync(path(name)),
    list: (name = '.') => readdirSync(path(name), { recursive: true }).sort(),
    gpuc: (args, options?) => spawn(process.execPath, [BIN, ...args], options),
    /** Runs a bash script in which `"$@"` is gpuc with the given arguments. */
    shell: (script, args) => spawn('bash', ['-c', script, 'bash', process.execPath, BIN, ...args]),
  };
}

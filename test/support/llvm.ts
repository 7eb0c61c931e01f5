import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, it } from 'vitest';

export function findProgram(name) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** A suite that needs programs on PATH. Without them it is skipped aloud, or fails in CI. */
export function describeWith(programs, title, body) {
  const missing = programs.filter((name) => findProgram(name) === undefined).join(', ');
  if (missing === '') return describe(title, body);
  if (process.env.CI) {
    return it(title, () => {
      throw new Error(`CI must install ${missing}`);
    });
  }
  process.stderr.write(`skipped "${title}": needs ${missing}\n`);
  return it.skip(`${title} (needs ${missing})`);
}

export function describeWithLlvm(title, body) {
  return describeWith(['llc-22', 'opt-22', 'llvm-mc-22'], title, body);
}

/** Runs a program to its end, whatever its exit status. */
export function tryTool(program, args, input?) {
  const options = { input, encoding: 'utf8', maxBuffer: 2 ** 30 } as const;
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (error && !('code' in error && error.code === 'EPIPE')) throw error;
  return { status, stdout, stderr };
}

/** Runs a program that must succeed. */
export function runTool(program, args, input?) {
  const result = tryTool(program, args, input);
  if (result.status !== 0) {
    throw new Error(`${program} ${args.join(' ')} failed:\n${result.stderr.slice(0, 2000)}`);
  }
  return result;
}

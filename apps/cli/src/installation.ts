import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The folder of the CLI's package. This file lies one level below it, as source and as built. */
export const cliRoot = dirname(dirname(import.meta.filename));

export function cliVersion(): string {
  const text = readFileSync(join(cliRoot, 'package.json'), 'utf8');
  return (JSON.parse(text) as { version: string }).version;
}

/**
 * oclif looks up the home and the shell that the environment leaves out, and fails in a build's
 * sandbox, which has no account. That gets no shared folder for a home, lest it hold plugins.
 */
export function standInForAccount(): void {
  if (process.env.HOME && process.env.SHELL) return;
  try {
    process.getBuiltinModule('node:os').userInfo();
  } catch {
    process.env.HOME ||= '/nonexistent';
    process.env.SHELL ??= '/bin/sh';
  }
}

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The folder of the CLI's package. This file lies one level below it, as source and as built. */
export const cliRoot = dirname(dirname(import.meta.filename));

export function cliVersion(): string {
  const text = readFileSync(join(cliRoot, 'package.json'), 'utf8');
  return (JSON.parse(text) as { version: string }).version;
}

/** oclif's `dataDir` or `cacheDir`. */
export function userFolder(kind: 'data' | 'cache'): string {
  const { env, platform } = process;
  const own = env[`GPUC_${kind.toUpperCase()}_DIR`];
  if (own) return own;
  if (kind === 'cache' && platform === 'darwin') return join(homeFolder(), 'Library/Caches/gpuc');
  const base = env[`XDG_${kind.toUpperCase()}_HOME`] || (platform === 'win32' && env.LOCALAPPDATA);
  return join(base || join(homeFolder(), kind === 'data' ? '.local/share' : '.cache'), 'gpuc');
}

/** A build's sandbox may have no `HOME` and no account. It gets no shared folder, lest that hold plugins. */
function homeFolder(): string {
  if (process.env.HOME) return process.env.HOME;
  try {
    return process.getBuiltinModule('node:os').homedir();
  } catch {
    return '/nonexistent';
  }
}

/** oclif looks up whatever the environment leaves out, and fails for a user without an account. */
export function standInForAccount(): void {
  try {
    process.getBuiltinModule('node:os').userInfo();
  } catch {
    process.env.HOME = homeFolder();
    process.env.SHELL ??= '/bin/sh';
  }
}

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
  const home = (): string => env.HOME || process.getBuiltinModule('node:os').homedir();
  if (kind === 'cache' && platform === 'darwin') return join(home(), 'Library/Caches/gpuc');
  const base = env[`XDG_${kind.toUpperCase()}_HOME`] || (platform === 'win32' && env.LOCALAPPDATA);
  return join(base || join(home(), kind === 'data' ? '.local/share' : '.cache'), 'gpuc');
}

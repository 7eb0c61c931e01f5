import { execute } from './command/execute.js';
import { commandLoaders } from './commands/index.js';
import { standInForAccount } from './installation.js';
import { importModule } from './launch/loader.js';
import type * as Oclif from './oclif.js';

const HELP_FLAGS = ['--help', '-help', '-h'];

/**
 * Runs a command line. Loading oclif takes longer than checking a kernel, so gpuc's own commands
 * start without it; oclif serves help, completion, suggestions, and every plugin's commands.
 */
export async function main(argv: readonly string[]): Promise<void> {
  const [name = '', ...rest] = argv;
  const load = commandLoaders.get(name);
  const flags = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  if (load !== undefined && !flags.some((flag) => HELP_FLAGS.includes(flag))) {
    process.exitCode = await execute(name, await load(), rest);
    // Tearing the heap down would take a tenth of a short run. A plugin's listener may start more work.
    if (process.listenerCount('beforeExit') === 0) process.once('beforeExit', () => process.exit());
    return;
  }
  standInForAccount();
  const { runOclif } = (await importModule('./oclif.js')) as typeof Oclif;
  await runOclif(load === undefined ? argv : [name, '--help']);
}

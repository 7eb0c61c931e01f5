import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Errors, run, settings, type Interfaces } from '@oclif/core';
import { ExitStatus } from '@gpuc/ir';
import { commands } from './commands/index.js';
import { cliRoot } from './installation.js';

// package.json points oclif at these.
export { commands };
export { commandNotFound } from './command/not-found.js';
export { lendPackages } from './plugins/lend.js';

export async function main(argv: readonly string[]): Promise<void> {
  settings.enableAutoTranspile = false;
  settings.debug = Boolean(process.env.GPUC_DEBUG);
  try {
    await run([...argv], { root: cliRoot, pjson: packageFor(argv[0]) });
  } catch (error) {
    // oclif's own statuses include 1, which here means that hazards were found.
    const failure = error as Errors.CLIError;
    if (failure.oclif?.exit !== 0) failure.oclif = { exit: ExitStatus.failed };
    await Errors.handle(failure);
  }
  // Tearing the heap down would take a tenth of a short run. A plugin's listener may start more work.
  if (process.listenerCount('beforeExit') === 0) process.once('beforeExit', () => process.exit());
}

/** Help, completion and `gpuc plugins` are slow to load, and gpuc's own commands need none of them. */
function packageFor(command: string): Interfaces.PJSON {
  const json = JSON.parse(readFileSync(join(cliRoot, 'package.json'), 'utf8')) as Interfaces.PJSON;
  if (!Object.hasOwn(commands, command)) return json;
  delete json.oclif.plugins;
  delete json.oclif.hooks?.prerun;
  return json;
}

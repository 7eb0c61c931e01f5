import { ExitStatus } from '@gpuc/ir';
import { diagnosticOf } from '../failure.js';
import { showDiagnostics } from '../output/diagnostics.js';
import type { CommandDefinition } from './definition.js';
import { parseArguments } from './parse.js';

/** Runs a command. Whatever goes wrong becomes a message and an exit status. */
export async function execute(
  name: string,
  command: CommandDefinition,
  argv: readonly string[],
): Promise<ExitStatus> {
  // A plugin may throw from a timer or leave a promise rejected, where no caller can catch it.
  process.on('uncaughtException', (error) => {
    showDiagnostics([diagnosticOf(error)]);
    process.exit(ExitStatus.failed);
  });
  try {
    const { flags, operands } = parseArguments(command, argv);
    return await command.run(flags, operands);
  } catch (error) {
    const diagnostic = diagnosticOf(error);
    const notes = [{ message: `see 'gpuc ${name} --help'` }];
    showDiagnostics([diagnostic.rule === 'usage' ? { notes, ...diagnostic } : diagnostic]);
    return ExitStatus.failed;
  }
}

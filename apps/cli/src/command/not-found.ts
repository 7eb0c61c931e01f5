import { Errors, type Hook } from '@oclif/core';
import { didYouMean, ExitStatus } from '@gpuc/ir';
import { showDiagnostics } from '../output/diagnostics.js';

export const commandNotFound: Hook.CommandNotFound = ({ id, config }) => {
  // oclif joins every word up to the first flag into the id, unless the command takes arguments.
  const words = id.split(':');
  const known = config.commandIDs.map((candidate) => candidate.replaceAll(':', ' '));
  const isTopic = known.some((name) => name.startsWith(`${words[0]} `));
  const typed = words.slice(0, isTopic ? 2 : 1).join(' ');
  const [message, help] = known.includes(typed)
    ? [`unexpected argument '${words[isTopic ? 2 : 1]}'`, `gpuc ${typed} --help`]
    : [`unknown command '${typed}'${didYouMean(typed, known)}`, 'gpuc --help'];
  const notes = [{ message: `see '${help}'` }];
  showDiagnostics([{ severity: 'error', rule: 'usage', message, notes }]);
  return Errors.exit(ExitStatus.failed);
};

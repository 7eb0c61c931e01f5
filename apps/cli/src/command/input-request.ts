import type { InputRequest, PipelineRequest, Registry } from '@gpuc/ir';
import type { Project } from '../config/project.js';
import { inputFileOf, isStream, readBytes, type InputFile } from '../files/inputs.js';
import { protectIncluded } from '../files/write.js';
import { tuneEngine } from '../jobs/engine.js';
import { InterruptGuard } from '../jobs/interrupt.js';
import { needsOwnProcess, runInOwnProcess } from '../jobs/own-process.js';
import { soleVariant } from '../jobs/variants.js';
import { stderr } from '../output/streams.js';
import { commandLine } from '../output/text.js';
import type { InputFlags } from './shared-flags.js';

/** What the library needs to read the one file of a command. `-` is the standard input. */
export async function inputRequestOf(
  flags: InputFlags,
  path: string,
  project: Project,
): Promise<InputRequest & Pick<PipelineRequest, 'rules'> & { readonly plugins: Registry }> {
  const [file] = await project.withSettings([inputFileOf(path)]);
  const plugins = await project.confirmNames();
  const content = readBytes(file);
  if (needsOwnProcess(content) && !isStream(file)) await handOver(file, content);
  tuneEngine([file]);
  const options = soleVariant(file.settings, file.name);
  // A configuration's chip is for files that name none, so one that does draws no warning.
  const isQuiet = file.settings.chipIsDefault && options.target?.features === undefined;
  return {
    ...options,
    rules: { ...(isQuiet && { target: 'off' }), ...file.settings.rules },
    plugins,
    input: { name: file.name, content },
    onInclude: protectIncluded,
    onCommand: flags.verbose ? (command) => stderr.write(commandLine(command)) : undefined,
  };
}

/** Runs the whole command again in a process of its own, and ends this one with its status. */
async function handOver({ name, path }: InputFile, content: Uint8Array): Promise<never> {
  const guard = new InterruptGuard();
  guard.arm();
  const { status } = await runInOwnProcess({
    name,
    command: ['run.js', ...process.argv.slice(2)],
    stdin: path === undefined ? content : undefined,
    signal: guard.signal,
  }).finally(() => guard.release());
  process.exit(status);
}

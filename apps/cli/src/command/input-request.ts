import type { InputRequest, Registry } from '@gpuc/ir';
import { inputFileOf, readBytes } from '../files/inputs.js';
import { protectIncluded } from '../files/write.js';
import { tuneEngine } from '../jobs/engine.js';
import { stderr } from '../output/streams.js';
import { commandLine } from '../output/text.js';
import { openRegistry, type PluginSearch } from '../plugins/discover.js';
import { readOptionsOf } from './read-options.js';
import type { InputFlags } from './shared-flags.js';

/** What the library needs to read the one file of a command. `-` is the standard input. */
export async function inputRequestOf(
  flags: InputFlags,
  path: string,
  search: PluginSearch,
): Promise<InputRequest & { readonly plugins: Registry }> {
  const options = readOptionsOf(flags);
  const plugins = await openRegistry(search);
  const file = inputFileOf(path);
  tuneEngine([file]);
  return {
    ...options,
    plugins,
    input: { name: file.name, content: readBytes(file) },
    onInclude: protectIncluded,
    onCommand: flags.verbose ? (command) => stderr.write(commandLine(command)) : undefined,
  };
}

import { GpucError, isGpucError, messageOf } from '../diagnostic.js';
import type { Plugin, PluginSource } from '../plugin/plugin.js';
import type { Registry } from '../plugin/registry.js';
import type { Location } from '../source/source-file.js';

export interface Found<Item> {
  readonly item: Item;
  readonly source: PluginSource;
}

/** Looks through the plugins that offer targets or formats, passing over any that are broken. */
export async function searchPlugins<Item>(
  registry: Registry,
  offer: 'targets' | 'formats',
  pick: (plugin: Plugin) => Item | undefined,
): Promise<Found<Item> | undefined> {
  for (const source of registry.sources) {
    if (!source.manifest[offer]?.length) continue;
    const item = await registry
      .load(source)
      .then(pick)
      .catch(() => undefined);
    if (item !== undefined) return { item, source };
  }
  return undefined;
}

/** Turns whatever a plugin threw into a `GpucError` that names the plugin. */
export function blame(
  error: unknown,
  what: string,
  source: PluginSource,
  location: Location,
): GpucError {
  const culprit = `${what} from '${source.name}'`;
  if (isGpucError(error) && error.message !== '') {
    return source.verify ? attributed(error, culprit) : error;
  }
  const reason = isGpucError(error) ? 'a GpucError needs a rule and a message' : messageOf(error);
  const failure = new GpucError('plugin', `${culprit} failed: ${reason}`, location);
  return Object.assign(failure, { cause: error });
}

/** Text that a pass inserts is refused as the file's own would be, and so seems the file's fault. */
function attributed(error: GpucError, culprit: string): GpucError {
  const { rule, message, location, notes = [] } = error.diagnostic;
  if (message.includes(culprit)) return error;
  const note = { message: `this stopped ${culprit}` };
  return Object.assign(new GpucError(rule, message, location, [...notes, note]), { cause: error });
}

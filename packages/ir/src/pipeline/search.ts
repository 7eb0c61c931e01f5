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

/** Turns whatever a plugin threw, other than a `GpucError`, into one that names the plugin. */
export function blame(
  error: unknown,
  what: string,
  source: PluginSource,
  location: Location,
): GpucError {
  if (isGpucError(error)) return error;
  const message = `${what} from '${source.name}' failed: ${messageOf(error)}`;
  return Object.assign(new GpucError('plugin', message, location), { cause: error });
}

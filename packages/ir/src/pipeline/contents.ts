import type { ByteSource, Content, ContentChoice } from '../plugin/container.js';
import type { ReadOptions } from '../plugin/format.js';
import type { Plugin, PluginSource } from '../plugin/plugin.js';
import type { Registry } from '../plugin/registry.js';
import { wholeFile } from '../source/source-file.js';
import { blame } from './search.js';

const HEAD_SIZE = 2 ** 16;

/**
 * Lists the device code in a library, archive or other container. Undefined if no installed format
 * takes the file for one; empty if it holds none. To check a part, give it as an `Input`'s `part`.
 */
export async function listContents(
  registry: Registry,
  name: string,
  bytes: ByteSource,
  options: ReadOptions & ContentChoice,
): Promise<readonly Content[] | undefined> {
  for (const source of registry.sources) {
    if (!source.manifest.formats?.length) continue;
    const plugin = await registry.load(source).catch(() => undefined);
    for (const format of plugin?.formats ?? []) {
      try {
        const contents = format.binary ? format.contentsOf?.(name, bytes, options) : undefined;
        if (contents === undefined) continue;
        return (await isClaimed(registry, source, bytes)) ? undefined : contents;
      } catch (error) {
        throw blame(error, `format '${format.name}'`, source, wholeFile(name));
      }
    }
  }
  return undefined;
}

/** Another plugin's format may be built on ELF or ZIP too, and then the file is that plugin's. */
async function isClaimed(
  registry: Registry,
  lister: PluginSource,
  bytes: ByteSource,
): Promise<boolean> {
  const others = registry.sources.filter(
    (source) => source !== lister && source.manifest.formats?.length,
  );
  if (others.length === 0) return false;
  const head = bytes.read(0, Math.min(bytes.size, HEAD_SIZE));
  for (const source of others) {
    const claims = ({ formats = [] }: Plugin): boolean =>
      formats.some((format) => format.binary && !format.contentsOf && format.recognises(head));
    if (
      await registry
        .load(source)
        .then(claims)
        .catch(() => false)
    )
      return true;
  }
  return false;
}

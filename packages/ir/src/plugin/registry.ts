import { GpucError, messageOf } from '../diagnostic.js';
import { didYouMean } from '../suggest.js';
import type { Pass } from './pass.js';
import { manifestOf, type Plugin, type PluginManifest, type PluginSource } from './plugin.js';
import { pluginProblem, versionProblem } from './validate.js';

/** The lists of names in a manifest. */
export type Offer = Exclude<keyof PluginManifest, 'apiVersion'>;

export interface ProvidedPass {
  readonly pass: Pass;
  readonly source: PluginSource;
}

/** The installed plugins. Each is loaded when first needed, so a broken one harms only its users. */
export interface Registry {
  readonly sources: readonly PluginSource[];
  /** Every name of that kind that some plugin offers, sorted. */
  names(offer: Offer): string[];
  /** The plugin whose offer of that name is in use. Throws a `GpucError` if two tie. */
  provider(offer: Offer, name: string): PluginSource | undefined;
  /** Throws a `GpucError` that names the plugin if it is broken. */
  load(source: PluginSource): Promise<Plugin>;
  /** Throws a `GpucError` that lists the installed passes if there is none of that name. */
  pass(name: string): Promise<ProvidedPass>;
}

export function createRegistry(plugins: readonly (Plugin | PluginSource)[]): Registry {
  const sources = plugins
    .map((plugin) => ('manifest' in plugin ? plugin : sourceOf(plugin)))
    .sort((a, b) => priorityOf(b) - priorityOf(a));
  const loaded = new Map<PluginSource, Promise<Plugin>>();

  function names(offer: Offer): string[] {
    return [...new Set(sources.flatMap((source) => source.manifest[offer] ?? []))].sort();
  }

  function provider(offer: Offer, name: string): PluginSource | undefined {
    const rivals = sources.filter((source) => source.manifest[offer]?.includes(name));
    if (rivals.length > 1 && priorityOf(rivals[0]) === priorityOf(rivals[1])) {
      const both = `'${rivals[0].name}' and '${rivals[1].name}'`;
      throw new GpucError('plugin', `plugins ${both} both offer '${name}'; remove one of them`);
    }
    return rivals.at(0);
  }

  function load(source: PluginSource): Promise<Plugin> {
    const plugin = loaded.get(source) ?? loadChecked(source);
    loaded.set(source, plugin);
    return plugin;
  }

  async function pass(name: string): Promise<ProvidedPass> {
    const source = provider('passes', name);
    if (source === undefined) {
      const installed = names('passes');
      const message = `unknown pass '${name}'${didYouMean(name, installed)}`;
      const note = `installed passes: ${installed.join(', ') || 'none'}`;
      throw new GpucError('unknown-pass', message, undefined, [{ message: note }]);
    }
    const found = (await load(source)).passes?.find((candidate) => candidate.name === name);
    if (found === undefined)
      throw broken(source, `lists the pass '${name}' but does not export it`);
    if (source.manifest.checks?.includes(name) && !found.check) {
      throw broken(source, `lists '${name}' among its checks, but the pass lacks 'check: true'`);
    }
    return { pass: found, source };
  }

  return { sources, names, provider, load, pass };
}

function sourceOf(plugin: Plugin): PluginSource {
  const manifest = manifestOf(plugin);
  const { targets, passes, formats, capabilities } = manifest;
  const name = targets?.[0] ?? passes?.[0] ?? formats?.[0] ?? capabilities?.[0] ?? 'unnamed';
  return { name, manifest, load: () => Promise.resolve(plugin) };
}

async function loadChecked(source: PluginSource): Promise<Plugin> {
  const wrongVersion = versionProblem(source.manifest.apiVersion);
  if (wrongVersion !== undefined) throw broken(source, wrongVersion);
  const plugin = await source.load().catch((error: unknown) => {
    throw broken(source, `failed to load: ${messageOf(error)}`);
  });
  const problem = pluginProblem(plugin);
  if (problem !== undefined) throw broken(source, problem);
  return plugin as Plugin;
}

function priorityOf(source: PluginSource): number {
  return source.priority ?? 0;
}

function broken(source: PluginSource, problem: string): GpucError {
  return new GpucError('plugin', `plugin '${source.name}' ${problem}`);
}

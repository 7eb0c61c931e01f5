import type { Format } from './format.js';
import type { Pass } from './pass.js';
import type { AddedCapability, Target } from './target.js';

/** The version of the plugin interface that this host speaks. */
export const API_VERSION = 1;

/** A plugin package's default export. */
export interface Plugin {
  readonly apiVersion: number;
  readonly passes?: readonly Pass[];
  readonly targets?: readonly Target[];
  readonly formats?: readonly Format[];
  readonly capabilities?: readonly AddedCapability[];
}

/** The `gpuc` key of a plugin's package.json: enough to know whether a run needs the plugin. */
export interface PluginManifest {
  readonly apiVersion: number;
  readonly passes?: readonly string[];
  /** Those of its passes that are checks. */
  readonly checks?: readonly string[];
  /** Those of its passes that serve `gpuc explain`. */
  readonly explainers?: readonly string[];
  /** Those of its passes that serve `gpuc inspect`. */
  readonly measures?: readonly string[];
  /** Those of its passes that have a `guard`. */
  readonly guards?: readonly string[];
  readonly targets?: readonly string[];
  /** Its targets' architectures. */
  readonly triples?: readonly string[];
  readonly formats?: readonly string[];
  /** Its formats' extensions. */
  readonly extensions?: readonly string[];
  /** The capabilities that it adds to targets, each as `TARGET:CAPABILITY`. */
  readonly capabilities?: readonly string[];
}

/** A plugin that has been found but perhaps not loaded. */
export interface PluginSource {
  /** The package's name, or the file's path; messages about the plugin give it. */
  readonly name: string;
  readonly version?: string;
  /** Where it was found, for listings. */
  readonly origin?: string;
  /** Among plugins that offer one name the highest wins, and a tie is an error. 0 by default. */
  readonly priority?: number;
  /** Whether to verify a module whenever one of this plugin's passes has changed it. */
  readonly verify?: boolean;
  readonly manifest: PluginManifest;
  /** Gives the plugin's default export. */
  load(): Promise<unknown>;
}

/** How a manifest lists a capability that is added to a target. */
export function offerOf(target: string, capability: string): string {
  return `${target}:${capability}`;
}

export function manifestOf(plugin: Plugin): PluginManifest {
  const { apiVersion, passes, targets, formats, capabilities } = plugin;
  return {
    apiVersion,
    passes: passes?.map((pass) => pass.name),
    checks: passes?.filter((pass) => pass.check).map((pass) => pass.name),
    explainers: passes?.filter((pass) => 'explain' in pass).map((pass) => pass.name),
    measures: passes?.filter((pass) => pass.measures).map((pass) => pass.name),
    guards: passes?.filter((pass) => 'guard' in pass).map((pass) => pass.name),
    targets: targets?.map((target) => target.name),
    triples: targets?.flatMap((target) => target.architectures),
    formats: formats?.map((format) => format.name),
    extensions: formats?.flatMap((format) => format.extensions),
    capabilities: capabilities?.map(({ target, capability }) => offerOf(target, capability.name)),
  };
}

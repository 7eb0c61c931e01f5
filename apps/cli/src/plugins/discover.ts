import { existsSync, statSync } from 'node:fs';
import type { Interfaces } from '@oclif/core';
import {
  API_VERSION,
  createRegistry,
  GpucError,
  manifestOf,
  type PluginManifest,
  type PluginSource,
  type Registry,
} from '@gpuc/ir';
import { identityOf } from '../files/inputs.js';
import { cliRoot } from '../installation.js';
import { importBuiltIn, importPlugin } from './import.js';
import {
  pluginsOf,
  entryOf,
  findPackage,
  manifestIn,
  readPackage,
  type Package,
} from './packages.js';

/** Where plugins are found. When two offer one name, the later origin here wins. */
const ORIGINS = ['built in', 'installed', 'linked', 'project', '--plugin'] as const;
type Origin = (typeof ORIGINS)[number];

/** Where to look, besides the CLI's own dependencies. Plain data, so that it can cross threads. */
export interface PluginSearch {
  /** The folders of the packages that `gpuc plugins install` and `link` have added. */
  readonly installed: readonly string[];
  readonly linked: readonly string[];
  /** As `--plugin` gives them. */
  readonly paths: readonly string[];
}

export function pluginSearchOf(config: Interfaces.Config, paths: readonly string[]): PluginSearch {
  const foldersOf = (type: string): string[] =>
    config.getPluginsList().flatMap((plugin) => (plugin.type === type ? [plugin.root] : []));
  return { installed: foldersOf('user'), linked: foldersOf('link'), paths };
}

/** Finds every plugin, but loads only those named by `--plugin`. */
export async function openRegistry(search: PluginSearch): Promise<Registry> {
  const cli = readPackage(cliRoot);
  const project = findPackage(process.cwd());
  const sections = ['dependencies', 'devDependencies', 'optionalDependencies'];
  const builtIn = cli ? pluginsOf(cli, ['dependencies']) : [];
  const others: [Origin, Package[]][] = [
    ['installed', search.installed.flatMap((folder) => readPackage(folder) ?? [])],
    ['linked', search.linked.flatMap((folder) => readPackage(folder) ?? [])],
    ['project', project ? pluginsOf(project, sections) : []],
  ];
  const sources = builtIn.flatMap((found) => packageSource(found, 'built in') ?? []);
  for (const [origin, packages] of others) {
    const own = packages.filter(({ folder }) => !builtIn.some((found) => found.folder === folder));
    sources.push(...own.flatMap((found) => packageSource(found, origin) ?? []));
  }
  const paths = new Map(search.paths.map((path) => [identityOf(path), path]));
  for (const path of paths.values()) sources.push(await pathSource(path));
  return createRegistry(sources);
}

function packageSource(found: Package, origin: Origin): PluginSource | undefined {
  const manifest = manifestIn(found);
  if (manifest === undefined) return undefined;
  const { name, version } = found.json;
  // A distribution may build in others' plugins, whose scripts need Node's own loader.
  const isOwn = origin === 'built in' && String(name).startsWith('@gpuc/');
  return {
    ...sourceOf(typeof name === 'string' ? name : found.folder, origin, manifest),
    version: typeof version === 'string' ? version : undefined,
    load: async () => (isOwn ? importBuiltIn : importPlugin)(entryOf(found)),
  };
}

async function pathSource(path: string): Promise<PluginSource> {
  if (!existsSync(path)) throw new GpucError('plugin', `plugin '${path}' does not exist`);
  const found = readPackage(path);
  if (found === undefined && statSync(path).isDirectory()) {
    throw new GpucError('plugin', `plugin '${path}' is a folder without a valid package.json`);
  }
  const described = found && packageSource(found, '--plugin');
  if (described !== undefined) return described;
  // A lone file has no manifest, so it is loaded and checked now to learn what it offers.
  const source = {
    ...sourceOf(path, '--plugin', { apiVersion: API_VERSION }),
    load: async () => importPlugin(found ? entryOf(found) : path),
  };
  const plugin = await createRegistry([source]).load(source);
  return { ...source, manifest: manifestOf(plugin), load: () => Promise.resolve(plugin) };
}

function sourceOf(
  name: string,
  origin: Origin,
  manifest: PluginManifest,
): Omit<PluginSource, 'load'> {
  const priority = ORIGINS.indexOf(origin);
  return { name, origin, manifest, priority, verify: origin !== 'built in' };
}

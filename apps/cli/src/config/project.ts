import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { GpucError, type Registry } from '@gpuc/ir';
import { usageError } from '../failure.js';
import type { InputFile } from '../files/inputs.js';
import { openRegistry, type PluginSearch } from '../plugins/discover.js';
import { installedPackage } from '../plugins/packages.js';
import { CONFIG_NAME, mergeSections, type Config, type Mention, type Section } from './config.js';
import { confirmMentions } from './mentions.js';
import {
  sectionOf,
  settingsOf,
  type ConfiguredFile,
  type FileSettings,
  type SettingFlags,
} from './settings.js';

/**
 * The flags, the configurations and the plugins of one run. Each configuration is read once, so
 * make a new project when one changes. Throws a `GpucError` for a wrong flag or configuration.
 */
export class Project {
  private readonly nearest = new Map<string, string | undefined>();
  private readonly configs = new Map<string, Config>();
  private readonly settings = new Map<string, FileSettings>();
  private readonly pluginFolders = new Set<string>();
  private readonly unconfirmed: Mention[];
  private opened: { readonly size: number; readonly registry: Registry } | undefined;

  constructor(
    private readonly flags: SettingFlags,
    private readonly search: PluginSearch,
  ) {
    if (flags.config !== undefined && flags['no-config']) {
      throw usageError("--config and --no-config can't be used together");
    }
    // Bad flags are refused once, not for each file.
    settingsOf({}, flags);
    const { rules = {} } = sectionOf(flags);
    this.unconfirmed = Object.keys(rules).map((name) => ({ kind: 'rule', name }));
  }

  /** With the plugins that the configurations have named so far. */
  get plugins(): PluginSearch {
    return { ...this.search, paths: [...this.pluginFolders, ...this.search.paths] };
  }

  /** The plugins for the files whose settings have been asked for. */
  async registry(): Promise<Registry> {
    const { size } = this.pluginFolders;
    if (this.opened?.size !== size)
      this.opened = { size, registry: await openRegistry(this.plugins) };
    return this.opened.registry;
  }

  /** Refuses a misspelt rule or chip. Call it once the settings of all the files have been read. */
  async confirmNames(): Promise<Registry> {
    const registry = await this.registry();
    await confirmMentions(this.unconfirmed, registry);
    this.unconfirmed.length = 0;
    return registry;
  }

  /** `path` need not exist; it may be a folder, or the name of an unsaved buffer. */
  async settingsFor(path: string): Promise<FileSettings> {
    const { config, sections, key } = await this.sectionsFor(path);
    let settings = this.settings.get(key);
    if (settings === undefined) {
      const section = sections.reduce(mergeSections, {});
      for (const name of section.plugins ?? []) this.pluginFolders.add(pluginPath(name, config));
      const own = settingsOf({ ...section, include: section.include?.map(shortened) }, this.flags);
      const root = own.baseline === undefined ? (config?.folder ?? '.') : dirname(own.baseline);
      this.settings.set(key, (settings = { ...own, root: resolve(root) }));
    }
    return settings;
  }

  /** Gives each file its settings, and the standard input the name that the flags have for it. */
  async withSettings(files: readonly InputFile[]): Promise<ConfiguredFile[]> {
    const configured: ConfiguredFile[] = [];
    for (const file of files) {
      const name = file.path ?? (this.flags['stdin-filename'] || file.name);
      configured.push({ ...file, name, settings: await this.settingsFor(name) });
    }
    return configured;
  }

  async isIgnored(path: string): Promise<boolean> {
    const { config, sections } = await this.sectionsFor(path);
    const globs = sections.flatMap(({ ignore = [] }) => ignore);
    return config !== undefined && globs.length > 0 && (await matcherFor(path, config))(globs);
  }

  private async sectionsFor(
    path: string,
  ): Promise<{ config?: Config; sections: Section[]; key: string }> {
    const config = await this.configFor(resolve(path));
    if (config === undefined) return { sections: [], key: '' };
    const { folder, base, overrides } = config;
    const matches = overrides.length > 0 ? await matcherFor(path, config) : undefined;
    const fits = overrides.map(({ files }) => matches?.(files));
    const sections = [base, ...overrides.filter((_, index) => fits[index])];
    return { config, sections, key: `${folder} ${fits.join()}` };
  }

  /** A file with no configuration above it, such as a build's output, takes the current folder's. */
  private async configFor(path: string): Promise<Config | undefined> {
    if (this.flags['no-config']) return undefined;
    const name = this.flags.config ?? this.findAbove(path) ?? this.findAbove(resolve());
    if (name === undefined) return undefined;
    let config = this.configs.get(name);
    if (config === undefined) {
      const { readConfig } = await import('./parse.js');
      config = readConfig(shortened(name));
      this.configs.set(name, config);
      this.unconfirmed.push(...config.mentions);
    }
    return config;
  }

  private findAbove(folder: string): string | undefined {
    if (!this.nearest.has(folder)) {
      const own = join(folder, CONFIG_NAME);
      const above = (): string | undefined =>
        dirname(folder) === folder ? undefined : this.findAbove(dirname(folder));
      this.nearest.set(folder, existsSync(own) ? own : above());
    }
    return this.nearest.get(folder);
  }
}

/** As messages and reports should name it: from the current folder, if it is below that. */
function shortened(path: string): string {
  return isBelow('', path) ? relative('', path) || '.' : path;
}

function isBelow(folder: string, path: string): boolean {
  const inside = relative(folder, path);
  return !isAbsolute(inside) && inside.split(sep)[0] !== '..';
}

/** A file outside the configuration's folder is matched by its name alone. */
async function matcherFor(
  path: string,
  { folder }: Config,
): Promise<(globs: readonly string[]) => boolean> {
  const { matchesGlobs } = await import('./globs.js');
  const name = isBelow(folder, path) ? relative(folder, path).replaceAll(sep, '/') : basename(path);
  return (globs) => matchesGlobs(name, globs);
}

function pluginPath(name: string, config: Config | undefined): string {
  const folder = config?.folder ?? '.';
  const path = resolve(folder, name);
  const found = existsSync(path) ? path : installedPackage(folder, name)?.folder;
  if (found !== undefined) return found;
  const mention = config?.mentions.find((each) => each.kind === 'plugin' && each.name === name);
  const message = `plugin '${name}' is neither a path nor an installed package`;
  throw new GpucError('config', message, mention?.location);
}

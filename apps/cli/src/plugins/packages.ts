import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Offer, PluginManifest } from '@gpuc/ir';
import { identityOf } from '../files/inputs.js';

type Fields = Readonly<Record<string, unknown>>;

export interface Package {
  /** With links resolved. */
  readonly folder: string;
  readonly json: Fields;
}

const OFFERS: readonly Offer[] = [
  'passes',
  'checks',
  'explainers',
  'measures',
  'guards',
  'targets',
  'triples',
  'formats',
  'extensions',
  'capabilities',
];
const IMPORT_CONDITIONS = ['.', 'node', 'import', 'default'];

/** Undefined if the folder has no package.json that can be read. */
export function readPackage(folder: string): Package | undefined {
  return parsePackage(folder, packageText(folder));
}

/** The package of the folder, or of the nearest folder above it that has one. */
export function findPackage(start: string): Package | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    const found = readPackage(folder);
    if (found !== undefined || folder === dirname(folder)) return found;
  }
}

/** Of the installed packages that the given sections of a package.json name, the likely plugins. */
export function pluginsOf({ folder, json }: Package, sections: readonly string[]): Package[] {
  const names = new Set(sections.flatMap((section) => Object.keys(fieldsOf(json[section]))));
  return [...names].flatMap((name) => findPlugin(folder, name) ?? []);
}

/** The package of that name that code in the folder would import. */
export function installedPackage(start: string, name: string): Package | undefined {
  const found = findInstalled(start, name);
  return found && parsePackage(found.folder, found.text);
}

/** A project has many dependencies, so only those that mention gpuc's key are parsed. */
function findPlugin(start: string, name: string): Package | undefined {
  const found = findInstalled(start, name);
  return found?.text.includes('"gpuc"') ? parsePackage(found.folder, found.text) : undefined;
}

function findInstalled(start: string, name: string): { folder: string; text: string } | undefined {
  for (let above = start; ; above = dirname(above)) {
    const folder = `${above}/node_modules/${name}`;
    const text = packageText(folder);
    if (text !== undefined) return { folder, text };
    if (above === dirname(above)) return undefined;
  }
}

function packageText(folder: string): string | undefined {
  const path = `${folder}/package.json`;
  try {
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

function parsePackage(folder: string, text: string | undefined): Package | undefined {
  if (text === undefined) return undefined;
  try {
    const json: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
    return { folder: identityOf(folder), json: fieldsOf(json) };
  } catch {
    return undefined;
  }
}

/** The package's `gpuc` key. A list that is not one counts as empty, to harm no other plugin. */
export function manifestIn({ json }: Package): PluginManifest | undefined {
  if (json.gpuc === undefined) return undefined;
  const stated = fieldsOf(json.gpuc);
  const lists = OFFERS.map((offer) => {
    const names: unknown[] = Array.isArray(stated[offer]) ? stated[offer] : [];
    return [offer, names.filter((name) => typeof name === 'string')] as const;
  });
  return { ...Object.fromEntries(lists), apiVersion: stated.apiVersion as number };
}

/** The file that importing the package gives. Node can't resolve an import from another folder. */
export function entryOf({ folder, json }: Package): string {
  const exported = exportTarget(json.exports);
  if (exported !== undefined) return resolve(folder, exported);
  return process
    .getBuiltinModule('node:module')
    .createRequire(import.meta.filename)
    .resolve(folder);
}

function exportTarget(exports: unknown): string | undefined {
  if (typeof exports === 'string') return exports;
  return Object.entries(fieldsOf(exports))
    .filter(([condition]) => Array.isArray(exports) || IMPORT_CONDITIONS.includes(condition))
    .map(([, target]) => exportTarget(target))
    .find((target) => target !== undefined);
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

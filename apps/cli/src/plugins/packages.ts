import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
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
  'targets',
  'triples',
  'formats',
  'extensions',
];
const IMPORT_CONDITIONS = ['.', 'node', 'import', 'default'];

/** Undefined if the folder has no package.json that can be read. */
export function readPackage(folder: string): Package | undefined {
  const path = join(folder, 'package.json');
  if (!existsSync(path)) return undefined;
  try {
    const json: unknown = JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''));
    return { folder: identityOf(folder), json: fieldsOf(json) };
  } catch {
    return undefined;
  }
}

/** The package at `subpath` of the folder, or of the nearest folder above it that has one. */
export function findPackage(start: string, subpath = ''): Package | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    const found = readPackage(join(folder, subpath));
    if (found !== undefined || folder === dirname(folder)) return found;
  }
}

/** The installed packages that the given sections of a package.json name. */
export function dependenciesOf({ folder, json }: Package, sections: readonly string[]): Package[] {
  const names = new Set(sections.flatMap((section) => Object.keys(fieldsOf(json[section]))));
  return [...names].flatMap((name) => findPackage(folder, join('node_modules', name)) ?? []);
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

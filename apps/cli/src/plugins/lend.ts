// npm looks in the registry for a plugin's peers, which are not there if gpuc came from a clone, a
// tarball or a git URL. So the plugins' folder tells it to link the CLI's own copies.
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Hook } from '@oclif/core';
import { writeOutput } from '../files/write.js';
import { cliRoot } from '../installation.js';
import { fieldsOf, installedPackage, readPackage, type Package } from './packages.js';

const RUNS_NPM = /^plugins:(install|add|update|uninstall|unlink|remove)$/;
const EMPTY_FOLDER = { private: true, oclif: { schema: 1, plugins: [] }, dependencies: {} };

/** How a package.json asks for this very copy of a package. */
export function linkTo({ folder }: Package): string {
  return `file:${folder.replaceAll(sep, '/')}`;
}

/** Runs ahead of each command that calls npm, since gpuc may have moved or been upgraded. */
export const lendPackages: Hook.Prerun = ({ Command, argv, config: { dataDir } }) => {
  if (!RUNS_NPM.test(Command.id)) return Promise.resolve();
  const path = join(dataDir, 'package.json');
  const json = readPackage(dataDir)?.json ?? (existsSync(path) ? undefined : EMPTY_FOLDER);
  // One that can't be read is the user's to mend.
  if (json === undefined) return Promise.resolve();
  const installed = [...Object.keys(fieldsOf(json.dependencies)), ...argv];
  const others = Object.entries(fieldsOf(fieldsOf(json).overrides)).filter(
    ([key, value]) => !(key.startsWith('@gpuc/') && String(value).startsWith('file:')),
  );
  // A plugin that needs another version than this one still gets it from the registry.
  const lent = ownPackages()
    .filter(({ json: { name } }) => !installed.some((spec) => asksFor(spec, String(name))))
    .map((own) => [`${String(own.json.name)}@${String(own.json.version)}`, linkTo(own)] as const);
  const overrides = Object.fromEntries([...others, ...lent]);
  mkdirSync(dataDir, { recursive: true });
  writeOutput(path, JSON.stringify({ ...json, overrides }, null, 2));
  return Promise.resolve();
};

function ownPackages(): Package[] {
  const names = Object.keys(fieldsOf(readPackage(cliRoot)?.json.dependencies));
  return names.flatMap(
    (name) => (name.startsWith('@gpuc/') && installedPackage(cliRoot, name)) || [],
  );
}

/** A built-in plugin may be installed in another version, and npm won't override what is asked for. */
function asksFor(spec: string, name: string): boolean {
  const tarball = new RegExp(`^${name.slice(1).replace('/', '-')}-\\d`);
  return spec === name || spec.startsWith(`${name}@`) || tarball.test(basename(spec));
}

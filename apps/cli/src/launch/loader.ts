/**
 * Loads gpuc's own code. Parsing it takes longer than checking most kernels, and Node 20 can't keep
 * a module's bytecode. So each of gpuc's packages also ships as a script, `NAME.cjs` beside
 * `NAME.js`, whose bytecode is kept. This file is built on its own, and loaded by Node.
 */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { cliRoot, userFolder } from '../installation.js';
import { CodeCache } from './code-cache.js';

interface ScriptModule {
  exports: object;
}

type Wrapper = (module: ScriptModule, require: (name: string) => unknown, filename: string) => void;

const WRAPPER_START = Buffer.from('(function (module, require, __filename) {');
const WRAPPER_END = Buffer.from('\n})');

const loaded = new Map<string, object>();
let cache: CodeCache | undefined;

/** Runs one of the CLI's own scripts, as the first thing in a thread, and returns its exports. */
export function launch(name: 'main' | 'worker'): unknown {
  const folders = [join(cliRoot, 'node_modules/.cache/gpuc'), join(userFolder('cache'), 'code')];
  cache = new CodeCache(process.env.NODE_DISABLE_COMPILE_CACHE ? [] : folders, name === 'main');
  return runScript(join(cliRoot, `dist/${name}.cjs`));
}

/** The exports of one of gpuc's own modules, from its script; undefined if it has none. */
export function loadAsScript(modulePath: string): unknown {
  const path = modulePath.replace(/\.js$/, '.cjs');
  return existsSync(path) ? runScript(path) : undefined;
}

/** `import()`, which a script from the cache can't call itself. */
export function importModule(specifier: string): Promise<unknown> {
  return import(specifier);
}

function runScript(path: string): unknown {
  const known = loaded.get(path);
  if (known !== undefined) return known;
  const name = `${basename(dirname(dirname(path)))}-${basename(path, '.cjs')}`;
  const source = Buffer.concat([WRAPPER_START, readFileSync(path), WRAPPER_END]);
  const script = (cache ??= new CodeCache([], false)).compile(name, path, source);
  const module: ScriptModule = { exports: {} };
  (script.runInThisContext() as Wrapper)(module, requireFrom(path), path);
  // The bundler puts each export behind two getters, which hot loops would feel.
  const exports = { ...module.exports };
  loaded.set(path, exports);
  return exports;
}

function requireFrom(path: string): (name: string) => unknown {
  const required = createRequire(path);
  const found = new Map<string, unknown>();
  return (name) => {
    if (!found.has(name)) {
      const own = name.startsWith('@gpuc/') ? loadAsScript(required.resolve(name)) : undefined;
      found.set(name, own ?? required(name));
    }
    return found.get(name);
  };
}

/**
 * Loads gpuc's own code. Parsing it takes longer than checking most kernels, and Node 20 can't keep
 * a module's bytecode. So each of gpuc's packages also ships as a script, `NAME.cjs` beside
 * `NAME.js`, whose bytecode is kept. This file is built on its own, and loaded by Node.
 */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { cliRoot, standInForAccount } from '../installation.js';
import { CodeCache } from './code-cache.js';
import { setEngineFlags } from './engine-flags.js';
import { ReadBuffer } from './read-buffer.js';
import { runKindOf } from './run-kind.js';

interface ScriptModule {
  exports: object;
}

interface Require {
  (name: string): unknown;
  resolve(name: string, options?: { paths?: string[] }): string;
}

type Wrapper = (module: ScriptModule, require: Require, filename: string, folder: string) => void;

const WRAPPER_START = Buffer.from('(function (module, require, __filename, __dirname) {');
const WRAPPER_END = Buffer.from('\n})');

const loaded = new Map<string, object>();
const sources = new ReadBuffer();
let cache: CodeCache | undefined;
let isTuned = false;

/** Runs one of the CLI's own scripts, as the first thing in a thread, and returns its exports. */
export function launch(name: 'main' | 'worker'): unknown {
  standInForAccount();
  const kind = name === 'main' ? runKindOf(process.argv.slice(2)) : undefined;
  cache = new CodeCache(cacheFolders(), name === 'main', kind);
  if (kind !== undefined) {
    // Bytecode is kept for one set of flags, so they must not change once a script has loaded.
    tuneEngineFor(kind.bytes);
    isTuned = true;
    process.once('exit', (status) => cache?.keepCalledFunctions(status));
  }
  if (name === 'worker') expectEngineFlags();
  return runScript(join(cliRoot, `dist/${name}.cjs`));
}

/** The second serves an installation that is read-only. oclif's own code comes from the cache too. */
function cacheFolders(): string[] {
  const { NODE_DISABLE_COMPILE_CACHE, GPUC_CACHE_DIR, XDG_CACHE_HOME, HOME } = process.env;
  if (NODE_DISABLE_COMPILE_CACHE) return [];
  const shared = XDG_CACHE_HOME || (HOME && join(HOME, '.cache'));
  const user = GPUC_CACHE_DIR || (shared && join(shared, 'gpuc'));
  return [join(cliRoot, 'node_modules/.cache/gpuc'), ...(user ? [join(user, 'code')] : [])];
}

/** Call before this thread, or one that it starts, changes V8's flags. */
export function expectEngineFlags(): void {
  if (cache !== undefined) cache.hasOwnFlags = true;
}

/** Suits V8, in every thread, to a run on this much input, unless that was done at its start. */
export function tuneEngineFor(bytes: number): void {
  if (!isTuned && setEngineFlags(bytes)) expectEngineFlags();
}

/** The exports of one of gpuc's own modules, from its script; undefined if it has none. */
export function loadAsScript(modulePath: string): unknown {
  const path = modulePath.replace(/\.js$/, '.cjs');
  return path !== modulePath && existsSync(path) ? runScript(path) : undefined;
}

/** `import()`, which a script from the cache can't call itself. */
export function importModule(specifier: string): Promise<unknown> {
  return import(specifier);
}

function runScript(path: string): unknown {
  const known = loaded.get(path);
  if (known !== undefined) return known;
  const name = `${basename(dirname(dirname(path)))}-${basename(path, '.cjs')}`;
  const source = sources.read(path, WRAPPER_START, WRAPPER_END);
  const script = (cache ??= new CodeCache([], false)).compile(name, path, source);
  const module: ScriptModule = { exports: {} };
  (script.runInThisContext() as Wrapper)(module, requireFrom(path), path, dirname(path));
  // The bundler puts each export behind two getters, which hot loops would feel.
  const exports = { ...module.exports };
  loaded.set(path, exports);
  return exports;
}

/** Node's own resolution costs a run 10 ms, so it is left for what is rare. */
function requireFrom(path: string): Require {
  const found = new Map<string, unknown>([
    ['./loader.cjs', { expectEngineFlags, importModule, loadAsScript, tuneEngineFor }],
  ]);
  const require = (name: string): unknown => {
    if (!found.has(name)) {
      const script = name.startsWith('@gpuc/') ? findScript(name, dirname(path)) : undefined;
      const exports = script === undefined ? process.getBuiltinModule(name) : runScript(script);
      // oclif asks for the commands by the path of the script that is running it.
      found.set(name, exports ?? loaded.get(name) ?? createRequire(path)(name));
    }
    return found.get(name);
  };
  const resolve: Require['resolve'] = (name, options) =>
    loaded.has(name) ? name : createRequire(path).resolve(name, options);
  return Object.assign(require, { resolve });
}

/** Loading `node:module` takes a fiftieth of a short run. */
function createRequire(path: string): NodeJS.Require {
  return process.getBuiltinModule('node:module').createRequire(path);
}

/** For `@gpuc/NAME` or `@gpuc/NAME/ENTRY`, in the nearest installed copy of the package. */
function findScript(specifier: string, start: string): string | undefined {
  const [scope, name, entry = 'index'] = specifier.split('/');
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    const installed = `${folder}/node_modules/${scope}/${name}`;
    if (!existsSync(installed)) continue;
    const script = `${installed}/dist/${entry}.cjs`;
    return existsSync(script) ? realpathSync.native(script) : undefined;
  }
  return undefined;
}

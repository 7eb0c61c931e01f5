import { readFileSync } from 'node:fs';
import { ownRequire } from './libraries.js';

/** The package is built for bundlers, so its WebAssembly is joined to its JavaScript here. */
interface Glue {
  __wbg_set_wasm(exports: object): void;
  demangle_any(name: string): string;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: { __wbindgen_start(): void } };
};

const PACKAGE = 'gecko-profiler-demangle';
let demangler: Glue | undefined;

function loadDemangler(): Glue {
  const require = ownRequire();
  const glue = require(`${PACKAGE}/index_bg.js`) as Glue;
  const module = new WebAssembly.Module(readFileSync(require.resolve(`${PACKAGE}/index_bg.wasm`)));
  const { exports } = new WebAssembly.Instance(module, { './index_bg.js': glue });
  glue.__wbg_set_wasm(exports);
  exports.__wbindgen_start();
  return glue;
}

/** A C++ symbol as its source spells it. Any other comes back as it is. */
export function demangle(symbol: string): string {
  if (!symbol.startsWith('_Z')) return symbol;
  return (demangler ??= loadDemangler()).demangle_any(symbol);
}

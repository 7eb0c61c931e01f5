import type { TextFormat } from '../plugin/format.js';
import type { SourceFile } from '../source/source-file.js';
import { ModuleNode } from './model/module.js';
import { parseModule } from './syntax/parse-module.js';
import type { LlvmModule } from './types.js';

export * from './emitter.js';
export * from './types.js';

const TOP_LEVEL_LINE =
  /^[ \t]*((define|declare)\s[^@\r\n]*@|target\s+(triple|datalayout)\s*=|source_filename\s*=|[@%][-\w$.]+\s*=[\w ()]*\b(global|constant|type)\b)/m;

export const llvmFormat: TextFormat = {
  name: 'llvm',
  extensions: ['.ll'],
  recognises: (text) => TOP_LEVEL_LINE.test(text),
  read: (source) => readLlvm(source),
};

/** Reads a whole file, or the `span` of one that embeds IR; then bodies are read on demand. */
export function readLlvm(source: SourceFile, span?: { start: number; end: number }): LlvmModule {
  const module = new ModuleNode(source, span ?? { start: 0, end: source.text.length });
  parseModule(module);
  if (span === undefined) for (const func of module.functions) func.readBody();
  return module;
}

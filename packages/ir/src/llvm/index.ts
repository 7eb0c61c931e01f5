import { GpucError } from '../diagnostic.js';
import type { TextFormat } from '../plugin/format.js';
import type { SourceFile } from '../source/source-file.js';
import type { LlvmModule } from './types.js';

export * from './types.js';

export const llvmFormat: TextFormat = {
  name: 'llvm',
  extensions: ['.ll'],
  recognises: () => false,
  read: (source) => readLlvm(source),
};

/** Reads a whole file, or the `span` of one that embeds IR; then bodies are read on demand. */
export function readLlvm(source: SourceFile, span?: { start: number; end: number }): LlvmModule {
  throw new GpucError('input', 'this format has no reader yet', source.positionAt(span?.start ?? 0));
}

import type { InputFile } from '../files/inputs.js';
import { tuneEngineFor } from '../launch/loader.js';

/** Suits V8, in every thread, to a run on these files. */
export function tuneEngine(files: readonly InputFile[]): void {
  tuneEngineFor(files.reduce((sum, file) => sum + file.size, 0));
}

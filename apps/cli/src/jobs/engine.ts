import type { InputFile } from '../files/inputs.js';

/** Below this, little is optimised, and changing a setting costs more than it saves. */
const MIN_BYTES = 256 * 2 ** 10;

/**
 * Suits V8, in every thread, to a run that ends within seconds. Inlining makes its optimiser so
 * slow that the faster code comes too late, and meanwhile its threads take cores from `-j`. A module
 * outlives many collections of the young heap, so that should reach its full size in few steps.
 */
export function tuneEngine(files: readonly InputFile[]): void {
  if (files.reduce((sum, file) => sum + file.size, 0) < MIN_BYTES) return;
  process
    .getBuiltinModule('node:v8')
    .setFlagsFromString('--no-turbo-inlining --semi-space-growth-factor=16');
}

import type { InputFile } from '../files/inputs.js';
import { expectEngineFlags } from '../launch/loader.js';

/** Below this, little is optimised, and changing a setting costs more than it saves. */
const MIN_BYTES = 256 * 2 ** 10;

/**
 * Suits V8, in every thread, to a run that ends within seconds. Inlining makes its optimiser so
 * slow that the faster code comes too late, and meanwhile its threads take cores from `-j`. A module
 * outlives many collections of the young heap, so that should reach its full size in few steps.
 */
export function tuneEngine(files: readonly InputFile[]): void {
  if (files.reduce((sum, file) => sum + file.size, 0) < MIN_BYTES) return;
  expectEngineFlags();
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-turbo-inlining --semi-space-growth-factor=16');
  // A collection that is left to the event loop comes once the run is over, and copies all that it
  // made. V8 complains of a flag that it doesn't know, and renames this one between versions.
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString('--minor-gc-task-trigger=200');
}

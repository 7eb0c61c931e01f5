/** Below this, little is optimised, and changing a setting costs more than it saves. */
const MIN_BYTES = 256 * 2 ** 10;
/** From here a run lasts several seconds, which repays the optimiser's time for inlining. */
const LONG_RUN_BYTES = 32 * 2 ** 20;

/**
 * Suits V8 to a run on this much input, and says whether that changed a flag. In a short run,
 * inlining makes the optimiser so slow that the faster code comes too late. A module outlives many
 * collections of the young heap, so that should reach its full size in few steps. Bytecode is not
 * dropped, since the cache takes it at the end.
 */
export function setEngineFlags(bytes: number): boolean {
  if (bytes < MIN_BYTES) return false;
  const flags = ['--semi-space-growth-factor=16', '--no-flush-bytecode'];
  if (bytes < LONG_RUN_BYTES) flags.push('--no-turbo-inlining');
  // A collection that is left to the event loop comes once the run is over, and copies all that it
  // made. V8 complains of a flag that it doesn't know, and renames this one between versions.
  if (process.versions.v8.startsWith('11.3.')) flags.push('--minor-gc-task-trigger=200');
  process.getBuiltinModule('node:v8').setFlagsFromString(flags.join(' '));
  return true;
}

import type { WorkGroup } from '../../capabilities/values.js';
import type { LdsWitness } from './collisions.js';

/** As in `bytes 256 to 259`. */
export function describeBytes({ byte, byteCount, isRelative }: LdsWitness): string {
  if (isRelative) return 'the same bytes';
  return byteCount === 1 ? `byte ${byte}` : `bytes ${byte} to ${byte + byteCount - 1}`;
}

/** What a finding that involves these waves takes for granted, as a clause; undefined if nothing. */
export function assumedWorkGroup(
  { size, source }: WorkGroup,
  waves: readonly number[],
): string | undefined {
  if (source === 'exact' || waves.every((wave) => wave === 0)) return undefined;
  return source === 'maximum'
    ? `if the work-group has its maximum size of ${size[0]}`
    : 'if the work-group has a second wave';
}

/** What the hardware does that makes lanes differ. */
import type { Chip } from './chips.js';

/** Set in the last word of a buffer's descriptor, it adds the lane's number to the index. */
export const ADD_TID_BIT = 23;

/** On gfx10 and gfx11, `ds_bpermute` works on each half of a wave of 64 by itself. */
export function permutesWithinHalves(chip: Chip | undefined, waveSize: number): boolean {
  return (
    waveSize === 64 && (chip === undefined || chip.generation === 10 || chip.generation === 11)
  );
}

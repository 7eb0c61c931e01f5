// gfx90a's fault with 64-bit shifts, which no wait cures.
import { firstRegister, HAZARD_ENDED } from '@gpuc/ir';
import { NO_REGISTER, VGPR_BASE } from '../registers.js';
import { isVector } from './ends.js';
import { anything, named } from './kinds.js';
import { on, Source, type HazardSetting, type Row } from './row.js';

const VGPR_BLOCK = 8;
const LAST_VGPR = VGPR_BASE + 255;

const SHIFT_ROW: Row = {
  name: 'a 64-bit shift misreads an amount that is in the last allocated VGPR',
  rule: 'sequence-hazard',
  source: Source.llvm,
  first: anything,
  second: named(/^v_(lshlrev_b|lshrrev_b|ashrrev_i)64/),
  cure: { by: 'hand', advice: 'move the amount to another VGPR, or allocate one more' },
  isFound: (_, __, second) => {
    const amount = second.source(0);
    if (amount === NO_REGISTER || !isVector(amount)) return false;
    const register = firstRegister(amount);
    const endsBlock = (register - VGPR_BASE) % VGPR_BLOCK === VGPR_BLOCK - 1;
    return endsBlock && (register === LAST_VGPR || !second.isAllocated(register + 1));
  },
  next: () => HAZARD_ENDED,
};

export function shiftAmountRows({ chip }: HazardSetting): readonly Row[] {
  return on(chip.family === 'CDNA 2', SHIFT_ROW);
}

import { firstRegister, registerCount, registerRange, type RegisterRange } from '@gpuc/ir';
import {
  EXEC_LO,
  parseMirRegister,
  REGISTER_LIMIT,
  SGPR_BASE,
  VGPR_BASE,
} from '../../isa/registers.js';
import type { Ranges } from './description.js';

/** Exec is left out: every calling convention gives it back as it was. */
export const EVERYTHING: Ranges = [
  registerRange(0, EXEC_LO),
  registerRange(EXEC_LO + 2, REGISTER_LIMIT - EXEC_LO - 2),
];

/** What LLVM's default convention preserves in every version: stripes of eight registers. */
function preservedByDefault(): RegisterRange[] {
  const preserved = [registerRange(SGPR_BASE + 32, 8)];
  for (let first = 48; first < 106; first += 16)
    preserved.push(registerRange(SGPR_BASE + first, 8));
  return [...preserved, ...preservedVgprs()];
}

export function preservedVgprs(): RegisterRange[] {
  const preserved: RegisterRange[] = [];
  for (let first = 40; first < 256; first += 16)
    preserved.push(registerRange(VGPR_BASE + first, 8));
  return preserved;
}

function preservedBy(mask: string): RegisterRange[] {
  if (/^csr_amdgpu(_gfx90ainsts|_highregs)?$/.test(mask)) return preservedByDefault();
  const names = mask.startsWith('CustomRegMask') ? (mask.match(/\$\w+/g) ?? []) : [];
  return names.filter((name) => !/_(lo|hi)16$/.test(name)).map((n) => parseMirRegister(n) ?? 0);
}

/** The registers that a call with this register mask may overwrite; all, for an unknown mask. */
export function clobbersOf(mask: string): Ranges {
  const kept = new Uint8Array(REGISTER_LIMIT + 1);
  for (const range of [...preservedBy(mask), registerRange(EXEC_LO, 2)]) {
    kept.fill(1, firstRegister(range), firstRegister(range) + registerCount(range));
  }
  kept[REGISTER_LIMIT] = 1;
  const clobbers: RegisterRange[] = [];
  for (let first = kept.indexOf(0); first >= 0;) {
    const end = kept.indexOf(1, first);
    clobbers.push(registerRange(first, end - first));
    first = kept.indexOf(0, end);
  }
  return clobbers;
}

import { registerRange, type RegisterRange } from '@gpuc/ir';
import {
  AGPR_BASE,
  AGPR_COUNT,
  SGPR_BASE,
  TTMP_BASE,
  VGPR_BASE,
  VGPR_COUNT,
} from '../registers.js';

/** The registers that a load can write and that belong to the code that a trap interrupts. */
export const INTERRUPTED_REGISTERS: readonly RegisterRange[] = [
  registerRange(SGPR_BASE, TTMP_BASE - SGPR_BASE),
  registerRange(VGPR_BASE, VGPR_COUNT),
  registerRange(AGPR_BASE, AGPR_COUNT),
];

/** Enters the trap handler. Compilers take it never to come back. */
export function isTrap(opcode: string): boolean {
  return opcode === 's_trap';
}

/** Leaves a trap handler for the code that it interrupted. */
export function isTrapReturn(opcode: string): boolean {
  return opcode.startsWith('s_rfe_');
}

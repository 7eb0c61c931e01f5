import type { Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';

/** `none` makes no code, and `wait` is any wait, barrier or padding. */
export type InstructionKind =
  'valu' | 'salu' | 'matrix' | 'vmem' | 'smem' | 'lds' | 'branch' | 'wait' | 'other' | 'none';

/** What an instruction of allocated code takes. Cycles are a model's: typical ones, for a wave alone. */
export interface Costs {
  kindOf(instruction: Instruction): InstructionKind;
  /** In bytes. Undefined if it can't be told, as for one of MIR's stand-ins for later code. */
  sizeOf(instruction: Instruction): number | undefined;
  /** The cycles until its result can be used. A matrix instruction holds its unit for as long. */
  latencyOf(instruction: Instruction): number;
  /** The cycles until the wave can issue the next instruction, if that need not wait. */
  issueCyclesOf(instruction: Instruction): number;
}

export const costsCapability = defineCapability<Costs>('costs', 1);

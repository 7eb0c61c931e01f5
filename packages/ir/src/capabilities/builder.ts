import type { Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { RegisterRange } from './instructions.js';

export type RegisterKind = 'scalar' | 'vector';

/** The registers of one kind that a function could give to new code, were they not in use. */
export interface RegisterPool {
  /** Each alone, lowest first. */
  readonly registers: readonly number[];
  /** A register from this number up gives a wave a larger share of the file, at a cost in occupancy. */
  readonly costlyFrom: number;
  /** Whether one instruction can name these together. */
  isTuple(range: RegisterRange): boolean;
  /** Takes them out of this pool, and of the function's later ones. */
  reserve(range: RegisterRange): void;
}

/**
 * Makes instructions for allocated code in either format, from lines in the syntax of assembly.
 * Each edit gives the new instructions. It throws a `GpucError` for a line that the chip does not
 * have or the format can't spell, and for an `obstacle`.
 */
export interface Builder {
  /** Why these lines can't go ahead of the instruction, or undefined if they can. */
  obstacle(anchor: Instruction, ...lines: readonly string[]): string | undefined;
  insertBefore(anchor: Instruction, ...lines: readonly string[]): Instruction[];
  insertAfter(anchor: Instruction, ...lines: readonly string[]): Instruction[];
  /** Erases the instruction, and puts the lines in its place. */
  replace(instruction: Instruction, ...lines: readonly string[]): Instruction[];
  /** For the `freeRegisters` analysis, which gives the registers that the function uses. */
  poolOf(func: Func, kind: RegisterKind, isUsed: (register: number) => boolean): RegisterPool;
}

export const builderCapability = defineCapability<Builder>('builder', 1);

import type { Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';

/**
 * Consecutive physical registers, packed into one integer. Registers are numbered densely across
 * all files, in the smallest units that the target tracks.
 */
export type RegisterRange = number;

export function registerRange(first: number, count: number): RegisterRange {
  return (first << 12) | count;
}

export function firstRegister(range: RegisterRange): number {
  return range >> 12;
}

export function registerCount(range: RegisterRange): number {
  return range & 0xfff;
}

export function rangesOverlap(a: RegisterRange, b: RegisterRange): boolean {
  const distance = firstRegister(b) - firstRegister(a);
  return distance < registerCount(a) && -distance < registerCount(b);
}

export type ControlFlow =
  /** Goes on to the next instruction. */
  | 'next'
  /** Goes to its target or to the next instruction. */
  | 'branch'
  | 'jump'
  /** Goes to an address held in a register. */
  | 'indirect'
  | 'call'
  | 'return'
  /** Ends the wave. */
  | 'end';

export type MemorySpace = 'global' | 'constant' | 'local' | 'region' | 'private';

export interface MemoryEffect {
  readonly loads: boolean;
  readonly stores: boolean;
  /** Every space that the access may reach. */
  readonly spaces: readonly MemorySpace[];
}

/** What a machine instruction does, the same for its MIR and its assembly spelling. */
export interface InstructionDescription {
  /** False if the target can't describe it: then it may do anything. */
  readonly known: boolean;
  /** Why it is not known, as a sentence for the user, where there is more to say. */
  readonly problem?: string;
  /** If an index picks its registers, a clause that tells the user so. */
  readonly indexing?: string;
  /** True if it produces no machine code, like a debug value or a bundle's header. */
  readonly meta: boolean;
  /** Physical registers, implicit ones included; for a call, not those that the callee uses. */
  readonly reads: readonly RegisterRange[];
  readonly writes: readonly RegisterRange[];
  /**
   * Those of `writes` in which the old value may live on although it is not read, even in a lane
   * that runs: half a register, or a span of which an index picks one.
   */
  readonly partialWrites: readonly RegisterRange[];
  /** What the code that a call reaches may overwrite. */
  readonly clobbers: readonly RegisterRange[];
  readonly flow: ControlFlow;
  readonly memory: MemoryEffect | undefined;
  /** True if it does more than its registers and memory show, like a barrier or a message. */
  readonly sideEffects: boolean;
}

export interface Instructions {
  readonly waveSize: number;
  /** Every register's number is below this. */
  readonly registerLimit: number;
  /** The mask of the lanes that run. */
  readonly exec: RegisterRange;
  describe(instruction: Instruction): InstructionDescription;
  /** Whether a register holds a value for each lane, rather than one for the wave. */
  isVectorRegister(register: number): boolean;
  /** As assembly spells it: `v[4:7]`, `vcc`. */
  registerName(range: RegisterRange): string;
}

export const instructionsCapability = defineCapability<Instructions>('instructions', 1);

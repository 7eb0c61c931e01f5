import type { Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { RegisterRange } from './instructions.js';

/** How much of one register file a kernel has. Both counts are from the file's first register. */
export interface RegisterBudget {
  readonly file: RegisterRange;
  /** What the kernel asks for. */
  readonly declared: number;
  /** What it gets, since registers are handed out in blocks. */
  readonly allocated: number;
  /** Set if those past the declared count are another file's too: the first register of that file. */
  readonly overlaps?: number;
  /** What sets the limit, as in `the descriptor gives 16 VGPRs`. */
  readonly reason: string;
}

/** What a kernel's descriptor and metadata say. Whatever they leave open is undefined. */
export interface KernelDeclaration {
  readonly budgets: readonly RegisterBudget[];
  /** The registers that the launch gives no value. */
  readonly unset: readonly RegisterRange[];
  /** The size of the arguments, and the register that starts with the low word of their address. */
  readonly arguments: { readonly bytes: number; readonly pointer: number } | undefined;
  /** Why it has no scratch memory, as in `the descriptor gives none`; undefined if it may have some. */
  readonly whyNoScratch: string | undefined;
  /** A register whose first value marks a buffer as the scratch memory. */
  readonly scratchMarker: number | undefined;
  /** Where the metadata contradicts the descriptor or itself, each as a sentence. */
  readonly mismatches: readonly string[];
}

/** A scalar register gets the value of another, plus a constant. */
export interface RegisterCopy {
  readonly to: number;
  readonly from: number;
  readonly addend: number;
}

export type KernelAccess =
  /** Loads at a constant offset from the address whose low word is in `pointer`. */
  | {
      readonly kind: 'load';
      readonly pointer: number;
      readonly offset: number;
      readonly bytes: number;
    }
  /** Reaches scratch memory if `marker` holds the first value of the kernel's `scratchMarker`. */
  | { readonly kind: 'buffer'; readonly marker: number }
  | { readonly kind: 'scratch' };

/** Registers whose value shows outside the wave's registers. */
export interface ObservedInput {
  readonly registers: RegisterRange;
  readonly reaches: 'memory' | 'address' | 'branch';
}

/** What it takes to hold a kernel's code to its declaration. */
export interface Kernels {
  /** Undefined unless the function is a kernel with a descriptor. */
  declarationOf(func: Func): KernelDeclaration | undefined;
  /** The blocks besides the first at which control may come in, by index. */
  otherEntries(func: Func): readonly number[];
  /** The registers that it is sure to use: not those that an index or a mode may select. */
  namedRegisters(instruction: Instruction): readonly RegisterRange[];
  copies(instruction: Instruction): readonly RegisterCopy[];
  access(instruction: Instruction): KernelAccess | undefined;
  /** The same for the copies that a subroutine's instruction has, one for each call. */
  addressOf?(instruction: Instruction): number | undefined;
  observedInputs(instruction: Instruction): readonly ObservedInput[];
  /**
   * What spoils a register that the instruction writes: its new value is arbitrary if all registers
   * of any one of these groups are.
   */
  spoilers(instruction: Instruction, result: number): readonly (readonly RegisterRange[])[];
}

export const kernelsCapability = defineCapability<Kernels>('kernels', 1);

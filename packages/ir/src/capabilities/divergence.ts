import type { LlvmInstruction, LlvmSketch } from '../llvm/types.js';
import type { Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';

/** How a value's uniformity is decided. Operands are named by their index in `operands`. */
export type DivergenceRule =
  /** Divergent if an operand is; with `only`, if one of those is. */
  | { readonly kind: 'operands'; readonly only?: readonly number[] }
  /** Uniform if any one of these operands is, like a shuffle's value and its lane. */
  | { readonly kind: 'any-uniform'; readonly operands: readonly number[] }
  /** Uniform whatever its operands are. */
  | { readonly kind: 'uniform' }
  /** Divergent whatever its operands are. `reason` completes "%x is divergent: ...". */
  | {
      readonly kind: 'source';
      readonly reason: string;
      /** Set if it is so only for want of knowledge; explanations then prefer any other cause. */
      readonly presumed?: boolean;
    }
  /**
   * Stands for memory of each lane's own that only `writers` change. Divergent if an operand of
   * its own or of a writer is, or if a divergent branch decides whether a writer runs.
   */
  | { readonly kind: 'variable'; readonly writers: readonly Instruction[] };

/** An id of the work-item or of its lane. */
export interface LaneId {
  readonly largest: number;
  /** Its value in each work-item, in the order in which they fill waves, if that is known. */
  readonly byWorkItem?: readonly number[];
}

/** What the finer analysis of LLVM IR may use, beyond what the target's own compiler knows. */
export interface FinerRules {
  readonly waveSize: number;
  /** True if the function also runs in lanes that are off on entry, whose arguments hold anything. */
  readonly turnsLanesOn: boolean;
  idFrom(call: LlvmInstruction): LaneId | undefined;
  /** The operands that decide whether a call or a phi is uniform, if those are fewer than usual. */
  decidingOperands(instruction: LlvmInstruction): readonly number[] | undefined;
}

/** The target's rules for one function in SSA form. Control flow is the analysis's own affair. */
export interface DivergenceRules {
  /** True if only one lane ever runs the function, so that nothing in it diverges. */
  readonly singleLane?: boolean;
  /** For an argument in LLVM IR. Anything but a `source` is uniform. */
  argument(index: number): DivergenceRule;
  /**
   * Asked of every instruction but a phi. In MIR it is asked for each virtual register that the
   * instruction defines, with that operand's index; `definition` is undefined in LLVM IR, and
   * where the question is whether a terminator sends lanes different ways.
   */
  instruction(instruction: Instruction, definition?: number): DivergenceRule;
  /**
   * For LLVM IR: the very function that `instruction` is, if that can answer from a sketch, which is
   * faster. Any other is ignored, so that a plugin that overrides `instruction` is always asked.
   */
  sketch?(instruction: LlvmSketch): DivergenceRule;
  /** Needed for MIR, whose text does not say which instructions end a block. */
  isTerminator?(instruction: Instruction): boolean;
  /** True for a MIR definition that the whole wave shares, whatever flows into it. */
  isScalar?(instruction: Instruction, definition: number): boolean;
  /**
   * The operands that make up the address of an access to memory. Where this gives none, LLVM
   * IR's own loads, stores and atomics are still known.
   */
  addressOperands?(instruction: Instruction): readonly number[] | undefined;
  /**
   * Without it, the finer analysis gives the same as the usual one. `workGroupSize` serves if the
   * function is a kernel that requires none.
   */
  finer?(workGroupSize?: readonly number[]): FinerRules;
}

export interface Divergence {
  rulesFor(func: Func): DivergenceRules;
}

export const divergenceCapability = defineCapability<Divergence>('divergence', 1);

import type { LlvmFunction, LlvmInstruction, LlvmValue } from '../llvm/types.js';
import { defineCapability } from '../plugin/target.js';
import type { Emitter, NamedValue } from './resources.js';

/** What the compiler would know of a function after an edit that has yet to be made. */
export interface PlannedReads {
  isUniform(value: LlvmValue): boolean;
  /** The values to be read from the first lane; with an index, that operand of theirs is instead. */
  readonly reads: ReadonlyMap<LlvmValue, number | undefined>;
}

/**
 * What the target's compiler does with uniform values of LLVM IR. Costs are estimates, in
 * instructions of the vector unit, and err against moving anything off it.
 */
export interface ScalarUnit {
  /** How many more scalar registers a function can fill before they may have to be spilled. */
  readonly spareRegisters: number;
  /** What it takes to keep a uniform condition for a branch in another block. */
  readonly carriedConditionCost: number;
  /** False for a function in which reads of the first lane are not allowed, or never pay. */
  suits(func: LlvmFunction): boolean;
  registersFor(value: LlvmValue): number;
  /** Whether the scalar unit can compute it from scalar operands. Loads are not asked about. */
  computes(instruction: LlvmInstruction): boolean;
  /** The least that it takes on the vector unit. */
  vectorCost(instruction: LlvmInstruction): number;
  /** The arguments and instructions that would be in scalar registers. */
  inScalarRegisters(func: LlvmFunction, planned: PlannedReads): ReadonlySet<LlvmValue>;
  /**
   * How a user that is not scalar takes a scalar operand: as it is, only after it is copied to vector
   * registers, or as a resource, which would need a waterfall loop if it were not scalar.
   */
  useOf(
    user: LlvmInstruction,
    operand: LlvmValue,
    isScalar: (value: LlvmValue) => boolean,
  ): 'direct' | 'copied' | 'resource';
  /** Undefined if `readFirstLane` cannot read the value's type. */
  readCost(value: LlvmValue): number | undefined;
  readFirstLane(emitter: Emitter, value: NamedValue): LlvmValue;
}

export const scalarUnitCapability = defineCapability<ScalarUnit>('scalar-unit', 1);

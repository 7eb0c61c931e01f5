import type { LlvmInstruction, LlvmModule, LlvmValue } from '../llvm/types.js';
import { defineCapability } from '../plugin/target.js';

/** An operand that the hardware takes from a scalar register, so that all lanes must agree on it. */
export interface ScalarOperand {
  /** Its index in the instruction's `operands`. */
  readonly index: number;
  /** What it is, for messages: `resource`, `sampler`. */
  readonly role: string;
  /** A name for its value in the first active lane. */
  readonly name: string;
}

export interface ResourceAccess {
  readonly kind: 'load' | 'sample' | 'store' | 'atomic';
  readonly isVolatile: boolean;
  /** Whether it reads its other operands in neighbouring lanes too, to take derivatives. */
  readonly readsNeighbours: boolean;
  readonly operands: readonly ScalarOperand[];
}

/** Adds instructions to one block. */
export interface Emitter {
  readonly module: LlvmModule;
  /** Takes an instruction without its `%name =`. Without a hint, its result is unnamed. */
  emit(text: string, hint?: string): LlvmInstruction;
}

export interface NamedValue {
  readonly value: LlvmValue;
  readonly name: string;
}

export interface FirstLane {
  /** Each value as the first active lane has it. */
  readonly values: readonly LlvmValue[];
  /** Conditions that all hold in just the lanes that agree with it on every value. */
  readonly matches: readonly LlvmValue[];
  /**
   * Tests the first of `matches` again, in a way that the target's compiler cannot see through.
   * Where it is given, the loop ends on this, and not on `Resources.conceal`.
   */
  readonly rematch?: (emitter: Emitter) => LlvmValue;
}

/**
 * What the target's own compiler does about scalar operands, so that a pass can step in only where
 * it does better. Sizes are estimates in machine instructions, and leave out the accesses themselves.
 */
export interface ResourceBackend {
  /** At least what its loop around this access takes; undefined if it wrongly builds none. */
  ownLoopSize(access: LlvmInstruction, isDivergent: (index: number) => boolean): number | undefined;
  /** At most what a loop takes that has `checks` checks, each from `keyReader`. */
  loopSize(keys: readonly LlvmValue[], checks: number): number;
  /** How many scalar registers hold the value; undefined if `keyReader` cannot read its type. */
  registersFor(value: LlvmValue): number | undefined;
  /** Like `firstLaneReader`, but it also reads indices and pointers, and its code is shorter. */
  keyReader(before: Emitter, keys: readonly NamedValue[]): (check: Emitter) => FirstLane;
  /** Whether the load always gives the same, and becomes a scalar one once its address is uniform. */
  isTableLoad(load: LlvmInstruction): boolean;
  /** Whether even a uniform result is in vector registers; undefined if that depends on the operands. */
  givesVectorRegisters(instruction: LlvmInstruction): boolean | undefined;
  /** Copies a uniform operand to scalar registers. */
  toScalar(emitter: Emitter, operand: NamedValue): LlvmValue;
  /** The arguments that a call of inline assembly takes in scalar registers, by index. */
  scalarAssemblyOperands(call: LlvmInstruction): readonly number[];
}

/** Which instructions of LLVM IR need uniform operands, and how to write the loops that give them. */
export interface Resources {
  /** How many checks a loop has unless the user says. */
  readonly defaultChecks: number;
  /** Whether a read may run in lanes that hold another resource, and so stand before its branch. */
  readonly speculatesReads: boolean;
  /** The metadata that marks a phi of such reads, of which each lane keeps just one. */
  readonly exclusiveReadMetadata?: string;
  /** Without it, every access with a divergent operand gets a loop. */
  readonly backend?: ResourceBackend;

  describe(instruction: LlvmInstruction): ResourceAccess | undefined;
  /** Emits what is needed once, before the loop, and returns what emits the reading in a check. */
  firstLaneReader(before: Emitter, values: readonly NamedValue[]): (check: Emitter) => FirstLane;
  /** Copies a condition in a way that the target's compiler cannot see through. */
  conceal(emitter: Emitter, condition: LlvmValue): LlvmValue;
}

export const resourcesCapability = defineCapability<Resources>('resources', 1);

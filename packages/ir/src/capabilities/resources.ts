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
}

/** Which instructions of LLVM IR need uniform operands, and how to write the loops that give them. */
export interface Resources {
  /** How many checks a loop has unless the user says. */
  readonly defaultChecks: number;
  /** Whether a read may run in lanes that hold another resource, and so stand before its branch. */
  readonly speculatesReads: boolean;
  /** The metadata that marks a phi of such reads, of which each lane keeps just one. */
  readonly exclusiveReadMetadata?: string;

  describe(instruction: LlvmInstruction): ResourceAccess | undefined;
  /** Emits what is needed once, before the loop, and returns what emits the reading in a check. */
  firstLaneReader(before: Emitter, values: readonly NamedValue[]): (check: Emitter) => FirstLane;
  /** Copies a condition in a way that the target's compiler cannot see through. */
  conceal(emitter: Emitter, condition: LlvmValue): LlvmValue;
}

export const resourcesCapability = defineCapability<Resources>('resources', 1);

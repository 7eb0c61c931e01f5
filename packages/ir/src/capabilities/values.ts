import type { Block, Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';

/**
 * On 32-bit words. A shift takes the low five bits of its count, and a comparison gives 0 or 1.
 * Operands are unsigned unless the name says otherwise.
 */
export type WordOperator =
  | 'add'
  | 'subtract'
  | 'multiply'
  | 'multiply-high'
  | 'and'
  | 'or'
  | 'xor'
  | 'shift-left'
  | 'shift-right'
  | 'shift-right-signed'
  | 'equal'
  | 'less'
  | 'less-signed'
  /** The number of ones in the first operand, plus the second. */
  | 'count-ones';

/** A 32-bit word in each lane, computed from the registers as they are ahead of an instruction. */
export type ValueTerm =
  | number
  | { readonly kind: 'register'; readonly register: number }
  /** The number of the lane or the wave, or the work-item's id in one dimension. */
  | { readonly kind: 'id'; readonly of: 'lane' | 'wave' | 'x' | 'y' | 'z' }
  | {
      readonly kind: 'binary';
      readonly operator: WordOperator;
      readonly left: ValueTerm;
      readonly right: ValueTerm;
    }
  /** `condition` is 0 or 1. */
  | {
      readonly kind: 'select';
      readonly condition: ValueTerm;
      readonly ifOne: ValueTerm;
      readonly ifZero: ValueTerm;
    }
  /** One word of the mask of the running lanes in which `condition` is 1. */
  | { readonly kind: 'ballot'; readonly condition: ValueTerm; readonly word: number }
  /** Each lane may name another `lane`. Without one, of the first lane that runs. */
  | { readonly kind: 'read-lane'; readonly value: ValueTerm; readonly lane: ValueTerm | undefined }
  /**
   * Some function of its inputs; equal names stand for the same function. An `argument` is given by
   * the launch or read from memory that the kernel does not change, while `memory` may change.
   * `lanes` depends on the inputs of other lanes too.
   */
  | {
      readonly kind: 'opaque';
      readonly source: 'arithmetic' | 'argument' | 'group-id' | 'memory' | 'lanes';
      readonly name: string;
      readonly inputs: readonly ValueTerm[];
    }
  /** Anything, and perhaps something else in each lane and wave. */
  | { readonly kind: 'unknown' };

export interface Assignment {
  readonly register: number;
  readonly value: ValueTerm;
  /** It writes a vector register even in lanes that are off. */
  readonly ignoresExec?: boolean;
}

/** Lanes that LDS serves together, and the number of its 4-byte banks. */
export interface LdsBanking {
  readonly banks: number;
  readonly phases: readonly (readonly number[])[];
}

/** Each running lane touches `size` bytes at `address` plus each of the offsets. */
export interface LdsAccess {
  readonly kind: 'read' | 'write' | 'atomic';
  /** It moves data between LDS and memory, and later LDS instructions do not wait for it. */
  readonly isDma: boolean;
  /** It may reach other memory instead, as a flat access does. */
  readonly mayMissLds: boolean;
  /** A mode may turn it off although its lanes run. */
  readonly mayBeSkipped: boolean;
  readonly address: ValueTerm;
  readonly offsets: readonly number[];
  readonly size: number;
  /** The words that a write stores: those at the first offset, then those at the second. */
  readonly data: readonly ValueTerm[];
  /** Undefined where it is not known. */
  readonly banking: LdsBanking | undefined;
}

export interface WorkGroup {
  /** Work-items fill waves in the order x, y, z. */
  readonly size: readonly [number, number, number];
  /** `maximum`: the kernel's own bound. `default`: nothing is stated, and this is the chip's bound. */
  readonly source: 'exact' | 'maximum' | 'default';
  /** False if only the number of work-items is bounded, and they may lie in several dimensions. */
  readonly isShapeKnown: boolean;
  /** The bytes of LDS that the kernel declares; undefined if it does not, or takes more at launch. */
  readonly ldsSize: number | undefined;
  /** No launch on this chip has more bytes of LDS. A write beyond them is dropped. */
  readonly ldsCapacity?: number;
}

/** A block with two ways out. `condition` is 0 or 1 at its end. */
export interface BranchCondition {
  readonly condition: ValueTerm;
  readonly ifOne: Block;
}

export interface FunctionValues {
  /** Undefined unless the function is a kernel that is entered at its first block alone. */
  readonly workGroup: WorkGroup | undefined;
  /** What a register holds when the kernel starts. It names no register. */
  initial(register: number): ValueTerm;
  /** These happen at once. A register that the instruction writes and they omit becomes unknown. */
  assignments(instruction: Instruction): readonly Assignment[];
  condition(block: Block): BranchCondition | undefined;
  /** Cheap for an instruction that can't reach LDS. */
  ldsAccess(instruction: Instruction): LdsAccess | undefined;
  /** `work-group` holds each wave until all that still run have come; `other` is any other kind. */
  barrier(instruction: Instruction): 'work-group' | 'other' | undefined;
  /**
   * A barrier in two halves stands at the first, where the wave says that it has come. True of an
   * access ahead of the second, which may run while other waves are still on their way.
   */
  isInsideBarrier?(instruction: Instruction): boolean;
}

/** What allocated code computes, as far as addresses and branches go. */
export interface Values {
  /** Whether an instruction can reach only LDS, is a DMA, or may reach LDS that is declared. It is cheap. */
  usesLds(func: Func): boolean;
  /** `workGroupSize` serves if the kernel requires none. */
  of(func: Func, workGroupSize: readonly number[] | undefined): FunctionValues;
}

export const valuesCapability = defineCapability<Values>('values', 1);

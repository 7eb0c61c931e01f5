import type { MirInstruction, MirOperand } from '../mir/types.js';
import { defineCapability } from '../plugin/target.js';
import type { MemorySpace, RegisterRange } from './instructions.js';

export type MergeClass = 'ds' | 'scalar' | 'buffer' | 'tbuffer' | 'global' | 'flat' | 'image';

/** How one kind of access combines. Parts are given in rising order of offset, and never overlap. */
export interface MergeForm {
  /** Whether the parts may lie apart, rather than end to end. */
  readonly allowsGaps: boolean;
  readonly maxParts: number;
  /** The most that the parts' sizes may add up to. */
  readonly maxSize: number;
  /** The physical registers whose values such an access depends on. */
  readonly dependsOn: readonly RegisterRange[];
  /** Why no one instruction does the work of these parts; undefined if one does. */
  refusal(parts: readonly MemoryAccess[]): string | undefined;
  /** Inserts that instruction, and the copies to and from the parts' registers, ahead of `at`. */
  emit(parts: readonly MemoryAccess[], at: MirInstruction): void;
}

export interface MergeCandidate {
  readonly class: MergeClass;
  readonly form: MergeForm;
  /** Accesses with one form and address merge only if this, their other settings, is equal too. */
  readonly settings: string;
  /** Why this one, though of a kind that merges, must be left alone. */
  readonly objection: string | undefined;
}

export interface MemoryAccess {
  readonly instruction: MirInstruction;
  readonly loads: boolean;
  readonly stores: boolean;
  /** Every space that it may reach, judged by its opcode and operands. */
  readonly spaces: readonly MemorySpace[];
  /** Equal for accesses whose offsets count from one place. Undefined if nothing is known. */
  readonly address: string | undefined;
  /** From `address`, in bytes; for an image, in the components of a texel. */
  readonly offset: number;
  readonly size: number;
  /** Whether it surely touches nothing outside that range. */
  readonly isExact: boolean;
  /** Whether its memory operands give its own address, rather than a descriptor's. */
  readonly hasPointer: boolean;
  readonly candidate: MergeCandidate | undefined;
}

/** An access whose address register holds a base plus a constant. */
export interface SplitAddress {
  readonly instruction: MirInstruction;
  readonly register: MirOperand;
  /** Equal for accesses that may share an address register. */
  readonly base: string;
  /** The registers that hold the base. */
  readonly baseRegisters: readonly MirOperand[];
  readonly constant: number;
  /** The instruction's own offset, and the range that it may take. */
  readonly immediate: number;
  readonly minImmediate: number;
  readonly maxImmediate: number;
  /** Computes the base plus `constant` ahead of `at`, and returns the register as an operand. */
  materialize(at: MirInstruction): string;
  /** Gives the instruction another address register and offset. */
  redirect(register: string, immediate: number): void;
}

/** The memory instructions of MIR in SSA form. */
export interface MemoryAccesses {
  /** No access may cross a `barrier`: a fence, a call, an unknown instruction, any side effect. */
  roleOf(instruction: MirInstruction): 'none' | 'access' | 'barrier';
  /** For an instruction whose role is `access`. */
  accessOf(instruction: MirInstruction): MemoryAccess;
  /** The form of its `candidate`, if it has one, from its opcode alone. */
  formOf(instruction: MirInstruction): MergeForm | undefined;
  /** Quick, and true at least where it writes exec or a register in some form's `dependsOn`. */
  mayWriteState(instruction: MirInstruction): boolean;
  /** Those of a block's accesses that could share an address register with another, in order. */
  splitAddresses(accesses: readonly MirInstruction[]): SplitAddress[];
  /** Whether it runs long enough to cover a load that is in flight, as a matrix product does. */
  hidesLatency?(instruction: MirInstruction): boolean;
  /** What a pointer in one of LLVM's numbered address spaces may reach; undefined for anything. */
  spacesOf(addressSpace: number): readonly MemorySpace[] | undefined;
}

export const memoryAccessesCapability = defineCapability<MemoryAccesses>('memory-accesses', 1);

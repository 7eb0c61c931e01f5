import type { LlvmFunction, LlvmModule } from '../llvm/types.js';
import type { Block, Func, Instruction, Module } from '../model/model.js';

export type MirOperandKind =
  /** `$vgpr0`, `$noreg`. */
  | 'physical'
  /** `%12`, `%sum`. */
  | 'virtual'
  /** `7`, `i32 7`. */
  | 'immediate'
  /** `float 1.0`. */
  | 'float'
  | 'block'
  | 'global'
  /** `&name`, and the quoted text of inline assembly. */
  | 'symbol'
  /** `%subreg.sub0`. */
  | 'subregister-index'
  /** `%stack.0`, `%fixed-stack.0`. */
  | 'frame-index'
  /** `csr_amdgpu`, `CustomRegMask(...)`. */
  | 'register-mask'
  | 'intrinsic'
  | 'predicate'
  | 'metadata'
  | 'other';

/** Immutable, and shared by all of a module's instructions that spell it alike in a like role. */
export interface MirOperand {
  /** Dense in the module, for tables. */
  readonly id: number;
  readonly kind: MirOperandKind;
  /** As written: `implicit killed $vgpr0`. */
  readonly text: string;
  /**
   * Without sigil, quotes or flags: `vgpr0_vgpr1`, `12`, `sub0`, `llvm.amdgcn.workitem.id.x`, a
   * global's name, `bb.3`, `stack.0`; `eq` for a predicate.
   */
  readonly name: string;
  /**
   * An immediate (rounded beyond 2^53, where `name` is exact), the number of a block, metadata node
   * or unnamed virtual register, or the offset from a global or symbol. Otherwise NaN.
   */
  readonly value: number;
  readonly isRegister: boolean;
  /** Stands before the `=`, or is marked `def` or `implicit-def`. */
  readonly isDef: boolean;
  readonly isImplicit: boolean;
  readonly isUndef: boolean;
  readonly isDead: boolean;
  readonly isKilled: boolean;
  readonly isEarlyClobber: boolean;
  /** Every register flag, in the order written: `implicit`, `internal`, `renamable`... */
  readonly flags: readonly string[];
  /** The index of the operand named by `(tied-def N)`. MIR omits the ties that an opcode implies. */
  readonly tiedTo: number | undefined;
  /** `sub0_sub1`. */
  readonly subregister: string | undefined;
  /** The class or bank written here; `MirVirtualRegister` has it wherever it was written. */
  readonly registerClass: string | undefined;
  /** A register's low-level type (`s32`, `<2 x s16>`), or a constant's (`i32`). */
  readonly type: string | undefined;
  /** The contents of `target-flags(...)`. */
  readonly targetFlags: string | undefined;
}

export type MirAtomicOrdering =
  'unordered' | 'monotonic' | 'acquire' | 'release' | 'acq_rel' | 'seq_cst';

/** What a memory operand's address is known to be. */
export interface MirPointer {
  /**
   * A value of the IR function, a global, a constant expression in backquotes, one of the code
   * generator's own (`%stack.0`, `got`, `custom "x"`), or `unknown-address`.
   */
  readonly kind: 'local' | 'global' | 'constant' | 'pseudo' | 'unknown';
  /** As written: `%ir.p`. */
  readonly text: string;
  /** For `LlvmFunction.value` or `LlvmModule.global`; otherwise the text, without backquotes. */
  readonly name: string;
}

/** Plain data: `printMemoryOperand({ ...operand, offset: 4 })` spells a changed one. */
export interface MirMemoryOperand {
  readonly loads: boolean;
  readonly stores: boolean;
  readonly isVolatile: boolean;
  readonly isInvariant: boolean;
  /** The words before `load` or `store`; a target's own keep their quotes. */
  readonly flags: readonly string[];
  readonly syncScope: string | undefined;
  /** Undefined unless it is atomic. */
  readonly ordering: MirAtomicOrdering | undefined;
  readonly failureOrdering: MirAtomicOrdering | undefined;
  /** `s32`, `<4 x s32>`, `p1`; undefined for `unknown-size` and for a size in bytes. */
  readonly type: string | undefined;
  /** In bytes. Undefined if unknown, which includes a pointer type whose width is not stated. */
  readonly size: number | undefined;
  readonly pointer: MirPointer | undefined;
  /** In bytes, from `pointer`. */
  readonly offset: number;
  /** Of the access, in bytes. Where none is written it follows from the size, if that is known. */
  readonly alignment: number | undefined;
  /** Of `pointer` itself. */
  readonly baseAlignment: number | undefined;
  /** As written, or as a constant `pointer` shows; otherwise 0. */
  readonly addressSpace: number;
  /** Each attachment as written, by its name without the `!`: `alias.scope` gives `!12`. */
  readonly metadata: ReadonlyMap<string, string>;
}

/** Everything that an instruction's text says. `printMirInstruction` is the inverse of reading. */
export interface MirInstructionParts {
  readonly opcode: string;
  /** The words before the opcode, such as `nsw` and `frame-setup`. */
  readonly flags: readonly string[];
  /** In LLVM's order: those before the `=` first. */
  readonly operands: readonly MirOperand[];
  /** How many operands stand before the `=`. */
  readonly resultCount: number;
  /** What follows the operands, each as written: `debug-location !12`, `mmra !3`. */
  readonly attachments: readonly string[];
  readonly memoryOperands: readonly MirMemoryOperand[];
}

/**
 * A bundle is its header followed by its members in the block's list. An instruction inserted after
 * the header, or beside a member, joins the bundle; one appended to the block does not. Braces are
 * no part of `text`, and erasing the header dissolves the bundle.
 */
export interface MirInstruction extends Instruction, MirInstructionParts {
  readonly block: MirBlock;
  /** Whether it is a member of a bundle, other than the header. */
  readonly isBundled: boolean;
  /** The comment at the end of its line, without the `;`. */
  readonly comment: string | undefined;
}

export interface MirSuccessor {
  readonly block: MirBlock;
  /** Out of 2^31, as written. Undefined if none is. */
  readonly weight?: number;
}

/** After a block is split, every `index` is settled by the next read of `blocks` or `graph`. */
export interface MirBlock extends Block<MirInstruction> {
  readonly function: MirFunction;
  /** The 3 of `bb.3`. */
  readonly number: number;
  /** How a branch spells it: `%bb.3`. */
  readonly ref: string;
  /** The name or number of the IR block that it comes from. */
  readonly irName: string | undefined;
  /** Physical registers, without the `$` or a lane mask. */
  readonly liveIns: readonly string[];
  /** Its `successors:` line; undefined where they are implied by its branches. */
  readonly statedSuccessors: readonly MirSuccessor[] | undefined;
  /** The chance, from 0 to 1, that control goes there next. Even, where no weights are written. */
  probabilityOf(successor: MirBlock): number;
}

/** Follows the function's edits. */
export interface MirVirtualRegister {
  /** Dense in its function. */
  readonly id: number;
  /** Without the `%`. */
  readonly name: string;
  /** How an operand spells it: `%12`. */
  readonly ref: string;
  /** Its class or bank; `_` for a generic register without a bank. */
  readonly registerClass: string | undefined;
  readonly type: string | undefined;
  readonly definitions: readonly MirInstruction[];
  /** Each instruction that reads it, once, debug values included. */
  readonly uses: readonly MirInstruction[];
}

/** YAML, with every scalar left as a string. */
export type MirProperty = string | readonly MirProperty[] | MirProperties;
export interface MirProperties {
  readonly [key: string]: MirProperty | undefined;
}

export interface MirFunction extends Func<MirInstruction, MirBlock> {
  readonly module: MirModule;
  /** From the embedded IR's header alone, such as `amdgpu_kernel`; `ccc` if there is none. */
  readonly callingConvention: string;
  /** Reads the embedded IR, which the other members seldom need to. */
  readonly irFunction: LlvmFunction | undefined;
  readonly hasVirtualRegisters: boolean;
  /** By `id`. Like a register's `uses` and `type`, this decodes the whole function. */
  readonly virtualRegisters: readonly MirVirtualRegister[];
  /** A register with more than one definition, which shows that the function has left SSA form. */
  readonly redefinedRegister: MirVirtualRegister | undefined;

  /** An attribute of the IR function: `optnone` gives ``. */
  attribute(name: string): string | undefined;
  /** A value of the function's YAML: `property('machineFunctionInfo', 'mode', 'ieee')`. */
  property(...path: readonly string[]): MirProperty | undefined;
  blockNumbered(number: number): MirBlock | undefined;
  /** By an operand of kind `virtual`, or by name. */
  virtualRegister(register: MirOperand | string): MirVirtualRegister | undefined;
  /** The only instruction that defines the register, if there is just one. */
  definitionOf(register: MirOperand): MirInstruction | undefined;

  /** Reserves a number. The text that defines it must give the class: `${ref}:${registerClass}`. */
  createVirtualRegister(registerClass: string): MirVirtualRegister;
  /** Writes the block's `successors:` line. Give every successor a weight, or none. */
  setSuccessors(block: MirBlock, successors: readonly MirSuccessor[]): void;
  /** Writes the block's `liveins:` line, from names without the `$`. */
  setLiveIns(block: MirBlock, registers: readonly string[]): void;
  /**
   * Moves `first` and all after it to a new block, next in layout, which takes over the old one's
   * successors and becomes its only one. The new block has no live-ins until they are set.
   */
  splitBlock(first: MirInstruction): MirBlock;
}

export interface MirModule extends Module<MirFunction> {
  readonly format: 'mir';
  /** The embedded IR, read when first asked for. */
  readonly ir: LlvmModule | undefined;
  /** Every operand decoded so far, by `id`. */
  readonly operands: readonly MirOperand[];
}

export function isMirModule(module: Module): module is MirModule {
  return module.format === 'mir';
}

export function isMirFunction(func: Func): func is MirFunction {
  return isMirModule(func.module);
}

export function isMirInstruction(instruction: Instruction): instruction is MirInstruction {
  return isMirFunction(instruction.block.function);
}

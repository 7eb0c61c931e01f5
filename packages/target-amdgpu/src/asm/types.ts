import type { Block, ControlFlow, Func, Instruction, Module } from '@gpuc/ir';
import type { KernelMetadata } from '../objects/metadata.js';

export type { KernelMetadata };

/** `acc0` and `a0` both have the file `a`. */
export type AsmRegisterFile = 'v' | 's' | 'a' | 'ttmp';

/** `v1`, `s[4:7]`, `v[base+1]`, `v2.h`, `[s0,s1]`; also inside `-`, `|..|`, `abs()` and the like. */
export interface AsmRegister {
  readonly kind: 'register';
  readonly file: AsmRegisterFile;
  readonly first: number;
  readonly count: number;
  readonly half: 'l' | 'h' | undefined;
}

/** A named register, or `off`: `vcc`, `exec_lo`, `m0`, `null`, `scc`, `src_shared_base`. */
export interface AsmSpecial {
  readonly kind: 'special';
  /** `src_scc`, `src_vccz` and `src_execz` lose their prefix; `[vcc_lo,vcc_hi]` is `vcc`. */
  readonly name: string;
}

/** Registers that need not be consecutive, as in an image address: `[v4, v9, v[2:3]]`. */
export interface AsmRegisterList {
  readonly kind: 'list';
  readonly registers: readonly AsmRegister[];
}

/** A number, or an expression that has one as its value. */
export interface AsmImmediate {
  readonly kind: 'immediate';
  /** Integers beyond 53 bits are rounded. */
  readonly value: number;
  readonly float: boolean;
}

/** A label, an expression that only the linker can finish, or a word like `mrt0` or `attr0.x`. */
export interface AsmSymbol {
  readonly kind: 'symbol';
  /** The first symbol in it, without any `@` suffix. */
  readonly name: string;
  readonly text: string;
}

export type AsmOperand = AsmRegister | AsmSpecial | AsmRegisterList | AsmImmediate | AsmSymbol;

/** `glc`, `offset:4*i`, `vmcnt(1)`, `op_sel:[0,1]`, `th:TH_ATOMIC_RETURN`, `hwreg(HW_REG_MODE)`. */
export interface AsmModifier {
  readonly name: string;
  /** Undefined for a flag, and for an argument that is not one number. */
  readonly value: number | undefined;
  /** As written after the colon or between the parentheses; empty for a flag. */
  readonly argument: string;
  /**
   * For `hwreg(...)`, and in source for `sendmsg(...)`, `op_sel` and `op_sel_hi`, the value of each
   * argument; undefined for one that is not a number.
   */
  readonly values?: readonly (number | undefined)[];
}

/** One operation: a whole instruction, or either half of `v_dual_a ... :: v_dual_b ...`. */
export interface AsmOperation {
  /** In lower case, with any `_e32` or `_dpp` suffix. */
  readonly opcode: string;
  /** In order, without the modifiers. Symbols have the values that they had on that line. */
  readonly operands: readonly AsmOperand[];
  readonly modifiers: readonly AsmModifier[];
}

/**
 * Operands are decoded when first asked for; bad ones throw a `GpucError`. `text` is the text after
 * macro expansion, or the disassembly of words that were spelled as data.
 */
export interface AsmInstruction extends Instruction, AsmOperation {
  readonly block: AsmBlock;
  /** The second half of a dual instruction. */
  readonly dual: AsmOperation | undefined;
  /**
   * What this instruction does here, which may be more than its opcode tells. An `s_setpc_b64` is a
   * `jump` (a long branch, or the end of a local subroutine), a `return` (also for a tail call) or
   * `indirect`. An `s_swappc_b64` is a `call`, or a `jump` into a local subroutine, whose blocks are
   * part of the caller's graph. A subroutine that calls no other appears once for each call.
   */
  readonly flow: ControlFlow;
  /** The symbol that a call or tail call goes to, where that is known. */
  readonly callee: string | undefined;
  /**
   * Why it can't be analysed: words that could not be decoded (the opcode is then the directive,
   * such as `.long`), or a jump that could not be followed. It must be described as unknown.
   */
  readonly problem: string | undefined;
  /**
   * Its address, and the one after it, in the file as it was read; undefined if it was inserted.
   * Numeric distances in operands also stay as they were read, whatever is edited.
   */
  readonly address: number | undefined;
  readonly nextAddress: number | undefined;

  modifier(name: string): AsmModifier | undefined;
}

export interface AsmBlock extends Block<AsmInstruction> {
  readonly function: AsmFunction;
  /** The `address` of the instruction that it began with. */
  readonly address: number | undefined;
}

/**
 * `kernel`: declared as one. `callable`: called, or it returns through `s_setpc_b64`.
 * `undeclared`: any other code, which starts clean as a kernel does.
 */
export type AsmFunctionKind = 'kernel' | 'callable' | 'undeclared';

/** A place where control may come in from outside the function's graph. */
export interface AsmEntry {
  readonly block: AsmBlock;
  readonly kind: AsmFunctionKind;
  /** It has no label, nothing leads to it, and every jump in the file was followed. */
  readonly isDead?: boolean;
  /** Some code in the file could not be followed, and may come here with anything in flight. */
  readonly mayFollowLostJump?: boolean;
}

/** Stretches of code that branch or fall into each other are one function with several entries. */
export interface AsmFunction extends Func<AsmInstruction, AsmBlock> {
  readonly module: AsmModule;
  /** The kind of the first entry. */
  readonly kind: AsmFunctionKind;
  /** The first block comes first. Every block can be reached from one of them. */
  readonly entries: readonly AsmEntry[];
  /**
   * Its `.amdhsa_kernel` or `.amd_kernel_code_t` fields, without prefix: `tg_split`. Source has those
   * that it states. A code object has all, with register counts rounded up to what is allocated.
   */
  readonly descriptor: ReadonlyMap<string, number>;
  /** The fields that the source states with symbols that have no value at that point. */
  readonly openFields?: readonly string[];
  /** Its entry in the file's metadata, which is parsed when it is first asked for. */
  readonly metadata?: KernelMetadata;

  /**
   * A label that stands directly at the instruction, made if there is none, for a branch that is
   * then inserted. Both may split a block.
   */
  labelBefore(instruction: AsmInstruction): string;

  /**
   * Makes the edits, which are as quick without it: splits renumber the blocks only when `blocks`,
   * `graph`, or a block's `index` or neighbours are next read.
   */
  inBatch(edit: () => void): void;
}

/** Listings and code objects are read into the same form, but can't be edited. */
export interface AsmModule extends Module<AsmFunction> {
  readonly format: 'asm';
}

export function isAsmModule(module: Module): module is AsmModule {
  return module.format === 'asm';
}

export function isAsmFunction(func: Func): func is AsmFunction {
  return func.module.format === 'asm';
}

export function isAsmInstruction(instruction: Instruction): instruction is AsmInstruction {
  return instruction.block.function.module.format === 'asm';
}

import type { Block, Func, Instruction, Module } from '../model/model.js';
import type { Location } from '../source/source-file.js';

export type LlvmTypeKind =
  | 'void'
  | 'integer'
  | 'float'
  | 'pointer'
  | 'vector'
  | 'array'
  | 'struct'
  | 'function'
  | 'label'
  | 'metadata'
  | 'token'
  /** `target(...)`, `x86_mmx`, `x86_amx` and opaque structs. */
  | 'other';

/** A module has one object for each spelling of a type, so `===` compares them. */
export interface LlvmType {
  readonly kind: LlvmTypeKind;
  /** As LLVM prints it: `<4 x float>`, `ptr addrspace(1)`, `%struct.S`. */
  readonly text: string;
  /** The width of an integer or a float; otherwise 0. */
  readonly bits: number;
  /** Of a pointer or a vector of pointers; otherwise 0. */
  readonly addressSpace: number;
  /** The number of a vector's or an array's elements. */
  readonly length: number;
  /** A vector's or an array's element, a typed pointer's pointee, or a function's result. */
  readonly element: LlvmType | undefined;
  /** A struct's fields, or a function's parameters. */
  readonly members: readonly LlvmType[];
  /** A named struct's name, without the `%` or quotes. */
  readonly name: string | undefined;
  readonly isPacked: boolean;
  readonly isVariadic: boolean;
  readonly isScalable: boolean;
}

/** Attributes by name, without quotes, with those of `#N` groups merged in. */
export interface LlvmAttributes {
  has(name: string): boolean;
  /** `align 4` gives `4`, `memory(none)` gives `none`, `"a"="b"` gives `b`, `inreg` gives ``. */
  get(name: string): string | undefined;
}

interface ValueBase {
  readonly type: LlvmType;
  /** How an operand spells it, without its type: `%x`, `%5`, `@g`, `7`. Edits never change it. */
  readonly ref: string;
  /** Dense in its function and below `valueIdLimit`, arguments first; -1 unless it is local. */
  readonly valueId: number;
}

interface LocalBase extends ValueBase {
  /** Without the `%` or quotes; the number of an unnamed value; empty if there is no result. */
  readonly name: string;
  /** Each instruction that has it as an operand, once. Debug information does not count. */
  readonly users: readonly LlvmInstruction[];
  readonly location: Location;
}

export interface LlvmParameter {
  readonly type: LlvmType;
  readonly attributes: LlvmAttributes;
}

export interface LlvmArgument extends LocalBase, LlvmParameter {
  readonly kind: 'argument';
  readonly index: number;
  readonly function: LlvmFunction;
  /** As in the function's header: `ptr addrspace(1) noalias %out`. */
  readonly text: string;
}

export type LlvmConstantForm =
  /** `true` and `false` too. */
  | 'integer'
  | 'float'
  /** `null`, `none` and `zeroinitializer`. */
  | 'zero'
  | 'undef'
  | 'poison'
  /** A vector, array or struct, whose elements are its operands. */
  | 'aggregate'
  | 'splat'
  | 'string'
  /** Has an opcode, such as `getelementptr`, `addrspacecast` or `blockaddress`. */
  | 'expression';

export interface LlvmConstant extends ValueBase {
  readonly kind: 'constant';
  readonly form: LlvmConstantForm;
  /** An integer's value as written, so perhaps negative; `true` is 1, `zeroinitializer` 0. */
  readonly integer: bigint | undefined;
  readonly float: number | undefined;
  readonly opcode: string | undefined;
  readonly operands: readonly LlvmValue[];
  /** The type that a `getelementptr` steps through. */
  readonly elementType: LlvmType | undefined;
}

/** A global variable, alias or function, whether defined, declared, or an undeclared intrinsic. */
export interface LlvmGlobal extends ValueBase {
  readonly kind: 'global';
  readonly form: 'variable' | 'alias' | 'function';
  /** Without the `@` or quotes. */
  readonly name: string;
  /** Dense in the module, for tables: its index in `globals`. */
  readonly index: number;
  readonly location: Location;
  /** The type of what it points at. */
  readonly valueType: LlvmType;
  /** The words before its type, such as `internal`, `constant` and `thread_local`. */
  readonly keywords: readonly string[];
  /** A variable's initial value, or what an alias stands for. */
  readonly initializer: LlvmValue | undefined;
  /** As written, such as `amdgpu_kernel`; `cc 91` becomes that too. `ccc` by default. */
  readonly callingConvention: string;
  readonly attributes: LlvmAttributes;
  readonly parameters: readonly LlvmParameter[];
  readonly definition: LlvmFunction | undefined;
  metadata(kind: string): LlvmMetadataNode | undefined;
}

export interface LlvmInlineAsm extends ValueBase {
  readonly kind: 'asm';
  readonly assembly: string;
  /** As written: `=v,=s,v,~{memory}`. */
  readonly constraints: string;
  readonly hasSideEffects: boolean;
}

/** An operand of type `metadata`. */
export interface LlvmMetadataValue extends ValueBase {
  readonly kind: 'metadata';
  /** Undefined where it wraps a local value for the debugger. */
  readonly metadata: LlvmMetadata | undefined;
}

export type LlvmLocal = LlvmInstruction | LlvmArgument;
export type LlvmValue = LlvmLocal | LlvmConstant | LlvmGlobal | LlvmInlineAsm | LlvmMetadataValue;

/** A string, `null`, a constant or global, or a node. */
export type LlvmMetadata = string | null | LlvmValue | LlvmMetadataNode;

/** A module has one object for each numbered node. */
export interface LlvmMetadataNode {
  readonly kind: 'node';
  /** `!12`, or the whole text of a node that is written in place. */
  readonly ref: string;
  /** `DILocation` and the like; undefined for a tuple. */
  readonly tag: string | undefined;
  /** A tuple's elements. */
  readonly operands: readonly LlvmMetadata[];
  /** A tagged node's field; numbers and enumerators come as their text. */
  field(name: string): LlvmMetadata | undefined;
}

export interface LlvmOperandBundle {
  readonly tag: string;
  readonly operands: readonly LlvmValue[];
}

/** Debug records (`#dbg_value`) are kept in the text, but are not instructions. */
export interface LlvmInstruction extends Instruction, LocalBase {
  readonly kind: 'instruction';
  readonly block: LlvmBlock;
  /**
   * Its values in the order written, but that a call has its arguments first, then its bundles'
   * operands, then the callee. A switch has its condition, then each case's value.
   */
  readonly operands: readonly LlvmValue[];
  /** The blocks that it names, in order: a terminator's targets, or `operands`' sources in a phi. */
  readonly labels: readonly LlvmBlock[];
  readonly isTerminator: boolean;
  readonly isVolatile: boolean;
  readonly isAtomic: boolean;
  /** Defined for `call`, `invoke` and `callbr`. */
  readonly callee: LlvmValue | undefined;
  /** The name of a global callee. */
  readonly calleeName: string | undefined;
  readonly arguments: readonly LlvmValue[];

  // The rest is decoded when first asked for.

  /** Keywords such as `nsw`, `inbounds`, `fast`, `tail` and `volatile`. */
  readonly flags: readonly string[];
  /** A comparison's predicate, or an `atomicrmw`'s operation. */
  readonly predicate: string | undefined;
  /** What an `alloca` holds, or a `getelementptr` steps through. */
  readonly elementType: LlvmType | undefined;
  /** Of `extractvalue` and `insertvalue`. */
  readonly indices: readonly number[];
  readonly alignment: number | undefined;
  /** A call's own attributes, then those of its callee. */
  readonly attributes: LlvmAttributes;
  readonly bundles: readonly LlvmOperandBundle[];
  /** `file:line:column`, from `!dbg`. */
  readonly origin: string | undefined;
  argumentAttributes(index: number): LlvmAttributes;
  /** An attachment, named without its `!`. */
  metadata(kind: string): LlvmMetadataNode | undefined;
  /** Its text without `%name =`, with some operands spelled otherwise: the makings of a copy. */
  textWith(operands: ReadonlyMap<number, string>): string;
}

/** An instruction without its identity, name and place. Every instruction is a sketch of itself. */
export interface LlvmSketch extends Pick<
  LlvmInstruction,
  'kind' | 'opcode' | 'type' | 'isTerminator' | 'calleeName' | 'indices' | 'attributes'
> {
  readonly operands: readonly LlvmSketchValue[];
  readonly callee: LlvmSketchValue | undefined;
}

export type LlvmSketchValue = LlvmSketch | Exclude<LlvmValue, LlvmInstruction>;

/**
 * A function's data flow as tables, for an analysis that visits everything: until a function is
 * edited, these need no object for each instruction. Its *rows* are the arguments, then the
 * instructions in layout order. It is to be read before the next edit, but for `blocks` and
 * `instructions`, which keep telling what it listed.
 */
export interface LlvmListing {
  /** The number of rows. */
  readonly size: number;
  /** Each block's first row, and last of all `size`. */
  readonly blockStarts: ArrayLike<number>;
  /** Where each row's operands start in `operands`, and last of all their number. */
  readonly operandStarts: ArrayLike<number>;
  /** The row that each operand reads; -1 for a constant, a global and the like. */
  readonly operands: ArrayLike<number>;
  /** For an instruction's row. Each call may give a new object. */
  sketch(row: number): LlvmSketch;

  // Asking for either of these makes the function's objects.

  readonly blocks: readonly LlvmBlock[];
  /** In layout order, so without the arguments' rows. */
  readonly instructions: readonly LlvmInstruction[];
}

/** After a block is added, every `index` is settled by the next read of `blocks` or `graph`. */
export interface LlvmBlock extends Block<LlvmInstruction> {
  readonly function: LlvmFunction;
  /** How a branch spells it: `%loop`, `%12`. */
  readonly ref: string;
}

/**
 * Text given to an edit spells values by their `ref`, and may name a value that a later edit
 * defines. Unnamed values keep their numbers until the module is printed.
 */
export interface LlvmFunction extends Func<LlvmInstruction, LlvmBlock> {
  readonly module: LlvmModule;
  readonly global: LlvmGlobal;
  readonly callingConvention: string;
  readonly attributes: LlvmAttributes;
  readonly arguments: readonly LlvmArgument[];
  readonly valueIdLimit: number;
  readonly listing: LlvmListing;

  metadata(kind: string): LlvmMetadataNode | undefined;
  /** By name or number, without the `%`. */
  value(name: string): LlvmLocal | undefined;
  block(name: string): LlvmBlock | undefined;

  /** Reserves a `ref` for a new value or block: `%hint`, `%hint1`...; a number without a hint. */
  freshName(hint?: string): string;
  /** A string is a value as an operand spells it, without its type. */
  setOperand(instruction: LlvmInstruction, index: number, value: LlvmValue | string): void;
  setLabel(instruction: LlvmInstruction, index: number, block: LlvmBlock): void;
  replaceAllUses(value: LlvmLocal, replacement: LlvmValue | string): void;
  /** The same, for the uses that pass a test. Debug information stays with `value`. */
  replaceUsesIf(
    value: LlvmLocal,
    replacement: LlvmValue | string,
    isChosen: (user: LlvmInstruction, operandIndex: number) => boolean,
  ): void;
  /** Adds an empty block, named after `hint`. */
  addBlock(after: LlvmBlock, hint?: string): LlvmBlock;
  /**
   * Moves `first` and all after it to a new block, which it returns and to which the old one now
   * jumps. Takes time in proportion to what it moves.
   */
  splitBlock(first: LlvmInstruction, hint?: string): LlvmBlock;
}

/** A function, defined or declared; an argument; or a call. */
export type LlvmAttributeOwner = LlvmFunction | LlvmGlobal | LlvmArgument | LlvmInstruction;

export interface LlvmModule extends Module<LlvmFunction> {
  readonly format: 'llvm';
  readonly dataLayout: string | undefined;
  readonly globals: readonly LlvmGlobal[];
  /** Whether it spells pointers as `i8*`. */
  readonly hasTypedPointers: boolean;

  /** By name, without the `@`. */
  global(name: string): LlvmGlobal | undefined;
  /** The nodes of `!name = !{...}`; empty if there is none. */
  namedMetadata(name: string): readonly LlvmMetadataNode[];
  metadataNode(number: number): LlvmMetadataNode | undefined;
  type(text: string): LlvmType;

  /** Adds a `declare ...` line, unless the module already declares that name. */
  declare(text: string): LlvmGlobal;
  /**
   * Adds a variable (`@n = global i32 0`), an alias, or a function with its body. The same text gives
   * the same global again. The pass that adds a function is not run on it.
   */
  define(text: string): LlvmGlobal;
  /** Takes one attribute as a header spells it, such as `"a"="b"`, in place of any of that name. */
  addAttribute(owner: LlvmAttributeOwner, text: string): void;
  /** A call keeps those that it has from its callee. */
  removeAttribute(owner: LlvmAttributeOwner, name: string): void;
  /**
   * Adds a numbered node such as `!{}`; the same text gives the same node again. A function is given
   * the `ref` of a new node, for one that names itself.
   */
  addMetadata(text: string | ((self: string) => string)): LlvmMetadataNode;
  /** Sets an attachment, named without its `!`; `undefined` removes it. */
  setMetadata(
    owner: LlvmInstruction | LlvmFunction | LlvmGlobal,
    kind: string,
    node: LlvmMetadataNode | undefined,
  ): void;
  /** Appends to `!name = !{...}`. */
  addNamedMetadata(name: string, node: LlvmMetadataNode): void;
}

export function isLlvmModule(module: Module): module is LlvmModule {
  return module.format === 'llvm';
}

export function isLlvmFunction(func: Func): func is LlvmFunction {
  return isLlvmModule(func.module);
}

export function isMetadataNode(metadata: LlvmMetadata | undefined): metadata is LlvmMetadataNode {
  return typeof metadata === 'object' && metadata?.kind === 'node';
}

/** The value of an integer constant, whether an operand or an element of metadata. */
export function integerOf(value: LlvmMetadata | undefined): number | undefined {
  if (typeof value !== 'object' || value?.kind !== 'constant') return undefined;
  return value.integer === undefined ? undefined : Number(value.integer);
}

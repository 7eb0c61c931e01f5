import type { Diagnostic } from '../diagnostic.js';
import type { Graph } from '../graph/graph.js';
import type { Target, TargetSpec } from '../plugin/target.js';
import type { Location, Position, SourceFile } from '../source/source-file.js';
import type { Splice } from '../source/splice.js';

/** LLVM IR; MIR before register allocation; MIR after it, or assembly. */
export type Level = 'llvm' | 'machine-ssa' | 'machine';

/** From the highest level to the lowest. */
export const levels: readonly Level[] = ['llvm', 'machine-ssa', 'machine'];

export interface Instruction {
  /** Unique in its function and below its `instructionIdLimit`; edits never change or reuse it. */
  readonly id: number;
  /** As the format spells it: `fadd`, `V_ADD_F32_e32`, `v_add_f32`. */
  readonly opcode: string;
  /** The opcode's index in the module's `opcodes`, for tables. */
  readonly opcodeId: number;
  readonly block: Block;
  readonly previous: this | undefined;
  readonly next: this | undefined;
  /** The instruction's current text, without indentation or a trailing comment. */
  readonly text: string;
  /** An inserted instruction has the location of the one that it was placed beside. */
  readonly location: Location;
  readonly erased: boolean;
}

export interface Block<I extends Instruction = Instruction> {
  /** Its place in the function's `blocks`, and its node in the function's `graph`. */
  readonly index: number;
  /** As a person would name it: `loop`, `12`, `bb.3`, `.LBB0_2`. */
  readonly name: string;
  readonly function: Func;
  readonly location: Location;
  readonly first: I | undefined;
  readonly last: I | undefined;
  /** A snapshot, so it is safe to edit while looping over it. */
  readonly instructions: readonly I[];
  readonly successors: readonly this[];
  readonly predecessors: readonly this[];
}

/**
 * A function with a body. Edits take one instruction in the syntax of the module's format, and
 * take constant time.
 */
export interface Func<I extends Instruction = Instruction, B extends Block<I> = Block<I>> {
  readonly name: string;
  readonly module: Module;
  readonly location: Location;
  /** In layout order, the entry first. */
  readonly blocks: readonly B[];
  readonly graph: Graph;
  readonly instructionIdLimit: number;
  /** Rises with every edit. */
  readonly revision: number;
  /** What the file says of this function's target. */
  readonly targetSpec: TargetSpec;

  insertBefore(anchor: I, text: string): I;
  insertAfter(anchor: I, text: string): I;
  append(block: B, text: string): I;
  /** Gives an instruction new text. It keeps its identity, its place and its comment. */
  replace(instruction: I, text: string): void;
  erase(instruction: I): void;
  /** Its current text alone, in a format where that is one stretch of the file. */
  print?(): string;
}

export interface Module<F extends Func = Func> {
  /** The format whose syntax the module has: `llvm`, `mir`, `asm`. */
  readonly format: string;
  readonly level: Level;
  readonly source: SourceFile;
  readonly functions: readonly F[];
  /** Each distinct opcode, by `opcodeId`. Edits may add to it. */
  readonly opcodes: readonly string[];
  /** What the file as a whole says of its target. */
  readonly targetSpec: TargetSpec;
  /** Rises with every edit outside the functions, in a format that has such edits. */
  readonly revision?: number;

  /** The current text. Whatever no edit touched is copied from the source. */
  print(): string;
  /** The same as edits to the source, for a format that has them at hand. */
  splices?(): readonly Splice[];
  /** Decodes every operand and checks the format's invariants. Empty when all is well. */
  verify(): Diagnostic[];
  /**
   * What the format's own tools would refuse in the input, though passes can run on it. Unless it is
   * to be thorough, it may pass over text that a compiler wrote.
   */
  validate?(isThorough?: boolean): Diagnostic[];
  /** Called before any pass runs, for a format whose control flow depends on the target. */
  bind?(target: Target): void;
  /**
   * For a format that edits text rather than instructions: reads `text`, the module's output, and
   * throws a `GpucError` unless it is the edited program with every branch and address as it was.
   * Undefined if the text is the input's.
   */
  reread?(text: string): Rereading | undefined;
  /** For an editor: the name or register at a position, which has its `sourceLine`. */
  termAt?(position: Position): Term | undefined;
}

/** A name or a register in a line of the source. */
export interface Term {
  readonly text: string;
  readonly column: number;
  /** What it stands for on that line, in plain text: `tile = 64`. */
  readonly meaning?: string;
  readonly definitions: readonly Position[];
  /** The registers that it is or helps to name, each alone: `v4`, `v5`. */
  readonly registers?: readonly string[];
}

/** A fresh reading of an edited module's text. */
export interface Rereading {
  readonly output: Module;
  /** The functions of `output` that the edits changed. */
  readonly changed: readonly Func[];
  /** An instruction of `output` in a fresh reading of the input; undefined if an edit added it. */
  originalOf(instruction: Instruction): Instruction | undefined;
  /** Where an instruction of `output` stands in the input, or was put. */
  locationOf(instruction: Instruction): Location;
}

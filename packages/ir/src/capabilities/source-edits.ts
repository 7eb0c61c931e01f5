import type { Block, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { Position } from '../source/source-file.js';

export type EditKind = 'insert-before' | 'insert-after' | 'replace' | 'erase';

/** A line of the source ahead of which an instruction can be written. */
export interface InsertionSite {
  readonly position: Position;
  /** Where the new instruction would stand: in `block`, ahead of `before`, or last without one. */
  readonly block: Block;
  readonly before: Instruction | undefined;
  /** How often the line is expanded. Each expansion gets the new instruction. */
  readonly copies: number;
  /** Returns the copy that stands at `block` and `before`. */
  insert(text: string): Instruction;
}

/**
 * Offered for source in which one line may stand for many instructions, and some lines can't be
 * changed. There, a function's edits act on lines: each expansion of the line changes, in every
 * function, and the model shows that at once. `insertBefore` takes the outermost site that lies
 * directly ahead of its anchor. An edit that has an obstacle throws a `GpucError`.
 */
export interface SourceEdits {
  /** Why the edit can't be made, as in `it is in the included file 'a.inc'`; else undefined. */
  obstacle(edit: EditKind, instruction: Instruction): string | undefined;
  /** What `replace` and `erase` would change: every expansion of its line, itself included. */
  copiesOf(instruction: Instruction): readonly Instruction[];
  /** Whether a macro's or a repetition's argument is put into the instruction's line. */
  takesArgument?(instruction: Instruction): boolean;
  /** Whether other values of the source's symbols could put other code directly before or after it. */
  adjoinsConditionalCode?(instruction: Instruction): boolean;
  /** Whether `replace` with this text would keep every symbol and parameter that the line names. */
  keepsNames?(instruction: Instruction, text: string): boolean;
  /** As `erase`, but never leaves a wait state in the instruction's place: the caller has counted them. */
  erasePadding?(instruction: Instruction): void;
  /**
   * The lines in its function that lead to the instruction and can take an insertion: the outermost
   * macro use first, its own line last. The instruction is directly behind a site if `before` is it.
   */
  sitesBefore(instruction: Instruction): readonly InsertionSite[];
}

export const sourceEditsCapability = defineCapability<SourceEdits>('source-edits', 1);

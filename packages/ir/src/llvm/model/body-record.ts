import { IntList } from '../syntax/int-list.js';
import type { Name } from '../syntax/names.js';
import type { Word } from '../syntax/words.js';
import type { LlvmValue } from '../types.js';
import type { Details } from './details.js';
import type { Span } from './tables.js';
import type { TypeNode } from './type-table.js';

/** What an instruction does, apart from its operands. */
export interface Operation {
  readonly word: Word;
  readonly type: TypeNode;
  /** Its `Trait`s, and above them a call's number of arguments. */
  readonly traits: number;
}

/** Marks a label among a pattern's `slots`. */
export const LABEL = -1;

/** All that an instruction says but for its local names. Many instructions may share it. */
export interface Pattern extends Operation {
  /** Its operands, with a mere stand-in for each local one. */
  readonly values: readonly LlvmValue[];
  /** For each local name, in the order written: its index among the operands, or `LABEL`. */
  readonly slots: readonly number[];
  readonly labelCount: number;
  /** Decoded from one of those instructions, when first asked for. */
  details: Pick<Details, 'indices' | 'attributes'> | undefined;
}

export interface BlockRecord {
  readonly key: Name;
  /** -1 until it is defined. */
  index: number;
  /** Until it is defined, that of its first use. */
  start: number;
  /** Where its label ends, colon included; -1 if the source has none. */
  labelEnd: number;
  /** Where its terminator's targets end in the body's `labels`. */
  targetsEnd: number;
}

export interface DebugRecord extends Span {
  /** The id of the instruction that follows it. */
  readonly before: number;
}

/**
 * A body as it was read: checked, and with every name resolved, but without an object for each
 * instruction. Keeping those alive would cost more than all the reading. Its *rows* are the
 * arguments, then the instructions.
 */
export interface BodyRecord {
  /** By instruction. */
  readonly patterns: readonly Pattern[];
  readonly keys: readonly (Name | undefined)[];
  /** Each instruction's start and end in the source. */
  readonly spans: Int32Array;
  /** These three are as in a listing. */
  readonly operandStarts: Int32Array;
  readonly operands: Int32Array;
  readonly blockStarts: readonly number[];
  readonly blocks: readonly BlockRecord[];
  /** The labels of one instruction after another. */
  readonly labels: readonly BlockRecord[];
  readonly debugRecords: readonly DebugRecord[];
}

/** Where one body after another is gathered, so that a record's lists are made once and to size. */
export class BodyScratch {
  /** Beyond the current body's instructions, these two hold those of earlier ones. */
  readonly patterns: Pattern[] = [];
  readonly keys: (Name | undefined)[] = [];
  readonly spans = new IntList();
  readonly operandStarts = new IntList();
  readonly operands = new IntList();
}

/** A body with these blocks and no instructions, all at one offset. */
export function emptyBody(keys: readonly Name[], firstRow: number, start: number): BodyRecord {
  const none = new Int32Array(0);
  return {
    patterns: [],
    keys: [],
    spans: none,
    operandStarts: new Int32Array(firstRow + 1),
    operands: none,
    blockStarts: new Array<number>(keys.length + 1).fill(firstRow),
    blocks: keys.map((key, index) => ({ key, index, start, labelEnd: -1, targetsEnd: 0 })),
    labels: [],
    debugRecords: [],
  };
}

import type { TypeNode } from '../model/type-table.js';
import type { LlvmValue } from '../types.js';
import { CLASSES, Class } from './characters.js';
import type { Name } from './names.js';
import type { Word } from './words.js';

/** A local name in an instruction: an operand, or with an `index` of -1 a label. */
export interface Slot {
  readonly index: number;
  readonly type: TypeNode;
}

/** All that was read from an instruction but for its local names. */
export interface Pattern {
  readonly opcode: Word;
  readonly type: TypeNode;
  readonly traits: number;
  readonly argumentCount: number;
  readonly values: readonly LlvmValue[];
  /** In the order written. */
  readonly slots: readonly Slot[];
}

interface Entry {
  readonly outline: Int32Array;
  readonly pattern: Pattern;
  readonly next: Entry | undefined;
}

const LONGEST_LINE = 320;
const MOST_PATTERNS = 50_000;
const DEBUG_MARK = ' !dbg !';

/**
 * Compiled code says the same few things about different values: most lines differ from an earlier
 * one only in their local names and their debug location. A line without those is its outline, and
 * each outline is parsed only once.
 */
export class PatternTable {
  // What `scan` found in the current line.
  /** Where its text ends. */
  end = 0;
  nameCount = 0;
  readonly nameStarts = new Int32Array(LONGEST_LINE);
  /** The number of its `!dbg` node, or -1. */
  debugNode = -1;
  private readonly nameEnds = new Int32Array(LONGEST_LINE);
  /** Each name's number, or -1. */
  private readonly numbers = new Int32Array(LONGEST_LINE);

  /** The outline is written in bytes, and hashed and compared four at a time. */
  private readonly words = new Int32Array(LONGEST_LINE / 4 + 2);
  private readonly bytes = new Uint8Array(this.words.buffer);
  private wordCount = 0;
  private key = 0;
  private readonly entries = new Map<number, Entry>();

  constructor(
    private readonly text: string,
    private readonly codes: Uint8Array,
  ) {}

  /** Outlines the rest of the line. False if it is long, or has quotes or an odd name. */
  scan(start: number): boolean {
    const { codes, bytes } = this;
    const stop = start + LONGEST_LINE;
    let length = 0;
    let names = 0;
    let at = start;
    let code = codes[at];
    this.debugNode = -1;
    while (at < stop) {
      if (code < 38 && code !== 32) {
        if (code === 37) {
          at = this.passName(at, names++);
          if (at < 0) return false;
        } else if (code === 33) at = this.passDebugNode(at);
        else if (code !== 35 && code !== 9) break;
      } else if (code === 59 || code === 47) break;
      bytes[length++] = code;
      code = codes[++at];
    }
    if (at >= stop || (code !== 10 && code !== 13 && code !== 59)) return false;
    for (; CLASSES[codes[at - 1]] === Class.Blank; at--) length--;
    this.end = at;
    this.nameCount = names;
    this.hash(length);
    return true;
  }

  nameAt(place: number): Name {
    const number = this.numbers[place];
    return number >= 0 ? number : this.text.slice(this.nameStarts[place] + 1, this.nameEnds[place]);
  }

  find(): Pattern | undefined {
    const { words, wordCount } = this;
    for (let entry = this.entries.get(this.key); entry !== undefined; entry = entry.next) {
      const { outline } = entry;
      let at = outline.length === wordCount ? 0 : -1;
      while (at >= 0 && at < wordCount && outline[at] === words[at]) at++;
      if (at === wordCount) return entry.pattern;
    }
    return undefined;
  }

  add(pattern: Pattern): void {
    const { entries, key } = this;
    if (entries.size >= MOST_PATTERNS) return;
    entries.set(key, {
      outline: this.words.slice(0, this.wordCount),
      pattern,
      next: entries.get(key),
    });
  }

  /** Notes the name after a `%`, and gives the offset of its last character, or -1. */
  private passName(sigil: number, place: number): number {
    const { codes } = this;
    let at = sigil + 1;
    let number = 0;
    for (; CLASSES[codes[at]] === Class.Digit && at < sigil + 10; at++) {
      number = number * 10 + (codes[at] - 48);
    }
    const digitsEnd = at;
    while (CLASSES[codes[at]] <= Class.Letter) at++;
    this.nameStarts[place] = sigil;
    this.nameEnds[place] = at;
    this.numbers[place] = at === digitsEnd ? number : -1;
    return at === sigil + 1 || (at > digitsEnd && digitsEnd > sigil + 1) ? -1 : at - 1;
  }

  /** Gives the offset of the last character that the outline's `!` stands for. */
  private passDebugNode(bang: number): number {
    const { codes } = this;
    const isDebug =
      codes[bang - 2] === 103 && this.text.startsWith(DEBUG_MARK, bang + 1 - DEBUG_MARK.length);
    if (!isDebug || this.debugNode >= 0) return bang;
    let at = bang + 1;
    let number = 0;
    for (; CLASSES[codes[at]] === Class.Digit && at < bang + 10; at++) {
      number = number * 10 + (codes[at] - 48);
    }
    if (at === bang + 1 || CLASSES[codes[at]] <= Class.Letter) return bang;
    this.debugNode = number;
    return at - 1;
  }

  private hash(length: number): void {
    const { bytes, words } = this;
    // The first byte of padding tells `!dbg !7` from a bare `!dbg !`.
    bytes[length] = this.debugNode < 0 ? 0 : 1;
    bytes[length + 1] = bytes[length + 2] = bytes[length + 3] = 0;
    const count = (this.wordCount = (length >> 2) + 1);
    let hash = 0;
    for (let at = 0; at < count; at++) {
      hash = Math.imul(hash ^ words[at], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    this.key = hash & 0x3fffffff;
  }
}

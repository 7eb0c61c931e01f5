import type { Pattern } from '../model/body-record.js';
import { CLASSES, Class, Code, wordsOf } from './characters.js';
import { IntList } from './int-list.js';
import type { Name } from './names.js';

/** In words of up to four characters. */
const LONGEST_OUTLINE = 160;
const MOST_PATTERNS = 50_000;
const BUCKET_BITS = 14;
const DEBUG_MARK = ' !dbg !';

/** The fields of an entry in the pool. */
const enum Entry {
  Next,
  Pattern,
  Length,
  Outline,
}

/**
 * Compiled code says the same few things about different values: most lines differ from an earlier
 * one only in their local names and their debug location. A line without those is its outline, and
 * each outline is parsed only once.
 */
export class PatternTable {
  // What `scan` found in the current line.
  /** Where its text ends. */
  end = 0;
  /** The name of its result. */
  result: Name | undefined = undefined;
  /** The other local names, and where each starts. */
  readonly names: Name[] = [];
  readonly nameStarts: number[] = [];
  nameCount = 0;
  /** The number of its `!dbg` node, or -1. */
  debugNode = -1;
  private readonly outline = new Int32Array(LONGEST_OUTLINE + 1);
  private length = 0;
  private bucket = 0;
  /** What `passName` last passed. */
  private name: Name = 0;

  private readonly codes: ArrayLike<Code>;
  private readonly words: DataView;
  private readonly patterns: Pattern[] = [];
  /** The first entry of each chain in the pool, where 0 is none. */
  private readonly buckets = new Int32Array(1 << BUCKET_BITS);
  private readonly pool = new IntList();

  constructor(
    private readonly text: string,
    codes: Uint8Array,
  ) {
    this.codes = codes;
    this.words = wordsOf(codes);
    this.pool.push(0);
  }

  /** Outlines the line from `start` on. False if it is long, or has an odd name. */
  scan(start: number): boolean {
    const { codes } = this;
    if (codes[start] !== Code.Percent) {
      this.result = undefined;
      return this.scanOutline(start);
    }
    const at = this.passName(start + 1);
    if (at < 0 || codes[at] !== Code.Space) return false;
    this.result = this.name;
    return (
      codes[at + 1] === Code.Equals && codes[at + 2] === Code.Space && this.scanOutline(at + 3)
    );
  }

  /** The pattern of the line that was last scanned, if it is known. */
  find(): Pattern | undefined {
    const { outline, length } = this;
    const pool = this.pool.items;
    for (let entry = this.buckets[this.bucket]; entry > 0; entry = pool[entry + Entry.Next]) {
      if (pool[entry + Entry.Length] !== length) continue;
      let at = 0;
      while (at < length && pool[entry + Entry.Outline + at] === outline[at]) at++;
      if (at === length) return this.patterns[pool[entry + Entry.Pattern]];
    }
    return undefined;
  }

  /** Offers what the parser made of the text from `start` to `end`, for lines like it. */
  learn(pattern: Pattern, start: number, end: number): void {
    const { patterns, pool, buckets } = this;
    if (patterns.length >= MOST_PATTERNS || !this.scan(start) || this.end !== end) return;
    // A name that fills no slot is a type, or inside metadata.
    if (this.nameCount !== pattern.slots.length) return;
    // A string or a comment could hold what only looks like a name.
    if (/["/]/.test(this.text.slice(start, end)) || this.find() !== undefined) return;
    const entry = pool.extend(Entry.Outline + this.length);
    pool.items[entry + Entry.Next] = buckets[this.bucket];
    pool.items[entry + Entry.Pattern] = patterns.push(pattern) - 1;
    pool.items[entry + Entry.Length] = this.length;
    pool.items.set(this.outline.subarray(0, this.length), entry + Entry.Outline);
    buckets[this.bucket] = entry;
  }

  /**
   * The hot path of reading. It takes four characters at a time, and cuts a word short after a
   * *stop*: `%`, `!`, `;` or a control character.
   */
  private scanOutline(start: number): boolean {
    const { codes, words, outline } = this;
    let hash = 0;
    let at = start;
    this.nameCount = 0;
    this.debugNode = -1;
    for (let length = 0; length < LONGEST_OUTLINE && at >= 0;) {
      const word = words.getInt32(at, true);
      // Taking one from a zero byte sets its top bit. `%` and `!` differ only in the bit of 4.
      const sigils = ((word | 0x04040404) ^ 0x25252525) - 0x01010101;
      const comments = (word ^ 0x3b3b3b3b) - 0x01010101;
      const stops = (sigils | comments | (word - 0x20202020)) & ~word & ~0x7f7f7f7f;
      // All bits up to the first stop's top one; without a stop, all.
      const kept = stops ^ ((stops - 1) | 0);
      outline[length++] = word & kept;
      hash = Math.imul(hash ^ (word & kept) ^ (hash >> 15), 0x2c1b3c6d);
      at += 4 - (Math.clz32(kept) >> 3);
      if (stops === 0) continue;
      const stop = codes[at - 1];
      if (stop === Code.Percent) {
        this.nameStarts[this.nameCount] = at - 1;
        at = this.passName(at);
        this.names[this.nameCount++] = this.name;
      } else if (stop === Code.Bang) {
        const after = codes[at - 3] === Code.LowerG ? this.passDebugNode(at) : at;
        // This tells `!dbg !7` from a bare `!dbg !`.
        if (after > at) outline[length++] = 0;
        at = after;
      } else if (stop !== Code.Tab) {
        for (this.end = at - 1; CLASSES[codes[this.end - 1]] === Class.Blank;) this.end--;
        this.length = length;
        this.bucket = hash >>> (32 - BUCKET_BITS);
        return stop === Code.LineFeed || stop === Code.Return || stop === Code.Semicolon;
      }
    }
    return false;
  }

  /** Notes the name that starts here, after its sigil, and gives its end; -1 for an odd one. */
  private passName(start: number): number {
    const { codes } = this;
    let at = start;
    let number = 0;
    for (let digit = codes[at] - 48; digit >= 0 && digit <= 9; digit = codes[++at] - 48) {
      if (at === start + 9) return -1;
      number = number * 10 + digit;
    }
    if (at > start) {
      this.name = number;
      return CLASSES[codes[at]] <= Class.Letter ? -1 : at;
    }
    while (CLASSES[codes[at]] <= Class.Letter) at++;
    this.name = this.text.slice(start, at);
    return at > start ? at : -1;
  }

  /** Passes the number that starts here, if it is the line's debug location. */
  private passDebugNode(start: number): number {
    const isDebug = this.text.startsWith(DEBUG_MARK, start - DEBUG_MARK.length);
    const end = isDebug && this.debugNode < 0 ? this.passName(start) : -1;
    if (end < 0 || typeof this.name !== 'number') return start;
    this.debugNode = this.name;
    return end;
  }
}

import { firstRegister, registerCount, type RegisterRange } from '../capabilities/instructions.js';

const WORD = 32;

/** A bit for each register. */
export type RegisterSet = Int32Array;

export function emptySet(registerLimit: number): RegisterSet {
  return new Int32Array(Math.ceil(registerLimit / WORD));
}

export function hasRegister(set: RegisterSet, register: number): boolean {
  return (set[register >> 5] & (1 << register)) !== 0;
}

export function covers(set: RegisterSet, other: RegisterSet): boolean {
  if (set === other) return true;
  for (let at = 0; at < other.length; at++) if ((other[at] & ~set[at]) !== 0) return false;
  return true;
}

/** One of the two, if it covers the other. */
export function union(first: RegisterSet, second: RegisterSet): RegisterSet {
  if (covers(first, second)) return first;
  return covers(second, first) ? second : first.map((word, at) => word | second[at]);
}

export function addAll(set: RegisterSet, other: RegisterSet): void {
  for (let at = 0; at < set.length; at++) set[at] |= other[at];
}

/** Adds or removes those registers of a range that are below `limit`. */
export function mark(set: RegisterSet, range: RegisterRange, isIn: boolean, limit: number): void {
  const end = Math.min(firstRegister(range) + registerCount(range), limit);
  for (let from = firstRegister(range); from < end; from = (from | (WORD - 1)) + 1) {
    const bits = bitsInWord(from, end);
    if (isIn) set[from >> 5] |= bits;
    else set[from >> 5] &= ~bits;
  }
}

/** How many registers of a range are in `set`, or in both `also` and `within`. */
export function countIn(
  range: RegisterRange,
  set: RegisterSet,
  also: RegisterSet,
  within: RegisterSet,
): number {
  const end = firstRegister(range) + registerCount(range);
  let count = 0;
  for (let from = firstRegister(range); from < end; from = (from | (WORD - 1)) + 1) {
    const at = from >> 5;
    count += onesIn((set[at] | (also[at] & within[at])) & bitsInWord(from, end));
  }
  return count;
}

/** The bits of the registers from `from` up to `end` that lie in the word of `from`. */
function bitsInWord(from: number, end: number): number {
  return (-1 >>> (WORD - Math.min(end - from, WORD))) << from;
}

function onesIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

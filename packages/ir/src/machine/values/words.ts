import type { WordOperator } from '../../capabilities/values.js';

export const ALL_ONES = 0xffffffff;

/** The result may have either sign; only its low 32 bits count. */
export const WORD_FUNCTIONS: Readonly<Record<WordOperator, (a: number, b: number) => number>> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: Math.imul,
  'multiply-high': (a, b) => {
    const low = Math.floor(((a & 0xffff) * (b >>> 0)) / 0x10000);
    return Math.floor(((a >>> 16) * (b >>> 0) + low) / 0x10000);
  },
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  'shift-left': (a, b) => a << b,
  'shift-right': (a, b) => a >>> b,
  'shift-right-signed': (a, b) => a >> b,
  equal: (a, b) => Number((a | 0) === (b | 0)),
  less: (a, b) => Number(a >>> 0 < b >>> 0),
  'less-signed': (a, b) => Number((a | 0) < (b | 0)),
  'count-ones': (a, b) => countOnes(a) + b,
};

/** One word for the whole wave, or one for each lane. */
export type Words = number | readonly number[];

export function wordAt(words: Words, lane: number): number {
  return typeof words === 'number' ? words : words[lane];
}

export function applyToWords(operator: WordOperator, left: Words, right: Words): Words {
  if (typeof left !== 'number')
    return applyToLanes(operator, left, typeof right === 'number' ? [right] : right);
  return typeof right === 'number'
    ? WORD_FUNCTIONS[operator](left, right) | 0
    : applyToLanes(operator, [left], right);
}

/**
 * An operand has a word for each lane, or one for all: either way, its length is a power of two.
 * Each common operator has a loop of its own, since the engine inlines only a call with one target.
 */
function applyToLanes(
  operator: WordOperator,
  a: readonly number[],
  b: readonly number[],
): number[] {
  const F = WORD_FUNCTIONS;
  const out = (a.length > 1 ? a : b).slice();
  const n = out.length;
  const p = a.length - 1;
  const q = b.length - 1;
  switch (operator) {
    case 'add':
      for (let i = 0; i < n; i++) out[i] = F.add(a[i & p], b[i & q]) | 0;
      return out;
    case 'subtract':
      for (let i = 0; i < n; i++) out[i] = F.subtract(a[i & p], b[i & q]) | 0;
      return out;
    case 'multiply':
      for (let i = 0; i < n; i++) out[i] = F.multiply(a[i & p], b[i & q]) | 0;
      return out;
    case 'and':
      for (let i = 0; i < n; i++) out[i] = F.and(a[i & p], b[i & q]) | 0;
      return out;
    case 'or':
      for (let i = 0; i < n; i++) out[i] = F.or(a[i & p], b[i & q]) | 0;
      return out;
    case 'xor':
      for (let i = 0; i < n; i++) out[i] = F.xor(a[i & p], b[i & q]) | 0;
      return out;
    case 'shift-left':
      for (let i = 0; i < n; i++) out[i] = F['shift-left'](a[i & p], b[i & q]) | 0;
      return out;
    case 'shift-right':
      for (let i = 0; i < n; i++) out[i] = F['shift-right'](a[i & p], b[i & q]) | 0;
      return out;
    case 'equal':
      for (let i = 0; i < n; i++) out[i] = F.equal(a[i & p], b[i & q]) | 0;
      return out;
    case 'less':
      for (let i = 0; i < n; i++) out[i] = F.less(a[i & p], b[i & q]) | 0;
      return out;
    case 'less-signed':
      for (let i = 0; i < n; i++) out[i] = F['less-signed'](a[i & p], b[i & q]) | 0;
      return out;
    default:
      for (let i = 0; i < n; i++) out[i] = F[operator](a[i & p], b[i & q]) | 0;
      return out;
  }
}

/** In each lane, the word of `ifOne` or of `ifZero`, as the condition is there. */
export function selectWords(condition: readonly number[], ifOne: Words, ifZero: Words): number[] {
  const result = condition.slice();
  for (let lane = 0; lane < result.length; lane++) {
    const words = result[lane] ? ifOne : ifZero;
    result[lane] = typeof words === 'number' ? words : words[lane];
  }
  return result;
}

/** In each lane, the word of the lane that it names. Only as many bits count as a lane's number has. */
export function gatherWords(words: Words, lanes: Words): Words {
  if (typeof words === 'number') return words;
  const wordOf = (lane: number): number => words[lane & (words.length - 1)];
  return typeof lanes === 'number' ? wordOf(lanes) : lanes.map(wordOf);
}

export function hashOfWords(words: Words): number {
  if (typeof words === 'number') return words;
  let hash = 0;
  for (let lane = 0; lane < words.length; lane++)
    hash = (Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + words[lane]) | 0;
  return hash;
}

/** A bit for each lane, 32 to a word. */
export type LaneMask = readonly number[];

export function hasLane(mask: LaneMask, lane: number): boolean {
  return ((mask[lane >> 5] >>> lane) & 1) === 1;
}

/** 1 in each lane of the mask, and 0 in the others. */
export function bitsOf(mask: LaneMask): number[] {
  const bits: number[] = [];
  for (let lane = 0; lane < 32 * mask.length; lane++) bits.push((mask[lane >> 5] >>> lane) & 1);
  return bits;
}

/** With no lane on, the hardware reads lane 0. */
export function firstLane(mask: LaneMask): number {
  const word = mask.findIndex((bits) => bits !== 0);
  return word < 0 ? 0 : 32 * word + trailingZeros(mask[word]);
}

/** One word of the mask of the lanes in which the condition is not 0. */
export function ballotOf(condition: Words, word: number): number {
  if (typeof condition === 'number') return condition === 0 ? 0 : -1;
  let bits = 0;
  for (let bit = 0; bit < 32; bit++) if (condition[32 * word + bit] !== 0) bits |= 1 << bit;
  return bits;
}

export function countOnes(word: number): number {
  let count = 0;
  for (let rest = word | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export function trailingZeros(word: number): number {
  return word === 0 ? 32 : 31 - Math.clz32(word & -word);
}

export function lowBits(count: number): number {
  return count >= 32 ? -1 : ~(-1 << count);
}

export function mixHash(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ (mixed >>> 13);
}

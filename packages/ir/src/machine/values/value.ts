import type { Instruction } from '../../model/model.js';
import { Interner } from './interner.js';
import { ALL_ONES, hashOfWords, lowBits, trailingZeros, type Words } from './words.js';

/**
 * What a register of one wave holds: a constant, known lanes, or an unknown plus either of those.
 * Values are interned, so two that are the same object are equal: within one wave, and
 * between waves too if they are `isShared`.
 */
export type Value = Known | Symbolic;
export type Known = number | Lanes;

/** Where a value that is not known comes from. */
export interface Origin {
  /** Undefined for what the kernel starts with. */
  readonly instruction: Instruction | undefined;
  readonly register: number;
  /** The register has different values on paths that meet at the instruction. */
  readonly isMerge: boolean;
}

/** Known words that are not all the same. */
export interface Lanes {
  readonly kind: 'lanes';
  readonly id: number;
  readonly words: readonly number[];
  readonly bounds: Bounds;
}

export interface Symbolic {
  readonly kind: 'symbolic';
  readonly id: number;
  readonly base: Unknown;
  readonly offset: Known;
  readonly bounds: Bounds;
}

/** Unsigned limits, and the bits that may be set. */
export interface Bounds {
  readonly min: number;
  readonly max: number;
  readonly bits: number;
}

export const UNBOUNDED: Bounds = { min: 0, max: ALL_ONES, bits: -1 };

export interface UnknownTraits {
  readonly origin: Origin;
  /** It is the same in all lanes. */
  readonly isUniform: boolean;
  /** It is the same in all waves that hold it. Otherwise it stands for a value of each wave's own. */
  readonly isShared: boolean;
  /** It is the same whenever it is computed, so it may be compared across loop trips. */
  readonly isFixed: boolean;
  readonly bounds?: Bounds;
  /** For a mask: masks that have every bit that it has. */
  readonly within?: readonly Value[];
  /** For a write under an unknown exec: what the lanes of that exec hold. */
  readonly written?: { readonly exec: readonly Value[]; readonly value: Value };
  /** The place where paths meet, if it stands for their different values. */
  readonly owner?: object;
}

export interface Unknown extends UnknownTraits {
  readonly bounds: Bounds;
  /** The value that is this and nothing more. */
  readonly alone: Symbolic;
}

export function isKnown(value: Value): value is Known {
  return typeof value === 'number' || value.kind === 'lanes';
}

export function wordsOf(value: Known): Words {
  return typeof value === 'number' ? value : value.words;
}

export function baseOf(value: Value): Unknown | undefined {
  return isKnown(value) ? undefined : value.base;
}

export function offsetOf(value: Value): Known {
  return isKnown(value) ? value : value.offset;
}

export function isUniform(value: Value): boolean {
  return typeof offsetOf(value) === 'number' && (baseOf(value)?.isUniform ?? true);
}

export function isShared(value: Value): boolean {
  return baseOf(value)?.isShared ?? true;
}

/** With `tagOf`, it tells a value from all others. */
export function idOf(value: Value): number {
  return typeof value === 'number' ? value : value.id;
}

export function tagOf(value: Value): 0 | 1 {
  return typeof value === 'number' ? 0 : 1;
}

export function boundsOf(value: Value): Bounds {
  if (typeof value === 'number') return { min: value >>> 0, max: value >>> 0, bits: value };
  return value.bounds;
}

export function boundsOfSum(a: Bounds, b: Bounds): Bounds {
  const bits = (a.bits & b.bits) === 0 ? a.bits | b.bits : ~lowBits(trailingZeros(a.bits | b.bits));
  // Sums that all wrap, as when a small negative number is added, are still in one range.
  const wrapped = a.min + b.min > ALL_ONES ? 2 ** 32 : 0;
  return boundsFrom(a.min + b.min - wrapped, a.max + b.max - wrapped, bits);
}

/** Limits that pass 32 bits say nothing. */
export function boundsFrom(min: number, max: number, bits: number): Bounds {
  if (min < 0 || max > ALL_ONES) return { min: 0, max: bits >>> 0, bits };
  return { min, max: Math.min(max, bits >>> 0), bits: bits & lowBits(32 - Math.clz32(max)) };
}

/** Makes the values of one analysis. */
export class ValuePool {
  /** How many have been made. */
  unknowns = 0;
  private count = 0;
  private readonly lanesByHash = new Map<number, Lanes[]>();
  private readonly sumNumbers = new Interner();
  private readonly sums: Symbolic[] = [];

  known(words: Words): Known {
    if (typeof words === 'number') return words | 0;
    const hash = hashOfWords(words);
    const alike = this.lanesByHash.get(hash) ?? [];
    for (const lanes of alike) if (areEqual(lanes.words, words)) return lanes;
    const bounds = boundsOfLanes(words);
    if (bounds.min === bounds.max) return words[0];
    const lanes: Lanes = { kind: 'lanes', id: this.count++, words, bounds };
    this.lanesByHash.set(hash, [...alike, lanes]);
    return lanes;
  }

  /** A new unknown, which equals no other. */
  unknown(traits: UnknownTraits): Symbolic {
    this.unknowns++;
    const base = {
      origin: traits.origin,
      isUniform: traits.isUniform,
      isShared: traits.isShared,
      isFixed: traits.isFixed,
      bounds: traits.bounds ?? UNBOUNDED,
      within: traits.within,
      written: traits.written,
      owner: traits.owner,
      alone: undefined as unknown as Symbolic,
    };
    base.alone = { kind: 'symbolic', id: this.count++, base, offset: 0, bounds: base.bounds };
    return base.alone;
  }

  sum(base: Unknown, offset: Known): Symbolic {
    if (offset === 0) return base.alone;
    return (this.sums[this.sumNumbers.numberOf(base.alone.id, tagOf(offset), idOf(offset))] ??= {
      kind: 'symbolic',
      id: this.count++,
      base,
      offset,
      bounds: boundsOfSum(base.bounds, boundsOf(offset)),
    });
  }
}

function areEqual(a: readonly number[], b: readonly number[]): boolean {
  for (let lane = 0; lane < a.length; lane++) if (a[lane] !== b[lane]) return false;
  return true;
}

function boundsOfLanes(words: readonly number[]): Bounds {
  let min = words[0] >>> 0;
  let max = min;
  let bits = 0;
  for (let lane = 0; lane < words.length; lane++) {
    const word = words[lane] >>> 0;
    if (word < min) min = word;
    if (word > max) max = word;
    bits |= word;
  }
  return { min, max, bits };
}

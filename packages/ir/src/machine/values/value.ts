import type { WordOperator } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import { ALL_ONES, lowBits, mixHash, trailingZeros, type Words } from './words.js';

/**
 * What a register of one wave holds: a constant, known lanes, or an unknown plus either of those.
 * Values are interned, so two that are the same object are equal, even in different waves.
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

/** The results of operations on a value, by operator and other operand. */
export type Results = Map<WordOperator | `${WordOperator} of`, Map<Value, Value>>;

/** Known words that are not all the same. */
export interface Lanes {
  readonly kind: 'lanes';
  readonly id: number;
  readonly words: Int32Array;
  readonly bounds: Bounds;
  results: Results | undefined;
}

export interface Symbolic {
  readonly kind: 'symbolic';
  readonly id: number;
  readonly base: Unknown;
  readonly offset: Known;
  results: Results | undefined;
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
  /** Its sums with known values. */
  readonly sums: Map<Known, Symbolic>;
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

export function keyOf(value: Value): string {
  return typeof value === 'number' ? String(value) : `#${value.id}`;
}

export function boundsOf(value: Value): Bounds {
  if (typeof value === 'number') return { min: value >>> 0, max: value >>> 0, bits: value };
  if (value.kind === 'lanes') return value.bounds;
  return value.offset === 0
    ? value.base.bounds
    : boundsOfSum(value.base.bounds, boundsOf(value.offset));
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
  private count = 0;
  private readonly lanesByHash = new Map<number, Lanes[]>();

  known(words: Words): Known {
    if (typeof words === 'number') return words | 0;
    let [hash, min, max, bits] = [0, ALL_ONES, 0, 0];
    for (let lane = 0; lane < words.length; lane++) {
      const word = words[lane];
      hash = (Math.imul(hash, 31) + word) | 0;
      min = Math.min(min, word >>> 0);
      max = Math.max(max, word >>> 0);
      bits |= word;
    }
    if (min === max) return words[0];
    hash = mixHash(hash, bits) >> 2;
    const alike = this.lanesByHash.get(hash) ?? [];
    const same = alike.find((lanes) => lanes.words.every((word, lane) => word === words[lane]));
    if (same !== undefined) return same;
    const bounds = { min, max, bits };
    const lanes: Lanes = { kind: 'lanes', id: this.count++, words, bounds, results: undefined };
    this.lanesByHash.set(hash, [...alike, lanes]);
    return lanes;
  }

  /** A new unknown, which equals no other. */
  unknown(traits: UnknownTraits): Symbolic {
    const { origin, isUniform, isFixed, bounds = UNBOUNDED, within, written, owner } = traits;
    return this.sum(
      { origin, isUniform, isFixed, bounds, within, written, owner, sums: new Map() },
      0,
    );
  }

  sum(base: Unknown, offset: Known): Symbolic {
    let sum = base.sums.get(offset);
    if (sum === undefined) {
      sum = { kind: 'symbolic', id: this.count++, base, offset, results: undefined };
      base.sums.set(offset, sum);
    }
    return sum;
  }
}

import type { WordOperator } from '../../capabilities/values.js';
import { waveMask, type Column } from './column.js';
import { Interner } from './interner.js';
import {
  baseOf,
  boundsFrom,
  boundsOf,
  boundsOfSum,
  idOf,
  isKnown,
  isUniform,
  offsetOf,
  tagOf,
  UNBOUNDED,
  ValuePool,
  wordsOf,
  type Bounds,
  type Known,
  type Symbolic,
  type UnknownTraits,
  type Value,
} from './value.js';
import { applyToWords, lowBits, selectWords, trailingZeros, WORD_FUNCTIONS } from './words.js';

const COMMUTATIVE: readonly WordOperator[] = ['add', 'multiply', 'and', 'or', 'xor', 'equal'];
const TRUTH: Bounds = { min: 0, max: 1, bits: 1 };
const SIGN_BIT = 2 ** 31;
const NO_TRAITS: Partial<UnknownTraits> = {};

/** Arithmetic on values. The same operation on the same values always gives the same object. */
export class Algebra extends ValuePool {
  /** Operators and functions, numbered by name. */
  private readonly names = new Map<string, number>();
  /** A name with its operands so far has a number, under which the result is kept. */
  private readonly applications = new Interner();
  private readonly results: (Value | undefined)[] = [];

  constructor(readonly waveSize: number) {
    super();
  }

  binary(operator: WordOperator, left: Value, right: Value): Value {
    if (typeof left === 'number' && typeof right === 'number')
      return WORD_FUNCTIONS[operator](left, right) | 0;
    const head = ~(4 * this.numberOfName(operator) + 2 * tagOf(left) + tagOf(right));
    const number = this.application(head, idOf(left), idOf(right));
    return (this.results[number] ??= this.compute(operator, left, right));
  }

  select(condition: Value, ifOne: Value, ifZero: Value): Value {
    if (typeof condition === 'number') return condition === 0 ? ifZero : ifOne;
    if (ifOne === ifZero) return ifOne;
    const base = baseOf(ifOne);
    if (condition.kind === 'lanes' && base === baseOf(ifZero)) {
      const offset = this.known(
        selectWords(condition.words, wordsOf(offsetOf(ifOne)), wordsOf(offsetOf(ifZero))),
      );
      return base === undefined ? offset : this.sum(base, offset);
    }
    const bounds = boundsOfEither(ifOne, ifZero);
    return this.function('select', [condition, ifOne, ifZero], { bounds });
  }

  /** An unknown that depends on the inputs alone. Without an `origin`, one of them must be unknown. */
  function(name: string, inputs: readonly Value[], traits = NO_TRAITS): Value {
    let number = this.application(~(4 * this.numberOfName(name)), 0, 0);
    for (const input of inputs) number = this.application(number, tagOf(input), idOf(input));
    return (this.results[number] ??= this.derive(inputs, traits));
  }

  /**
   * One unknown that stands for each of these waves' own value, if nothing is known of the values
   * that tells them apart. What is computed from it is then computed once, not for each wave.
   */
  unknownForAll(column: Column, waves: readonly number[]): Value | undefined {
    const first = column[waves[0]];
    if (isKnown(first)) return undefined;
    for (const wave of waves) if (!isAsVague(column[wave], first)) return undefined;
    const values = waves.map((wave) => column[wave]);
    return this.function('each wave', [waveMask(waves), ...values], {
      isShared: false,
      bounds: first.bounds,
      within: first.base.within?.filter((mask) =>
        values.every((value) => offsetOf(value) === 0 && baseOf(value)?.within?.includes(mask)),
      ),
    });
  }

  private numberOfName(name: string): number {
    let number = this.names.get(name);
    if (number === undefined) this.names.set(name, (number = this.names.size));
    return number;
  }

  /** `head` is negative for a name, and else the number of a shorter application. */
  private application(head: number, first: number, second: number): number {
    const number = this.applications.numberOf(head, first, second);
    if (number === this.results.length) this.results.push(undefined);
    return number;
  }

  private derive(inputs: readonly Value[], traits: Partial<UnknownTraits>): Value {
    const { bounds, within, written } = traits;
    if (bounds !== undefined && bounds.min === bounds.max) return bounds.min | 0;
    let { origin } = traits;
    let { isShared = true } = traits;
    let isFixed = true;
    for (const input of inputs) {
      if (isKnown(input)) continue;
      origin ??= input.base.origin;
      isShared &&= input.base.isShared;
      isFixed &&= input.base.isFixed;
    }
    if (origin === undefined) throw new Error('an unknown has no origin');
    const uniform = traits.isUniform ?? inputs.every(isUniform);
    return this.unknown({ origin, isUniform: uniform, isShared, isFixed, bounds, within, written });
  }

  private compute(operator: WordOperator, left: Value, right: Value): Value {
    if (isKnown(left)) {
      if (isKnown(right)) return this.known(applyToWords(operator, wordsOf(left), wordsOf(right)));
      if (COMMUTATIVE.includes(operator)) return this.binary(operator, right, left);
    }
    const simpler = isKnown(left)
      ? undefined
      : isKnown(right)
        ? this.withKnown(operator, left, right)
        : this.withUnknown(operator, left, right);
    if (simpler !== undefined) return simpler;
    const bounds = boundsOfResult(operator, boundsOf(left), boundsOf(right));
    return this.derive([left, right], {
      bounds,
      within: operator === 'and' ? [left, right] : undefined,
    });
  }

  /** Keeps the known part of a sum apart from its unknown, wherever the operator allows. */
  private withKnown(operator: WordOperator, left: Symbolic, right: Known): Value | undefined {
    const { base, offset } = left;
    const onOffset = (): Known => this.binary(operator, offset, right) as Known;
    switch (operator) {
      case 'add':
      case 'subtract':
        return this.sum(base, onOffset());
      case 'multiply':
      case 'shift-left':
        if (right === (operator === 'multiply' ? 1 : 0)) return left;
        if (offset === 0 || typeof right !== 'number') return undefined;
        return this.binary('add', this.binary(operator, base.alone, right), onOffset());
      case 'and': {
        const mask = boundsOf(right).bits;
        if (typeof right === 'number' && (boundsOf(left).bits & ~right) === 0) return left;
        return (mask & ~lowBits(trailingZeros(base.bounds.bits))) === 0 ? onOffset() : undefined;
      }
      case 'or':
      case 'xor': {
        const { bits } = boundsOf(left);
        if (operator === 'or' && typeof right === 'number' && (bits & ~right) === 0) return right;
        const reached = boundsOf(offset).bits | boundsOf(right).bits;
        if ((base.bounds.bits & reached) === 0) return this.sum(base, onOffset());
        return (bits & boundsOf(right).bits) === 0 ? this.binary('add', left, right) : undefined;
      }
      default:
        return undefined;
    }
  }

  private withUnknown(operator: WordOperator, left: Symbolic, right: Symbolic): Value | undefined {
    if (operator === 'add' || operator === 'subtract') {
      const offset = this.binary(operator, left.offset, right.offset);
      if (operator === 'subtract' && left.base === right.base) return offset;
      if (left.offset === 0 && right.offset === 0) return undefined;
      const bases = this.binary(operator, left.base.alone, right.base.alone);
      return this.binary('add', bases, offset);
    }
    if (left !== right) return undefined;
    if (operator === 'and' || operator === 'or') return left;
    return operator === 'xor' ? 0 : undefined;
  }
}

/** Whether no more is known of the value than the bounds that it has in common with the other. */
function isAsVague(value: Value, { bounds }: Symbolic): boolean {
  if (isKnown(value) || value.base.written !== undefined) return false;
  if (value.offset !== 0 && value.base.isUniform) return false;
  const { min, max, bits } = value.bounds;
  return min === bounds.min && max === bounds.max && bits === bounds.bits;
}

export function boundsOfEither(one: Value, other: Value): Bounds {
  const a = boundsOf(one);
  const b = boundsOf(other);
  return boundsFrom(Math.min(a.min, b.min), Math.max(a.max, b.max), a.bits | b.bits);
}

function boundsOfResult(operator: WordOperator, a: Bounds, b: Bounds): Bounds {
  const count = b.min === b.max ? b.min & 31 : undefined;
  switch (operator) {
    case 'add':
      return boundsOfSum(a, b);
    case 'subtract':
      return boundsFrom(a.min - b.max, a.max - b.min, ~lowBits(trailingZeros(a.bits | b.bits)));
    case 'multiply': {
      const zeros = trailingZeros(a.bits) + trailingZeros(b.bits);
      return boundsFrom(a.min * b.min, a.max * b.max, ~lowBits(zeros));
    }
    case 'and':
      return boundsFrom(0, Math.min(a.max, b.max), a.bits & b.bits);
    case 'or':
    case 'xor':
      return boundsFrom(0, a.max + b.max, a.bits | b.bits);
    case 'shift-left':
      if (count === undefined) return UNBOUNDED;
      return boundsFrom(a.min * 2 ** count, a.max * 2 ** count, a.bits << count);
    case 'shift-right-signed':
    case 'shift-right':
      if (operator === 'shift-right-signed' && a.max >= SIGN_BIT) return UNBOUNDED;
      if (count === undefined) return boundsFrom(0, a.max, -1);
      return boundsFrom(a.min >>> count, a.max >>> count, a.bits >>> count);
    case 'equal':
      return a.max < b.min || b.max < a.min ? boundsOf(0) : TRUTH;
    case 'less-signed':
    case 'less':
      if (operator === 'less-signed' && Math.max(a.max, b.max) >= SIGN_BIT) return TRUTH;
      return a.max < b.min ? boundsOf(1) : a.min >= b.max ? boundsOf(0) : TRUTH;
    default:
      return UNBOUNDED;
  }
}

import type { WordOperator } from '../../capabilities/values.js';
import {
  baseOf,
  boundsFrom,
  boundsOf,
  boundsOfSum,
  isKnown,
  isUniform,
  keyOf,
  offsetOf,
  UNBOUNDED,
  ValuePool,
  wordsOf,
  type Bounds,
  type Known,
  type Symbolic,
  type UnknownTraits,
  type Value,
} from './value.js';
import { applyToWords, lowBits, trailingZeros, WORD_FUNCTIONS, wordAt } from './words.js';

const COMMUTATIVE: readonly WordOperator[] = ['add', 'multiply', 'and', 'or', 'xor', 'equal'];
const TRUTH: Bounds = { min: 0, max: 1, bits: 1 };
const SIGN_BIT = 2 ** 31;

/** Arithmetic on values. The same operation on the same values always gives the same object. */
export class Algebra extends ValuePool {
  private readonly functions = new Map<string, Value>();

  constructor(readonly waveSize: number) {
    super();
  }

  binary(operator: WordOperator, left: Value, right: Value): Value {
    const holder = typeof left === 'number' ? right : left;
    if (typeof holder === 'number') return WORD_FUNCTIONS[operator](left as number, holder) | 0;
    const name = holder === left ? operator : (`${operator} of` as const);
    const other = holder === left ? right : left;
    holder.results ??= new Map();
    let results = holder.results.get(name);
    if (results === undefined) holder.results.set(name, (results = new Map<Value, Value>()));
    let result = results.get(other);
    if (result === undefined) results.set(other, (result = this.compute(operator, left, right)));
    return result;
  }

  select(condition: Value, ifOne: Value, ifZero: Value): Value {
    if (typeof condition === 'number') return condition === 0 ? ifZero : ifOne;
    if (ifOne === ifZero) return ifOne;
    const base = baseOf(ifOne);
    if (condition.kind === 'lanes' && base === baseOf(ifZero)) {
      const [one, zero] = [ifOne, ifZero].map((value) => wordsOf(offsetOf(value)));
      const offset = this.known(condition.words.map((bit, lane) => wordAt(bit ? one : zero, lane)));
      return base === undefined ? offset : this.sum(base, offset);
    }
    const [a, b] = [boundsOf(ifOne), boundsOf(ifZero)];
    const bounds = boundsFrom(Math.min(a.min, b.min), Math.max(a.max, b.max), a.bits | b.bits);
    return this.function('select', [condition, ifOne, ifZero], { bounds });
  }

  /** An unknown that depends on the inputs alone. Without an `origin`, one of them must be unknown. */
  function(name: string, inputs: readonly Value[], traits: Partial<UnknownTraits> = {}): Value {
    const key = `${name} ${inputs.map(keyOf).join()}`;
    let result = this.functions.get(key);
    if (result === undefined) this.functions.set(key, (result = this.derive(inputs, traits)));
    return result;
  }

  private derive(inputs: readonly Value[], traits: Partial<UnknownTraits>): Value {
    const { bounds } = traits;
    if (bounds !== undefined && bounds.min === bounds.max) return bounds.min | 0;
    const bases = inputs.map(baseOf).filter((base) => base !== undefined);
    return this.unknown({
      origin: traits.origin ?? bases[0].origin,
      isUniform: traits.isUniform ?? inputs.every(isUniform),
      isFixed: bases.every(({ isFixed }) => isFixed),
      bounds,
      within: traits.within,
      written: traits.written,
    });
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
        return this.binary('add', this.binary(operator, this.sum(base, 0), right), onOffset());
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
      const bases = this.binary(operator, this.sum(left.base, 0), this.sum(right.base, 0));
      return this.binary('add', bases, offset);
    }
    if (left !== right) return undefined;
    if (operator === 'and' || operator === 'or') return left;
    return operator === 'xor' ? 0 : undefined;
  }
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

import type { ValueTerm, WordOperator } from '@gpuc/ir';
import type { Relation } from '../scalar-operations.js';

export const UNKNOWN: ValueTerm = { kind: 'unknown' };
export const LANE: ValueTerm = { kind: 'id', of: 'lane' };

type Binary = (left: ValueTerm, right: ValueTerm) => ValueTerm;

function operation(operator: WordOperator): Binary {
  return (left, right) => ({ kind: 'binary', operator, left, right });
}

export const add = operation('add');
export const subtract = operation('subtract');
export const multiply = operation('multiply');
export const multiplyHigh = operation('multiply-high');
export const and = operation('and');
export const or = operation('or');
export const xor = operation('xor');
export const shiftLeft = operation('shift-left');
export const shiftRight = operation('shift-right');
export const shiftRightSigned = operation('shift-right-signed');
export const equal = operation('equal');
export const less = operation('less');
export const lessSigned = operation('less-signed');
export const countOnes = operation('count-ones');

export function registerTerm(register: number): ValueTerm {
  return { kind: 'register', register };
}

export function select(condition: ValueTerm, ifOne: ValueTerm, ifZero: ValueTerm): ValueTerm {
  return { kind: 'select', condition, ifOne, ifZero };
}

export function not(word: ValueTerm): ValueTerm {
  return xor(word, -1);
}

/** 1 if any bit of the words is set. */
export function isNonZero(words: readonly ValueTerm[]): ValueTerm {
  return less(0, words.reduce(or));
}

export function compare(
  relation: Relation,
  signed: boolean,
  a: ValueTerm,
  b: ValueTerm,
): ValueTerm {
  const below = signed ? lessSigned : less;
  if (relation === 'eq' || relation === 'lg')
    return relation === 'eq' ? equal(a, b) : xor(equal(a, b), 1);
  if (relation === 'lt' || relation === 'gt') return relation === 'lt' ? below(a, b) : below(b, a);
  return xor(relation === 'ge' ? below(a, b) : below(b, a), 1);
}

/** A mask of the low `count` bits, for a count below 32. */
export function lowMask(count: ValueTerm): ValueTerm {
  return typeof count === 'number' ? ~(-1 << count) : subtract(shiftLeft(1, count), 1);
}

export function signExtend(word: ValueTerm, bits: number): ValueTerm {
  return shiftRightSigned(shiftLeft(word, 32 - bits), 32 - bits);
}

/** The sum, and its carry out. */
export function addWithCarry(
  a: ValueTerm,
  b: ValueTerm,
  carry?: ValueTerm,
): [ValueTerm, ValueTerm] {
  const sum = add(a, b);
  if (carry === undefined) return [sum, less(sum, a)];
  return [add(sum, carry), or(less(sum, a), less(add(sum, carry), carry))];
}

/** The difference, and its borrow out. */
export function subtractWithBorrow(
  a: ValueTerm,
  b: ValueTerm,
  borrow?: ValueTerm,
): [ValueTerm, ValueTerm] {
  const difference = subtract(a, b);
  if (borrow === undefined) return [difference, less(a, b)];
  return [subtract(difference, borrow), or(less(a, b), less(difference, borrow))];
}

/** Each lane's bit of a mask, which has a word for each 32 lanes. */
export function laneBit(mask: readonly ValueTerm[]): ValueTerm {
  const word = mask.length === 1 ? mask[0] : select(less(LANE, 32), mask[0], mask[1]);
  return and(shiftRight(word, LANE), 1);
}

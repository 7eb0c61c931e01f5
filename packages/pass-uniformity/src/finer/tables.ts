// Where the work-group's size is known, a value that depends on ids and constants alone is simply
// computed for every work-item. That settles `(y * 24 + x) / 64`, which no reasoning by bits could.
import type { Bits, Operation } from './bits.js';

/** A value's bits in each work-item, in the order in which they fill waves. */
export type Table = BigUint64Array;

/** Undefined stands for poison. */
type Evaluate = (a: bigint, b: bigint, width: number, c: bigint) => bigint | boolean | undefined;

const signed = (width: number, value: bigint): bigint => BigInt.asIntN(width, value);

/** By opcode, or by a comparison's predicate. */
const OPERATIONS: Readonly<Record<string, Evaluate | undefined>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b, width) => (b < width ? a << b : undefined),
  lshr: (a, b, width) => (b < width ? a >> b : undefined),
  ashr: (a, b, width) => (b < width ? signed(width, a) >> b : undefined),
  udiv: (a, b) => (b === 0n ? undefined : a / b),
  urem: (a, b) => (b === 0n ? undefined : a % b),
  sdiv: (a, b, width) => (b === 0n ? undefined : signed(width, a) / signed(width, b)),
  srem: (a, b, width) => (b === 0n ? undefined : signed(width, a) % signed(width, b)),
  zext: (a) => a,
  trunc: (a) => a,
  sext: (a, _, width) => signed(width, a),
  select: (a, b, _, c) => (a === 1n ? b : c),
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  ult: (a, b) => a < b,
  ule: (a, b) => a <= b,
  ugt: (a, b) => a > b,
  uge: (a, b) => a >= b,
  slt: (a, b, width) => signed(width, a) < signed(width, b),
  sle: (a, b, width) => signed(width, a) <= signed(width, b),
  sgt: (a, b, width) => signed(width, a) > signed(width, b),
  sge: (a, b, width) => signed(width, a) >= signed(width, b),
};

/** Undefined if no operand is a table, or if some work-item gets poison. */
export function tableAfter(
  { opcode, predicate, width, resultWidth }: Operation,
  operands: readonly (Table | bigint)[],
): Table | undefined {
  const evaluate = OPERATIONS[predicate ?? opcode];
  const size = operands.find((operand) => typeof operand !== 'bigint')?.length;
  if (evaluate === undefined || size === undefined) return undefined;
  const [a, b = 0n, c = 0n] = operands;
  const table = new BigUint64Array(size);
  for (let item = 0; item < size; item++) {
    const result = evaluate(valueIn(a, item), valueIn(b, item), width, valueIn(c, item));
    if (result === undefined) return undefined;
    table[item] = BigInt.asUintN(resultWidth, BigInt(result));
  }
  return table;
}

function valueIn(operand: Table | bigint, item: number): bigint {
  return typeof operand === 'bigint' ? operand : operand[item];
}

export function bitsOfTable(table: Table, waveSize: number): Bits {
  let [possible, varying] = [0n, 0n];
  for (let item = 0; item < table.length; item++) {
    possible |= table[item];
    varying |= table[item] ^ table[item - (item % waveSize)];
  }
  return { possible, varying };
}

import type { ScalarDetail, ValueSet } from '@gpuc/ir';
import type { AsmOperand } from '../../asm/types.js';
import { SCC } from '../../isa/registers.js';
import {
  MIRRORED,
  TruthTable,
  type Relation,
  type ScalarOperation,
} from '../../isa/scalar-operations.js';
import { constantOf, registerOf } from '../../machine/operands.js';

const MAX = 0xffffffff;
const ZERO: ValueSet = [0, 0];
const NOT_ZERO: ValueSet = [1, MAX];
/** The order of two values as a quantity: 0 for less, 1 for equal, and any more for greater. */
const ORDERS: Readonly<Record<Relation, ValueSet>> = {
  lt: [0, 0],
  le: [0, 1],
  eq: [1, 1],
  ge: [1, MAX],
  gt: [2, MAX],
  lg: [0, 0, 2, MAX],
};

/** What a bit test, an `s_and` or an integer comparison of the two inputs puts in SCC. */
export function testOf(
  operation: ScalarOperation,
  inputs: readonly AsmOperand[],
): ScalarDetail | undefined {
  const { relation, bit, width, signed, short } = operation;
  const [a, b] = inputs.map(nameOf);
  if (short || a === undefined || b === undefined) return undefined;
  const type = `${signed ? 'i' : 'u'}${width}`;
  const firsts = inputs.flatMap((input) => registerOf(input) ?? []);
  const registers = width === 64 ? firsts.flatMap((first) => [first, first + 1]) : firsts;
  if (registers.length === 0) return undefined;
  const test = { kind: 'test', result: SCC, registers } as const;
  const pair = a < b ? `${a} ${b}` : `${b} ${a}`;
  if (relation !== undefined) {
    const values = ORDERS[a < b ? relation : MIRRORED[relation]];
    return { ...test, subject: `order ${type} ${pair}`, values };
  }
  const values = bit === 0 ? ZERO : NOT_ZERO;
  const bits = width === 32 ? bitsOf(inputs, bit !== undefined) : undefined;
  if (bits !== undefined) return { ...test, subject: `bits ${firsts[0]} ${bits}`, bits, values };
  const subject = bit === undefined ? `and ${type} ${pair}` : `bit ${type} ${a} ${b}`;
  return { ...test, subject, values };
}

/** An instruction that changes some bits of a register in place. */
export function bitChange(
  { verb, width, bit, table, exec }: ScalarOperation,
  register: number,
  inputs: readonly AsmOperand[],
): ScalarDetail | undefined {
  if (width !== 32 || exec !== undefined) return undefined;
  const change = { kind: 'bits', register, set: 0, clear: 0, flip: 0 } as const;
  if (verb === 'set-bit') {
    const index = constantOf(inputs[0]);
    if (index === undefined) return undefined;
    return { ...change, [bit === 1 ? 'set' : 'clear']: 1 << (index & 31) };
  }
  const commutes = table !== TruthTable.andNotSecond;
  const [own, other] =
    commutes && registerOf(inputs[1]) === register ? inputs.toReversed() : inputs;
  const bits = constantOf(other);
  if (registerOf(own) !== register || bits === undefined) return undefined;
  if (table === TruthTable.or) return { ...change, set: bits };
  if (table === TruthTable.xor) return { ...change, flip: bits };
  if (table === TruthTable.and) return { ...change, clear: ~bits };
  return table === TruthTable.andNotSecond ? { ...change, clear: bits } : undefined;
}

/** The bits of its one register that a 32-bit test looks at, if they are fixed. */
function bitsOf([a, b]: readonly AsmOperand[], isIndex: boolean): number | undefined {
  if (!isIndex) return constantOf(a) ?? constantOf(b);
  const index = constantOf(b);
  return index === undefined ? undefined : (1 << (index & 31)) >>> 0;
}

/** A key for an operand; undefined for an untracked register, a float, or an integer beyond 53 bits. */
function nameOf(operand: AsmOperand): string | undefined {
  if (operand.kind === 'immediate')
    return !operand.float && Number.isSafeInteger(operand.value) ? `#${operand.value}` : undefined;
  return registerOf(operand)?.toString();
}

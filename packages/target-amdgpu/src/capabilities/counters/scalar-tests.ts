import type { ScalarDetail, ValueSet } from '@gpuc/ir';
import type { AsmOperand } from '../../asm/types.js';
import { M0, SCC, SGPR_BASE } from '../../isa/registers.js';

const MAX = 0xffffffff;
const ZERO: ValueSet = [0, 0];
const NOT_ZERO: ValueSet = [1, MAX];
/** The order of two values as a quantity: 0 for less, 1 for equal, and any more for greater. */
const ORDERS: Readonly<Record<string, ValueSet>> = {
  lt: [0, 0],
  le: [0, 1],
  eq: [1, 1],
  ge: [1, MAX],
  gt: [2, MAX],
  lg: [0, 0, 2, MAX],
};

export const MIRRORED: Readonly<Record<string, string>> = {
  lt: 'gt',
  le: 'ge',
  gt: 'lt',
  ge: 'le',
};

/** An SGPR or m0; of several SGPRs, the first. */
export function registerOf(operand: AsmOperand | undefined): number | undefined {
  if (operand?.kind === 'special') return operand.name === 'm0' ? M0 : undefined;
  const isSgpr = operand?.kind === 'register' && operand.file === 's';
  return isSgpr ? SGPR_BASE + operand.first : undefined;
}

export function constantOf(operand: AsmOperand | undefined): number | undefined {
  return operand?.kind === 'immediate' && !operand.float ? operand.value >>> 0 : undefined;
}

/** What a bit test, an `s_and` or an integer comparison of the two inputs puts in SCC. */
export function testOf(name: string, inputs: readonly AsmOperand[]): ScalarDetail | undefined {
  const match = /^s_(?:and|bitcmp([01])|cmp_(eq|lg|lt|le|gt|ge))_([biu](32|64))$/.exec(name);
  const [a, b] = inputs.map(nameOf);
  if (match === null || a === undefined || b === undefined) return undefined;
  const [, bit, relation, type, width] = match as (string | undefined)[];
  const firsts = inputs.flatMap((input) => registerOf(input) ?? []);
  const registers = width === '64' ? firsts.flatMap((first) => [first, first + 1]) : firsts;
  if (registers.length === 0) return undefined;
  const test = { kind: 'test', result: SCC, registers } as const;
  const pair = a < b ? `${a} ${b}` : `${b} ${a}`;
  if (relation !== undefined) {
    const values = ORDERS[a < b ? relation : (MIRRORED[relation] ?? relation)];
    return { ...test, subject: `order ${type} ${pair}`, values };
  }
  const values = bit === '0' ? ZERO : NOT_ZERO;
  const bits = width === '32' ? bitsOf(inputs, bit !== undefined) : undefined;
  if (bits !== undefined) return { ...test, subject: `bits ${firsts[0]} ${bits}`, bits, values };
  const subject = bit === undefined ? `and ${type} ${pair}` : `bit ${type} ${a} ${b}`;
  return { ...test, subject, values };
}

/** An instruction that changes some bits of a register in place. */
export function bitChange(
  name: string,
  register: number,
  inputs: readonly AsmOperand[],
): ScalarDetail | undefined {
  const verb = /^s_(bitset[01]|or|xor|and|andn2|and_not1)_b32$/.exec(name)?.[1];
  if (verb === undefined) return undefined;
  const change = { kind: 'bits', register, set: 0, clear: 0, flip: 0 } as const;
  if (verb.startsWith('bitset')) {
    const index = constantOf(inputs[0]);
    if (index === undefined) return undefined;
    return { ...change, [verb === 'bitset1' ? 'set' : 'clear']: 1 << (index & 31) };
  }
  const commutes = verb.length <= 3;
  const [own, other] =
    commutes && registerOf(inputs[1]) === register ? inputs.toReversed() : inputs;
  const bits = constantOf(other);
  if (registerOf(own) !== register || bits === undefined) return undefined;
  if (verb === 'or') return { ...change, set: bits };
  if (verb === 'xor') return { ...change, flip: bits };
  return { ...change, clear: verb === 'and' ? ~bits : bits };
}

/** The bits of its one register that a 32-bit test looks at, if they are fixed. */
function bitsOf([a, b]: readonly AsmOperand[], isIndex: boolean): number | undefined {
  if (!isIndex) return constantOf(a) ?? constantOf(b);
  const index = constantOf(b);
  return index === undefined ? undefined : (1 << (index & 31)) >>> 0;
}

/** Undefined for an operand whose value may change unseen, or that has been rounded. */
function nameOf(operand: AsmOperand): string | undefined {
  if (operand.kind === 'immediate')
    return !operand.float && Number.isSafeInteger(operand.value) ? `#${operand.value}` : undefined;
  return registerOf(operand)?.toString();
}

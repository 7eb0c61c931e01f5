/** What scalar opcodes compute, as terms. */
import type { ValueTerm } from '@gpuc/ir';
import type { OpcodeInfo } from '../opcodes/index.js';
import { EXEC_LO, SCC, VCC_LO } from '../registers.js';
import { extendConstant, TruthTable, type ScalarOperation } from '../scalar-operations.js';
import * as t from './terms.js';

/** An operand, as its low and its high word. */
export type Pair = readonly [ValueTerm, ValueTerm];

export interface ScalarResult {
  /** The words of its destination, the low one first. */
  readonly words: readonly ValueTerm[];
  readonly scc?: ValueTerm;
  readonly exec?: readonly ValueTerm[];
}

const scc = t.registerTerm(SCC);
const exec: Pair = [t.registerTerm(EXEC_LO), t.registerTerm(EXEC_LO + 1)];

const BITWISE: Readonly<Record<number, (a: ValueTerm, b: ValueTerm) => ValueTerm>> = {
  [TruthTable.not]: t.not,
  [TruthTable.and]: t.and,
  [TruthTable.or]: t.or,
  [TruthTable.xor]: t.xor,
  [TruthTable.nand]: (a, b) => t.not(t.and(a, b)),
  [TruthTable.nor]: (a, b) => t.not(t.or(a, b)),
  [TruthTable.xnor]: (a, b) => t.not(t.xor(a, b)),
  [TruthTable.andNotSecond]: (a, b) => t.and(a, t.not(b)),
  [TruthTable.orNotSecond]: (a, b) => t.or(a, t.not(b)),
  [TruthTable.andNotFirst]: (a, b) => t.and(t.not(a), b),
  [TruthTable.orNotFirst]: (a, b) => t.or(t.not(a), b),
};

const tested = (word: ValueTerm): ScalarResult => ({ words: [word], scc: t.isNonZero([word]) });
const chosen = (isFirst: ValueTerm, a: ValueTerm, b: ValueTerm): ScalarResult => ({
  words: [t.select(isFirst, a, b)],
  scc: isFirst,
});

/** Opcodes of one word that `scalar-operations.ts` has no verb for, by their inputs. */
const OTHERS: Readonly<Record<string, (a: ValueTerm, b: ValueTerm) => ScalarResult | undefined>> = {
  s_mul_i32: (a, b) => ({ words: [t.multiply(a, b)] }),
  s_mul_hi_u32: (a, b) => ({ words: [t.multiplyHigh(a, b)] }),
  s_lshl_b32: (a, b) => tested(t.shiftLeft(a, b)),
  s_lshr_b32: (a, b) => tested(t.shiftRight(a, b)),
  s_ashr_i32: (a, b) => tested(t.shiftRightSigned(a, b)),
  s_lshl1_add_u32: (a, b) => ({ words: [t.add(t.shiftLeft(a, 1), b)] }),
  s_lshl2_add_u32: (a, b) => ({ words: [t.add(t.shiftLeft(a, 2), b)] }),
  s_lshl3_add_u32: (a, b) => ({ words: [t.add(t.shiftLeft(a, 3), b)] }),
  s_lshl4_add_u32: (a, b) => ({ words: [t.add(t.shiftLeft(a, 4), b)] }),
  s_min_u32: (a, b) => chosen(t.less(a, b), a, b),
  s_min_i32: (a, b) => chosen(t.lessSigned(a, b), a, b),
  // The manuals differ on scc for equal inputs.
  s_max_u32: (a, b) => ({ words: [t.select(t.less(a, b), b, a)] }),
  s_max_i32: (a, b) => ({ words: [t.select(t.lessSigned(a, b), b, a)] }),
  s_bfm_b32: (a, b) => ({ words: [t.shiftLeft(t.lowMask(a), b)] }),
  s_sext_i32_i8: (a) => ({ words: [t.signExtend(a, 8)] }),
  s_sext_i32_i16: (a) => ({ words: [t.signExtend(a, 16)] }),
  s_pack_ll_b32_b16: (a, b) => ({ words: [t.or(t.and(a, 0xffff), t.shiftLeft(b, 16))] }),
  s_bfe_u32: (a, field) =>
    typeof field === 'number' && ((field >> 16) & 0x7f) < 32
      ? tested(t.and(t.shiftRight(a, field & 31), t.lowMask((field >> 16) & 31)))
      : undefined,
};

/** `operands` are as assembly writes them, the destination first. Undefined if it is not followed. */
export function scalarResultOf(
  info: OpcodeInfo,
  operands: readonly Pair[],
): ScalarResult | undefined {
  const { name, scalar } = info;
  const [own, a = own, b = a] = operands;
  if (operands.length < 2) return undefined;
  if (scalar !== undefined) return resultOfVerb(scalar, operands);
  if (name === 's_mulk_i32') return { words: [t.multiply(own[0], t.signExtend(b[0], 16))] };
  if (name === 's_cmov_b32') return { words: [t.select(scc, a[0], own[0])] };
  if (name === 's_bfm_b64' && typeof a[0] === 'number' && typeof b[0] === 'number') {
    const mask = ((1n << BigInt(a[0] & 63)) - 1n) << BigInt(b[0] & 63);
    return { words: [mask, mask >> 32n].map((word) => Number(BigInt.asIntN(32, word))) };
  }
  return Object.hasOwn(OTHERS, name) ? OTHERS[name](a[0], b[0]) : undefined;
}

function resultOfVerb(
  operation: ScalarOperation,
  operands: readonly Pair[],
): ScalarResult | undefined {
  const { verb, width, signed, short, relation = 'eq', table = 0 } = operation;
  const inWords = (word: (at: number) => ValueTerm): ValueTerm[] =>
    width === 64 ? [word(0), word(1)] : [word(0)];
  const last = operands[operands.length - 1];
  const isInPlace = short || verb === 'compare' || verb === 'test-bit' || verb === 'set-bit';
  const a = isInPlace ? operands[0] : operands[1];
  const b: Pair = !short
    ? last
    : [typeof last[0] === 'number' ? extendConstant(operation, last[0]) | 0 : t.UNKNOWN, t.UNKNOWN];
  switch (verb) {
    case 'move':
      return { words: inWords((at) => b[at]) };
    case 'select':
      return { words: inWords((at) => t.select(scc, a[at], b[at])) };
    case 'add':
    case 'add-carry':
    case 'subtract':
    case 'subtract-borrow': {
      const combine =
        verb === 'add' || verb === 'add-carry' ? t.addWithCarry : t.subtractWithBorrow;
      const [low, carry] = combine(
        a[0],
        b[0],
        verb === 'add' || verb === 'subtract' ? undefined : scc,
      );
      if (width === 64) return { words: [low, combine(a[1], b[1], carry)[0]] };
      return { words: [low], scc: signed ? undefined : carry };
    }
    case 'compare': {
      if (width === 32) return { words: [], scc: t.compare(relation, signed, a[0], b[0]) };
      const isEqual = t.and(t.equal(a[0], b[0]), t.equal(a[1], b[1]));
      return { words: [], scc: relation === 'lg' ? t.xor(isEqual, 1) : isEqual };
    }
    case 'test-bit': {
      const word = width === 64 ? t.select(t.less(t.and(b[0], 63), 32), a[0], a[1]) : a[0];
      return { words: [], scc: t.equal(t.and(t.shiftRight(word, b[0]), 1), operation.bit ?? 0) };
    }
    case 'set-bit': {
      const place = t.shiftLeft(1, b[0]);
      const word = operation.bit === 1 ? t.or(a[0], place) : t.and(a[0], t.not(place));
      return width === 32 ? { words: [word] } : undefined;
    }
    case 'bitwise': {
      const second = operation.exec === undefined ? b : exec;
      const words = inWords((at) => BITWISE[table](a[at], second[at]));
      if (operation.exec === undefined) return { words, scc: t.isNonZero(words) };
      const saved = operation.exec === 'saveexec' ? inWords((at) => exec[at]) : words;
      return { words: saved, exec: words, scc: t.isNonZero(words) };
    }
    default:
      return undefined;
  }
}

/** 1 if the branch is taken. Undefined for a branch on anything but scc, vcc and exec. */
export function branchConditionOf({ name }: OpcodeInfo, waveSize: number): ValueTerm | undefined {
  const match = /^s_cbranch_(scc|vcc|exec)(0|1|z|nz)$/.exec(name);
  if (match === null) return undefined;
  const first = match[1] === 'vcc' ? VCC_LO : EXEC_LO;
  const mask = [first, first + 1].slice(0, waveSize / 32).map(t.registerTerm);
  const isSet = match[1] === 'scc' ? scc : t.isNonZero(mask);
  return match[2] === '1' || match[2] === 'nz' ? isSet : t.xor(isSet, 1);
}

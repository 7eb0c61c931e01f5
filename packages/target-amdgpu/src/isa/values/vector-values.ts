/** What the integer vector opcodes compute, as terms. */
import type { ValueTerm } from '@gpuc/ir';
import type { Chip } from '../chips.js';
import type { OpcodeInfo } from '../opcodes/index.js';
import type { Relation } from '../scalar-operations.js';
import * as t from './terms.js';

export interface VectorResult {
  /** The low word of its vector destination, or all of a scalar one. */
  readonly word?: ValueTerm;
  /** Each lane's bit of the mask that it writes. */
  readonly bit?: ValueTerm;
}

export interface VectorMeaning {
  /** How many inputs it has, besides a mask. */
  readonly arity: number;
  /** Only the low 16 bits of its `word` count. */
  readonly isHalf?: boolean;
  /** `bit` is the lane's bit of the mask that it reads, if it reads one. */
  result(inputs: readonly ValueTerm[], bit: ValueTerm): VectorResult;
}

type Compute = (...inputs: ValueTerm[]) => ValueTerm;

const u24 = (word: ValueTerm): ValueTerm => t.and(word, 0xffffff);
const i24 = (word: ValueTerm): ValueTerm => t.signExtend(word, 24);
const lanesBelow = (mask: ValueTerm, own: ValueTerm, others: ValueTerm): ValueTerm =>
  t.and(mask, t.select(t.less(t.LANE, 32), own, others));

/** Each function's parameters are the opcode's inputs. The names lack `v_` and `dual_`. */
const WORDS: readonly (readonly [string, Compute])[] = [
  [
    'mov_b32 accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32 accvgpr_read accvgpr_write',
    (a) => a,
  ],
  ['not_b32', t.not],
  ['and_b32', t.and],
  ['or_b32', t.or],
  ['xor_b32', t.xor],
  ['add_nc_u32 add_nc_i32', t.add],
  ['sub_nc_u32 sub_nc_i32', t.subtract],
  ['subrev_nc_u32', (a, b) => t.subtract(b, a)],
  ['lshl_b32', t.shiftLeft],
  ['lshr_b32', t.shiftRight],
  ['lshlrev_b32', (a, b) => t.shiftLeft(b, a)],
  ['lshrrev_b32', (a, b) => t.shiftRight(b, a)],
  ['ashrrev_i32', (a, b) => t.shiftRightSigned(b, a)],
  ['mul_lo_u32 mul_lo_i32', t.multiply],
  ['mul_hi_u32', t.multiplyHigh],
  ['mul_u32_u24', (a, b) => t.multiply(u24(a), u24(b))],
  ['mul_i32_i24', (a, b) => t.multiply(i24(a), i24(b))],
  ['mul_hi_u32_u24', (a, b) => t.multiplyHigh(u24(a), u24(b))],
  ['mad_u32_u24', (a, b, c) => t.add(t.multiply(u24(a), u24(b)), c)],
  ['mad_i32_i24', (a, b, c) => t.add(t.multiply(i24(a), i24(b)), c)],
  ['mad_u32 mad_u64_u32 mad_co_u64_u32 mad_nc_u64_u32', (a, b, c) => t.add(t.multiply(a, b), c)],
  ['min_u32', (a, b) => t.select(t.less(a, b), a, b)],
  ['max_u32', (a, b) => t.select(t.less(a, b), b, a)],
  ['min_i32', (a, b) => t.select(t.lessSigned(a, b), a, b)],
  ['max_i32', (a, b) => t.select(t.lessSigned(a, b), b, a)],
  ['add3_u32', (a, b, c) => t.add(t.add(a, b), c)],
  ['or3_b32', (a, b, c) => t.or(t.or(a, b), c)],
  ['xor3_b32', (a, b, c) => t.xor(t.xor(a, b), c)],
  ['and_or_b32', (a, b, c) => t.or(t.and(a, b), c)],
  ['xad_u32', (a, b, c) => t.add(t.xor(a, b), c)],
  ['lshl_add_u32', (a, b, c) => t.add(t.shiftLeft(a, b), c)],
  ['add_lshl_u32', (a, b, c) => t.shiftLeft(t.add(a, b), c)],
  ['lshl_or_b32', (a, b, c) => t.or(t.shiftLeft(a, b), c)],
  ['bfe_u32', (a, b, c) => t.and(t.shiftRight(a, b), t.lowMask(c))],
  ['bfi_b32', (a, b, c) => t.or(t.and(a, b), t.and(t.not(a), c))],
  ['bfm_b32', (a, b) => t.shiftLeft(t.lowMask(a), b)],
  ['bcnt_u32_b32', t.countOnes],
  ['mbcnt_lo_u32_b32', (a, b) => t.countOnes(lanesBelow(a, t.lowMask(t.LANE), -1), b)],
  ['mbcnt_hi_u32_b32', (a, b) => t.countOnes(lanesBelow(a, 0, t.lowMask(t.LANE)), b)],
  ['readfirstlane_b32', (value) => ({ kind: 'read-lane', value, lane: undefined })],
  ['readlane_b32', (value, lane) => ({ kind: 'read-lane', value, lane })],
];

const HALVES: readonly (readonly [string, Compute])[] = [
  ['add_u16 add_nc_u16', t.add],
  ['sub_u16 sub_nc_u16', t.subtract],
  ['subrev_u16', (a, b) => t.subtract(b, a)],
  ['mul_lo_u16', t.multiply],
  ['lshlrev_b16', (a, b) => t.shiftLeft(b, t.and(a, 15))],
  ['lshrrev_b16', (a, b) => t.shiftRight(t.and(b, 0xffff), t.and(a, 15))],
];

/** The lanes in a row. */
const ROW_SWAPS = new Map([
  ['v_permlane16_swap_b32', 16],
  ['v_permlane32_swap_b32', 32],
]);

type Carry = (a: ValueTerm, b: ValueTerm, bit: ValueTerm) => [ValueTerm, ValueTerm];

/** Before gfx9 the plain names have a carry out too. */
const CARRIES: readonly (readonly [string, Carry])[] = [
  ['add_u32 add_i32 add_co_u32', (a, b) => t.addWithCarry(a, b)],
  ['sub_u32 sub_i32 sub_co_u32', (a, b) => t.subtractWithBorrow(a, b)],
  ['subrev_u32 subrev_i32 subrev_co_u32', (a, b) => t.subtractWithBorrow(b, a)],
  ['addc_u32 addc_co_u32 add_co_ci_u32', t.addWithCarry],
  ['subb_u32 subb_co_u32 sub_co_ci_u32', t.subtractWithBorrow],
];

function meaningsOf<Row>(
  rows: readonly (readonly [string, Row])[],
  meaning: (row: Row) => VectorMeaning,
): [string, VectorMeaning][] {
  return rows.flatMap(([names, row]) =>
    names.split(' ').map((name): [string, VectorMeaning] => [name, meaning(row)]),
  );
}

const MEANINGS = new Map<string, VectorMeaning>([
  ...meaningsOf(WORDS, (compute) => ({
    arity: compute.length,
    result: (inputs) => ({ word: compute(...inputs) }),
  })),
  ...meaningsOf(HALVES, (compute) => ({
    arity: 2,
    isHalf: true,
    result: (inputs) => ({ word: compute(...inputs) }),
  })),
  ...meaningsOf(CARRIES, (carry) => ({
    arity: 2,
    result([a, b], carried) {
      const [word, bit] = carry(a, b, carried);
      return { word, bit };
    },
  })),
  ['cndmask_b32', { arity: 2, result: ([a, b], bit) => ({ word: t.select(bit, b, a) }) }],
]);

const byFullName = new Map<string, VectorMeaning | undefined>();

/** Undefined for an opcode whose result is not followed. */
export function vectorMeaningOf({ name }: OpcodeInfo): VectorMeaning | undefined {
  if (!byFullName.has(name)) byFullName.set(name, meaningNamed(name));
  return byFullName.get(name);
}

function meaningNamed(name: string): VectorMeaning | undefined {
  const comparison = /^v_cmpx?_(eq|ne|lg|lt|le|gt|ge)_([iu])32$/.exec(name);
  if (comparison === null) return MEANINGS.get(name.replace(/^v_(dual_)?/, ''));
  const relation = (comparison[1] === 'ne' ? 'lg' : comparison[1]) as Relation;
  return {
    arity: 2,
    result: ([a, b]) => ({ bit: t.compare(relation, comparison[2] === 'i', a, b) }),
  };
}

/**
 * What `v_permlane16_swap` and `v_permlane32_swap` leave in their two registers if all lanes run:
 * the odd rows of the first have changed places with the even rows of the second.
 */
export function rowSwapOf({
  name,
}: OpcodeInfo): ((first: ValueTerm, second: ValueTerm) => [ValueTerm, ValueTerm]) | undefined {
  const row = ROW_SWAPS.get(name);
  if (row === undefined) return undefined;
  const isEven = t.equal(t.and(t.LANE, row), 0);
  const across = (value: ValueTerm): ValueTerm => ({
    kind: 'read-lane',
    value,
    lane: t.xor(t.LANE, row),
  });
  return (first, second) => [
    t.select(isEven, first, across(second)),
    t.select(isEven, across(first), second),
  ];
}

/** The whole register after a 16-bit result. Its upper half is cleared before gfx10, and kept since. */
export function widenHalf(half: ValueTerm, { generation }: Chip): ValueTerm {
  const low = t.and(half, 0xffff);
  return generation < 10 ? low : t.or(t.shiftLeft(t.UNKNOWN, 16), low);
}

/** `v_cndmask_b32`, whose inputs may have the sign modifiers of floating point. */
export function isSelect({ name }: OpcodeInfo): boolean {
  return name.endsWith('_cndmask_b32');
}

/** The part of an input that an SDWA selector such as `WORD_1` picks; undefined if it is not one. */
export function selectedPart(word: ValueTerm, selector: string): ValueTerm | undefined {
  const match = /^(?:DWORD|(BYTE|WORD)_([0-3]))$/.exec(selector);
  if (match === null || selector === 'DWORD') return match ? word : undefined;
  const bits = match[1] === 'BYTE' ? 8 : 16;
  return t.and(t.shiftRight(word, bits * Number(match[2])), t.lowMask(bits));
}

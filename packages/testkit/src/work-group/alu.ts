/** The integer opcodes that the work-group interpreter knows. Words are unsigned. */
type Compute = (a: number, b: number, c: number) => number;

const low16 = (word: number): number => word % 2 ** 16;
const low24 = (word: number): number => word % 2 ** 24;

export const VECTOR: Readonly<Partial<Record<string, Compute>>> = {
  v_mov_b32: (a) => a,
  v_add_u32: (a, b) => a + b,
  v_sub_u32: (a, b) => a - b,
  v_subrev_u32: (a, b) => b - a,
  v_and_b32: (a, b) => a & b,
  v_or_b32: (a, b) => a | b,
  v_xor_b32: (a, b) => a ^ b,
  v_lshlrev_b32: (a, b) => b << a,
  v_lshrrev_b32: (a, b) => b >>> a,
  v_ashrrev_i32: (a, b) => b >> a,
  v_min_u32: (a, b) => Math.min(a, b),
  v_mul_lo_u32: (a, b) => Math.imul(a, b),
  v_mul_u32_u24: (a, b) => low24(a) * low24(b),
  v_mad_u32_u24: (a, b, c) => low24(a) * low24(b) + c,
  v_add3_u32: (a, b, c) => a + b + c,
  v_lshl_add_u32: (a, b, c) => (a << b) + c,
  v_add_lshl_u32: (a, b, c) => (a + b) << c,
  v_lshl_or_b32: (a, b, c) => (a << b) | c,
  v_and_or_b32: (a, b, c) => (a & b) | c,
  v_mul_lo_u16: (a, b) => (low16(a) * low16(b)) % 2 ** 16,
  v_sub_u16: (a, b) => low16(2 ** 16 + low16(a) - low16(b)),
  v_lshrrev_b16: (a, b) => low16(b) >> (a % 16),
  v_ffbh_u32: (a) => (a === 0 ? -1 : Math.clz32(a)),
  v_bfe_u32: (a, b, c) => (a >>> b) % 2 ** (c % 32),
};

/** These set scc if their result is not 0. */
export const SCALAR_LOGIC: Readonly<Partial<Record<string, Compute>>> = {
  s_and: (a, b) => a & b,
  s_or: (a, b) => a | b,
  s_xor: (a, b) => a ^ b,
  s_andn2: (a, b) => a & ~b,
  s_lshl: (a, b) => a << b,
  s_lshr: (a, b) => a >>> b,
};

/** From a name that ends as `lt_u32` does. */
export function comparison(name: string): (a: number, b: number) => boolean {
  const [relation, type] = name.split('_').slice(-2);
  const [ifLess, ifEqual, ifMore] = [
    ['ne', 'lg', 'lt', 'le'],
    ['eq', 'le', 'ge'],
    ['ne', 'lg', 'gt', 'ge'],
  ].map((relations) => relations.includes(relation));
  return (a, b) => {
    const difference = type === 'i32' ? (a | 0) - (b | 0) : a - b;
    return difference < 0 ? ifLess : difference > 0 ? ifMore : ifEqual;
  };
}

export function scramble(word: number, salt: number): number {
  const mixed = Math.imul(word ^ Math.imul(salt + 1, 0x2c1b3c6d), 0x297a2d39);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

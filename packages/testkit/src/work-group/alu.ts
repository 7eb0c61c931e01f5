/** The integer opcodes that the work-group interpreter knows. Words are unsigned. */
type Compute = (a: number, b: number, c: number) => number;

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
export function compares(name: string, a: number, b: number): boolean {
  const [relation, type] = name.split('_').slice(-2);
  const difference = type === 'i32' ? (a | 0) - (b | 0) : a - b;
  if (difference === 0) return ['eq', 'le', 'ge'].includes(relation);
  return ['ne', 'lg', ...(difference < 0 ? ['lt', 'le'] : ['gt', 'ge'])].includes(relation);
}

export function scramble(word: number, salt: number): number {
  const mixed = Math.imul(word ^ Math.imul(salt + 1, 0x2c1b3c6d), 0x297a2d39);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

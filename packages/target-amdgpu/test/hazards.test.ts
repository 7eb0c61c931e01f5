import { describe, expect, it } from 'vitest';
import { endOf } from '../src/asm/edit/hazards.js';
import { findChip } from '../src/isa/chips.js';
import { distanceNeeded, HAZARD_RULES } from '../src/isa/hazards/margins.js';
import { instructionsOf, lines, read } from './asm/support.js';

function distanceKept(first, second, cpu) {
  const [a, b] = instructionsOf(read(lines(first, second), cpu)).map(endOf);
  return distanceNeeded(a, b, 'erase', findChip(cpu));
}

const MFMA = 'v_mfma_f32_4x4x1_16b_f32 v[0:3], v4, v5, v[8:11]';
const STORE = 'global_store_dwordx4 v[0:1], v[4:7], off';

const PAIRS = [
  ['matrix result', MFMA, 'v_mov_b32 v20, v1', 20],
  ['matrix input overwritten', MFMA, 'ds_read_b32 v9, v20', 20],
  [
    'double FMA after a double matrix instruction',
    'v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], v[6:7]',
    'v_fmac_f64 v[10:11], v[12:13], v[14:15]',
    2,
  ],
  ['hardware register written', 's_setreg_b32 hwreg(1), s0', 's_getreg_b32 s1, hwreg(1)', 3],
  ['denormal mode written', 'global_atomic_fmax v[0:1], v2, off', 's_denorm_mode 0', 3, 'gfx1030'],
  [
    'scalar result of the vector unit',
    'v_readfirstlane_b32 s0, v9',
    'global_load_dword v1, v0, s[0:1]',
    5,
  ],
  ['scalar result of the vector unit', 'v_readfirstlane_b32 exec_lo, v9', MFMA, 5],
  ['scalar result of the vector unit', 'v_cmp_eq_u32 v0, v1', 'v_mov_b32 v2, vcc_lo', 5],
  ['vccz or execz as data', 'v_cmp_eq_u32 vcc, v0, v1', 's_mov_b32 s0, src_vccz', 5],
  ['vector result', 'v_exp_f32 v0, v1', 'v_mov_b32 v2, v0', 4],
  ['store data overwritten', STORE, 'v_mov_b32 v5, 0', 2],
  ['vector memory clause', STORE, 'global_load_dword v9, v[10:11], off', 1],
  ['scalar memory clause', 's_load_dword s4, s[0:1], 0', 's_load_dword s0, s[2:3], 0', 1],
  ['m0 written', 's_mov_b32 m0, 0', 's_sendmsg 1', 1],
  ['scalar address', 's_mov_b32 s0, 0', 's_buffer_load_dword s4, s[0:3], 0', 4, 'gfx600'],
  ['unknown first instruction', 's_frobnicate s0', 's_mov_b32 s1, 0', 20],
  ['unknown second instruction', 's_mov_b32 s1, 0', 's_frobnicate s0', 20],
  ['matrix input shared', MFMA, 'v_mov_b32 v20, v4', 20],
  ['two matrix instructions', MFMA, 'v_mfma_f32_4x4x1_16b_f32 a[0:3], v6, v7, a[0:3]', 4],
  ['store operand shared', STORE, 'v_mov_b32 v9, v5', 2],
  ['anything after v_cmpx', 'v_cmpx_eq_u32 vcc, v0, v1', 'v_mov_b32 v2, 0', 5],
  [
    'any mask, then work across lanes',
    'v_cmp_eq_u32 s[0:1], v0, v1',
    'v_mov_b32 v2, v3 row_shr:1',
    5,
  ],
];

describe('the distances that erasing keeps', () => {
  it.each(PAIRS)('%s: %s / %s', (...[, first, second, distance, cpu = 'gfx942']) => {
    expect(distanceKept(first, second, cpu)).toBe(distance);
  });

  it('has a pair for every row', () => {
    const rows = HAZARD_RULES.filter(({ marginOf }) => marginOf !== 'bypass');
    expect(PAIRS.map(([name]) => name)).toEqual(
      expect.arrayContaining(rows.map(({ name }) => name)),
    );
  });

  it.each([
    [MFMA, 'v_mov_b32 v20, v21'],
    ['v_mov_b32 v0, 0', 'v_mov_b32 v1, v2'],
    ['v_readfirstlane_b32 s0, v9', 's_mov_b32 s1, s0'],
    ['s_mov_b32 s0, 0', 's_buffer_load_dword s4, s[0:3], 0'],
  ])('keeps none between %s and %s', (first, second) => {
    expect(distanceKept(first, second, 'gfx942')).toBe(0);
  });
});

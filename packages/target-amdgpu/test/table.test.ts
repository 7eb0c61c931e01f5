import { describe, expect, it } from 'vitest';
import { chips, findChip } from '../src/isa/chips.js';
import { instructionTable } from '../src/isa/table/index.js';

const tableOf = (chip) => instructionTable(findChip(chip));
const formsOf = (chip, spelling) => tableOf(chip).forms(spelling);
const outline = ({ operands }) =>
  operands.map((o) => o.fixed ?? `${o.role}:${o.access}:${o.registers?.width ?? '-'}`).join(' ');

describe('the instruction table', () => {
  it('covers every chip from gfx8 on', () => {
    const without = chips.filter((chip) => instructionTable(chip) === undefined);
    expect(without).toEqual(chips.filter(({ generation }) => generation < 8));
  });

  it('is shared by chips with the same instructions, also those that LLVM has dropped', () => {
    expect(tableOf('gfx1101')).toBe(tableOf('gfx1100'));
    expect(tableOf('gfx940')).toBe(tableOf('gfx942'));
    expect(formsOf('gfx942', 'v_mfma_f32_16x16x32_f16')).toEqual([]);
    expect(formsOf('gfx950', 'v_mfma_f32_16x16x32_f16')).not.toEqual([]);
  });

  it('gives operands in the order in which they are written', () => {
    expect(formsOf('gfx900', 'global_atomic_add_x2').map(outline).sort()).toEqual([
      'vaddr:read:1 vdata:read:2 saddr:read:2',
      'vaddr:read:2 vdata:read:2 off',
      'vdst:write:2 vaddr:read:1 vdata:read:2 saddr:read:2',
      'vdst:write:2 vaddr:read:2 vdata:read:2 off',
    ]);
    expect(formsOf('gfx900', 'v_addc_co_u32_e32').map(outline)).toEqual([
      'vdst:write:1 vcc src0:read:1 src1:read:1 vcc',
    ]);
  });

  it('has a lane mask for each wave size', () => {
    const masks = formsOf('gfx1030', 'v_cmp_eq_u32_e64').map(({ waveSize, operands: [mask] }) => [
      waveSize,
      mask.isLaneMask && mask.registers.width,
    ]);
    expect(Object.fromEntries(masks)).toEqual({ 32: 1, 64: 2 });
  });

  it('aligns vector tuples where the chip does', () => {
    const alignment = (chip) => formsOf(chip, 'ds_read_b64')[0].operands[0].registers.alignment;
    expect(alignment('gfx900')).toEqual({ v: 1 });
    expect(alignment('gfx90a')).toEqual({ v: 2, a: 2 });
  });

  it.each([
    ['gfx1100', 'global_load_dword', 'global_load_b32'],
    ['gfx1200', 'ds_subrev_u32', 'ds_rsub_u32'],
    ['gfx942', 'v_mfma_f32_32x32x8f16', 'v_mfma_f32_32x32x8_f16'],
    ['gfx908', 'v_accvgpr_read', 'v_accvgpr_read_b32'],
  ])('on %s reads %s as %s', (chip, alias, mnemonic) => {
    expect(formsOf(chip, alias)[0].mnemonic).toBe(mnemonic);
  });

  it.each([
    ['gfx90a', 'v_mfma_f32_32x32x8f16', 16],
    ['gfx942', 'v_mfma_f32_32x32x8_f16', 8],
    ['gfx950', 'v_mfma_f64_16x16x4_f64', 16],
  ])('on %s gives %s %i passes', (chip, mnemonic, passes) => {
    expect(formsOf(chip, mnemonic)[0].passes).toBe(passes);
  });

  // The generator names the bits of LLVM's flags itself, so each needs an example.
  it.each([
    ['gfx942', 's_add_u32', 'sop2 salu'],
    ['gfx942', 'v_exp_f32_e32', 'vop1 valu transcendental'],
    ['gfx942', 'v_dot2_f32_f16', 'vop3p valu dot'],
    ['gfx942', 'v_mfma_f32_32x32x8_f16', 'vop3 valu mai xdl'],
    ['gfx942', 'v_mfma_f64_16x16x4_f64', 'vop3 valu mai dgemm'],
    ['gfx942', 'global_atomic_add', 'flat global atomic loads stores'],
    ['gfx942', 'scratch_store_dword', 'flat scratch stores'],
    ['gfx1200', 'v_wmma_f32_16x16x16_f16', 'vop3p valu wmma'],
    ['gfx1200', 'v_swmmac_f32_16x16x32_f16', 'vop3p valu wmma'],
    ['gfx1200', 'image_gather4', 'image gather4 loads'],
  ])('on %s classes %s as %s', (chip, mnemonic, expected) => {
    const [{ encoding, classes }] = formsOf(chip, mnemonic);
    expect([encoding, ...classes].join(' ')).toBe(expected);
  });

  it('is corrected by the overlay', () => {
    expect(formsOf('gfx942', 'global_load_short_d16_hi')[0].operands[0].access).toBe('both');
    expect(formsOf('gfx942', 'ds_read2_b32')[0].implicitReads).toEqual(['exec']);
    expect(formsOf('gfx803', 'ds_read2_b32')[0].implicitReads).toEqual(['m0', 'exec']);
  });
});

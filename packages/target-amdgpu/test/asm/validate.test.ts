import { describe, expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { findChip } from '../../src/isa/chips.js';
import { compareWithLlvm } from './mutations.js';
import { find, lines, read } from './support.js';

const validated = (cpu, code, features = undefined) =>
  read(lines(...code, 's_endpgm'), cpu, { target: { cpu, features }, validate: true });
const messagesOf = (cpu, ...code) =>
  validated(cpu, code)
    .validate()
    .map(({ message }) => message);
const linesOf = (faults) =>
  faults.flatMap(({ location, repeats = [] }) => [location, ...repeats].map(({ line }) => line));

describe('what the assembler refuses', () => {
  it.each([
    ['gfx90a', 'v_sum_pair 1', "'v_sum_pair' is neither an instruction of gfx90a nor a macro"],
    ['gfx900', 'v_add_nc_u32 v0, v1, v2', 'neither an instruction of gfx900'],
    ['gfx90a', 'global_load_dwordx4 v4, v[2:3], off', "is 'v4'; expected 4 VGPRs or 4 AGPRs"],
    ['gfx90a', 'global_load_dwordx2 v[5:6], v[2:3], off', 'starts at a multiple of 2'],
    ['gfx942', 'ds_max_rtn_i64 a[30:31], v12, a[13:14]', 'starts at a multiple of 2'],
    ['gfx900', 's_load_dword s0, s[2:3], 1.0', 'an integer'],
    ['gfx90a', 'global_atomic_add v1, v[2:3], v5, off', "needs 'glc'"],
    ['gfx1201', 'global_atomic_add_u32 v1, v[2:3], v5, off', "needs 'th:TH_ATOMIC_RETURN'"],
    ['gfx90a', 's_waitcnt vmcnt(0) lgkcnt(0)', 'expected vmcnt, expcnt or lgkmcnt'],
    ['gfx900', 's_waitcnt lgkmcnt(16)', 'expected 0 to 15'],
    ['gfx900', 'ds_read_b32 v0, v1 ofset:4', "takes no 'ofset'; did you mean 'offset'?"],
    ['gfx90a', 'v_mov_b32 v300, 0', "no register 'v300': they run from v0 to v255"],
    ['gfx908', 'buffer_load_dword v3, v4, s[0:3], 0 offen lds', "takes no 'lds'"],
    ['gfx900', 's_mov_b32 s102, 0', 'from s0 to s101'],
    ['gfx1100', 's_mov_b32 s[100+20], m0', "no register 's120'"],
    ['gfx900', 's_mov_b32 null, 0', "gfx900 has no register 'null'"],
    ['gfx900', 's_mov_b32 s0, v1', "is 'v1'; expected 1 SGPR or a constant"],
    ['gfx900', 'v_add_f32 v0, s1, s2', "reads 's1' and 's2'; expected at most 1"],
    ['gfx1100', 'v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v4', 'one even and one odd'],
    ['gfx9-4-generic', 'v_pk_fmac_f16_sdwa v14, 0x1234, v6', 'an inline constant'],
    ['gfx801', 'v_cmpx_lt_u32_sdwa v12, v12', 'has 2 operands; expected 3'],
    ['gfx900', 'v_cndmask_b32_sdwa v1, v2, v3', 'has 3 operands; expected 4'],
    ['gfx1151', 'v_mov_b16 v1, v0', 'half of a VGPR'],
    ['gfx1250', 'v_trunc_f32 v11, v[0:1] row_shl:1', 'expected 1 VGPR'],
    ['gfx1201', 'image_load v0, v[4:5], s[0:7] dmask:1 dim:2D', 'a list of VGPRs in brackets'],
    ['gfx1030', 'global_load_dword v0, v[2:3], off offset:2048', 'expected -2048 to 2047'],
    ['gfx942', 'flat_load_dword v0, v[2:3] offset:-4', 'expected 0 to 4095'],
    ['gfx803', 'flat_load_dword v0, v[2:3] offset:4', 'expected no offset'],
    ['gfx900', 'ds_read2_b32 v[0:1], v4 offset1:256', 'expected 0 to 255'],
    ['gfx700', 'v_sum_pair 1', 'neither an instruction of gfx700'],
    ['gfx600', 's_load_dwordx2 s[1:2], s[4:5], 0', 'must start at a multiple of 2'],
    ['gfx700', 'buffer_load_dwordx4 v4, v[0:1], s[0:3], 0 addr64', 'expected 4 registers'],
    ['gfx700', 'buffer_load_dword v4, off, s[0:3], 0 gcl', "takes no 'gcl'"],
  ])('on %s: %s', (cpu, text, message) => {
    expect(messagesOf(cpu, text)).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    ['gfx900', 'global_load_dword v0, v[2:3], s[4:5]'],
    ['gfx908', 'v_add_co_u32 v0, s0, v1'],
    ['gfx900', 's_waitcnt vmcnt(0) & lgkmcnt_sat(99)'],
    ['gfx942', 'buffer_inv sc1'],
    ['gfx1100', 'image_sample off, v0, s[0:7], s[8:11] dmask:1 dim:1D'],
    ['gfx942', 'v_mfma_f32_4x4x1f32 a[0:3], v4, v8, 0'],
    ['gfx1250', 'global_load_b128 v[254:257], v[2:3], off'],
    ['gfx1030', 'image_load v0, v1, s[0:7] dmask:1 dim:2D a16'],
    ['gfx1100', 'v_cmp_eq_u32 vcc, v0, v1'],
    ['gfx1251', 'v_trunc_f32 v11, v[0:1] dpp8:[0,1,2,3,4,5,6,7]'],
    ['gfx1030', 'v_cndmask_b32_sdwa v1, v2, v3'],
    ['gfx1030', 'v_add_co_ci_u32 v0, v1, v2'],
    ['gfx1100', 'image_load v1, v4, s[0:7], dmask:3, dim:2D, a16, d16'],
    ['gfx90a', 'image_load a16, v4, s[0:7] dmask:1 unorm'],
    ['gfx1201', 'v_subrev_co_ci_u32_dpp v0, v1, v2 quad_perm:[0,1,2,3]'],
    ['gfx900', 'buffer_atomic_add v0, off, s[0:3], 0 noglc slc'],
    ['gfx900', 's_atomic_add s5, s[0:1], 0 noglc'],
    ['gfx942', 'global_atomic_add v[0:1], v2, off nosc0'],
    ['gfx1201', 's_buffer_load_b512 null, s[4:7], 0'],
    ['gfx600', 'v_rcp_clamp_f32 v0, v1'],
    ['gfx900', '.long 0x7e000301'],
  ])('does not include, on %s: %s', (cpu, text) => {
    expect(messagesOf(cpu, text)).toEqual([]);
  });

  it('tells apart lines that differ only in an offset', () => {
    const offsets = ['4095', '4096', '-4096', '-0x1001', '0xfff', '0x10000'];
    const code = offsets.map((offset) => `global_load_dword v0, v[2:3], off offset:${offset}`);
    expect(linesOf(validated('gfx942', code).validate())).toEqual([2, 4, 6]);
  });

  it('holds lane masks to a wave size that is stated', () => {
    const module = validated('gfx1100', ['v_cmp_eq_u32 vcc, v0, v1'], '+wavefrontsize32');
    expect(module.validate()).toMatchObject([{ rule: 'invalid-operand', incomplete: true }]);
  });

  it('reports equal faults once, and tells apart lines that differ only in a number or a symbol', () => {
    const code = ['v_add_f32 v0, s1, s1', 'v_add_f32 v0, s1, s2', 'v_add_f32 v0, s1, s2'];
    const symbols = ['x = 2', 'v_mov_b64 v[x:x+1], 0', 'x = 3', 'v_mov_b64 v[x:x+1], 0'];
    const numbers = ['v_fma_f32 v0, v1, v2, 64', 'v_fma_f32 v0, v1, v2, 65'];
    const faults = validated('gfx942', [...code, ...symbols, ...numbers]).validate();
    expect(faults).toHaveLength(3);
    expect(linesOf(faults)).toEqual([2, 3, 7, 9]);
  });

  it("in a compiler's long output, passes over only the arithmetic that looks like its own", () => {
    const module = validated('gfx942', [
      'k: ; -- Begin function k',
      '\tv_mov_b32_e32 v300, 0',
      '\tv_mov_b32 v300, 0',
      '  v_mov_b32_e32 v300, 0',
      '\tv_sum_pair 1',
      '\tglobal_load_dwordx4 v4, v[2:3], off',
      ...Array(2000).fill('\ts_nop 0'),
    ]);
    expect(linesOf(module.validate())).toEqual([3, 4, 5, 6]);
    expect(linesOf(module.validate(true))).toEqual([2, 3, 4, 5, 6]);
  });

  it('blames an edit for the faults that it brings in, and for no other', () => {
    const module = validated('gfx942', ['v_newer v0, v1', 'v_mov_b32 v2, v3']);
    const [func] = module.functions;
    func.replace(find(module, 'v_newer'), 'v_newer v0, v2');
    expect(module.verify()).toEqual([]);
    func.replace(find(module, 'v_mov'), 'v_mov_b32 v[2:3], v3');
    func.insertBefore(find(module, 's_endpgm'), 's_wait_loadcnt 0');
    expect(module.verify().map(({ rule }) => rule)).toEqual([
      'invalid-operand',
      'unknown-mnemonic',
    ]);
  });
});

describeWithLlvm('mutations of valid instructions', () => {
  it.each(['gfx803', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1250'])(
    'are judged as by llvm-mc on %s',
    (name) => {
      const result = compareWithLlvm('llvm-mc-22', findChip(name), 1, 100);
      expect(result).toMatchObject({ mutations: 100, missed: [], falseAlarms: [] });
      expect(result.rejected).toBeGreaterThan(40);
    },
  );
});

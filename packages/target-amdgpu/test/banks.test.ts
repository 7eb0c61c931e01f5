import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeWith, runTool } from '../../../test/support/llvm.js';
import { describeAll } from './described.js';

const FORMS = `
v_fma_f32 v1, v2, v3, v4
v_fmac_f32 v1, v2, v3
v_fmac_f32_e64 v1, v2, v3
v_fmamk_f32 v1, v2, 1.5, v3
v_fmaak_f32 v1, v2, v3, 1.5
v_add_co_u32 v1, s0, v2, v3
v_add_co_ci_u32 v1, vcc_lo, v2, v3, vcc_lo
v_cmp_eq_u32 vcc_lo, v2, v3
v_cmpx_eq_u32 v2, v3
v_cndmask_b32 v1, v2, v3
v_swap_b32 v1, v2
v_permlane16_swap_b32 v1, v2
v_readlane_b32 s0, v2, s1
v_readfirstlane_b32 s0, v2
v_writelane_b32 v1, s0, s1
v_div_scale_f32 v1, vcc_lo, v2, v3, v4
v_mad_co_u64_u32 v[0:1], s0, v2, v3, v[4:5]
v_dual_fmamk_f32 v1, v2, 1.5, v3 :: v_dual_fmac_f32 v4, v5, v6
v_dual_fma_f32 v1, v2, v3, v7 :: v_dual_add_f32 v4, v5, v6
v_dual_cndmask_b32 v1, v2, v3 :: v_dual_mov_b32 v4, v5
v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[24:31]
v_swmmac_f32_16x16x64_f16 v[0:7], v[8:15], v[16:31], v40
v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v50, v51
v_wmma_ld_scale_paired_b32 v1, v2
v_mov_b32_dpp v1, v2 row_shl:1
ds_load_b32 v1, v2
ds_store_b32 v1, v2
ds_store_2addr_b32 v1, v2, v3
ds_cmpstore_rtn_b32 v1, v2, v3, v4
ds_store_addtid_b32 v1
ds_load_addtid_b32 v1
ds_swizzle_b32 v1, v2
ds_bpermute_b32 v1, v2, v3
ds_atomic_async_barrier_arrive_b64 v1
global_load_b32 v1, v[2:3], off
global_store_b32 v1, v2, s[0:1]
global_atomic_add_u32 v1, v2, v3, s[0:1] th:TH_ATOMIC_RETURN
global_atomic_add_u32 v2, v3, s[0:1]
global_store_addtid_b32 v1, s[0:1]
global_load_addtid_b32 v1, s[0:1]
global_load_async_to_lds_b32 v1, v2, s[0:1]
global_store_async_from_lds_b32 v1, v2, s[0:1]
cluster_load_async_to_lds_b32 v1, v2, s[0:1]
global_prefetch_b8 v1, s[0:1]
scratch_store_b32 off, v2, s0
scratch_load_b32 v1, v2, off
flat_store_b32 v[0:1], v2
buffer_load_b32 v1, v2, s[0:3], s4 offen
buffer_store_b32 v1, v2, s[0:3], s4 offen
buffer_atomic_add_u32 v1, v2, s[0:3], s4 offen
`
  .trim()
  .split('\n');

describeWith(['llvm-mc-22', 'llvm-objdump-22'], 'register banks', () => {
  // LLVM's disassembler writes each high register in a comment: `v2 /*v258*/`.
  it.each([0x39, 0xe4, 0x4e])('are those of LLVM under s_set_vgpr_msb %i', async (banks) => {
    const text = ['k:', `s_set_vgpr_msb ${banks}`, ...FORMS].join('\n');
    const folder = mkdtempSync(join(tmpdir(), 'gpuc-banks-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const object = join(folder, 'k.o');
    const flags = ['-triple=amdgcn-amd-amdhsa', '-mcpu=gfx1250', '-filetype=obj', '-o', object];
    runTool('llvm-mc-22', flags, text);
    const listing = runTool('llvm-objdump-22', ['-d', object]).stdout;
    const vectors = (line) => [...new Set(line.match(/\bv(\d+|\[\d+:\d+\])/g))].sort();
    const theirs = listing
      .split('\n')
      .filter((line) => /^\t(?!s_)\w/.test(line))
      .map((line) => vectors(line.replace(/\S+ \/\*(v[\d[:\]]+)\*\/?/g, '$1')));
    const ours = (await describeAll('k.s', text, { cpu: 'gfx1250' })).slice(1);
    expect(ours.map(({ reads, writes }) => vectors(`${reads} ${writes}`))).toEqual(theirs);
  });
});

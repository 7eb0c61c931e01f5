import { expect, it } from 'vitest';
import { expectPatch, run, sides } from './support.js';

const repeat = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');

/** Title, chip, the rule that is broken, and the patch that mends it. */
const rules = [
  [
    'counts younger loads and stores as one queue',
    'gfx900',
    'missing-wait',
    `
    global_load_dword v2, v[0:1], off
    global_store_dword v[0:1], v3, off
    + s_waitcnt vmcnt(1)
    v_mov_b32 v4, v2`,
  ],
  [
    'counts stores apart from gfx10',
    'gfx1030',
    'missing-wait',
    `
    global_load_dword v2, v[0:1], off
    global_store_dword v[0:1], v3, off
    + s_waitcnt vmcnt(0)
    v_mov_b32 v4, v2`,
  ],
  [
    'uses the split counters of gfx12, two in one instruction where it can',
    'gfx1201',
    'missing-wait',
    `
    global_load_b32 v2, v[0:1], off
    ds_load_b32 v3, v0
    ds_load_b32 v5, v0
    s_load_b32 s2, s[0:1], 0
    + s_wait_loadcnt_dscnt 0x1
    + s_wait_kmcnt 0x0
    v_fma_f32 v4, v2, v3, s2`,
  ],
  [
    'waits for zero on scalar loads, which finish in any order',
    'gfx942',
    'missing-wait',
    `
    s_load_dword s2, s[0:1], 0
    s_load_dword s3, s[0:1], 4
    + s_waitcnt lgkmcnt(0)
    s_mov_b32 s4, s2`,
  ],
  [
    'counts LDS accesses while a scalar load is pending',
    'gfx942',
    'missing-wait',
    `
    ds_read_b32 v1, v0
    s_load_dword s3, s[0:1], 4
    ds_read_b32 v2, v0
    + s_waitcnt lgkmcnt(1)
    v_mov_b32 v3, v1`,
  ],
  [
    'lets loads of one type overwrite each other through gfx11',
    'gfx1100',
    undefined,
    `
    global_load_b32 v2, v[0:1], off
    global_load_b32 v2, v[0:1], off offset:4
    ds_load_b32 v3, v0
    ds_load_b32 v3, v0 offset:4`,
  ],
  [
    'does not on gfx12',
    'gfx1201',
    'missing-wait',
    `
    global_load_b32 v2, v[0:1], off
    + s_wait_loadcnt 0x0
    global_load_b32 v2, v[0:1], off offset:4`,
  ],
  [
    'orders a sample against a load of the same register',
    'gfx1100',
    'missing-wait',
    `
    global_load_b32 v2, v[0:1], off
    + s_waitcnt vmcnt(0)
    image_sample v2, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D`,
  ],
  [
    'never exempts point samples',
    'gfx1150',
    'missing-wait',
    `
    image_sample v2, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
    + s_waitcnt vmcnt(0)
    image_sample v2, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D`,
  ],
  [
    'clamps a count to what the field holds',
    'gfx900',
    'missing-wait',
    `
    ${repeat(20, (i) => `ds_read_b32 v${i + 1}, v0`)}
    + s_waitcnt lgkmcnt(14)
    v_mov_b32 v0, v1`,
  ],
  [
    'takes a full counter as proof where issue stalls',
    'gfx942',
    undefined,
    `
    ${repeat(16, (i) => `ds_read_b32 v${i + 1}, v0`)}
    v_mov_b32 v0, v1`,
  ],
  [
    'but not one that is almost full',
    'gfx942',
    'missing-wait',
    `
    ${repeat(15, (i) => `ds_read_b32 v${i + 1}, v0`)}
    + s_waitcnt lgkmcnt(14)
    v_mov_b32 v0, v1`,
  ],
  [
    'waits for a flat load on both counters',
    'gfx900',
    'missing-wait',
    `
    flat_load_dword v2, v[0:1]
    + s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32 v3, v2`,
  ],
  [
    'waits for zero beside a flat access through gfx9',
    'gfx900',
    'missing-wait',
    `
    flat_store_dword v[0:1], v5
    global_load_dword v2, v[0:1], off
    global_load_dword v3, v[0:1], off
    + s_waitcnt vmcnt(0)
    v_mov_b32 v4, v2`,
  ],
  [
    'warns of flat loads that are counted as global ones',
    'gfx803',
    'flat-wait',
    `
    flat_load_dword v2, v[0:1]
    flat_load_dword v3, v[0:1]
    - s_waitcnt vmcnt(1)
    + s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32 v4, v2`,
  ],
  [
    "keeps an export's sources",
    'gfx900',
    'missing-wait',
    `
    exp pos0 v0, v1, v2, v3
    exp param0 v4, v5, v6, v7
    exp pos1 v4, v5, v6, v7 done
    + s_waitcnt expcnt(1)
    v_mov_b32 v0, 0`,
  ],
  [
    'keeps exec for an export',
    'gfx900',
    'missing-wait',
    `
    exp mrt0 v0, v1, v2, v3
    + s_waitcnt expcnt(0)
    s_mov_b64 exec, -1`,
  ],
  [
    "keeps a GDS access's data",
    'gfx900',
    'missing-wait',
    `
    ds_write_b32 v0, v1 gds
    + s_waitcnt expcnt(0)
    v_mov_b32 v1, 0`,
  ],
  [
    "keeps a store's data on gfx6, but not its address",
    'gfx600',
    'missing-wait',
    `
    buffer_store_dword v1, v0, s[0:3], 0 offen
    v_mov_b32 v0, 0
    + s_waitcnt expcnt(0)
    v_mov_b32 v1, 0`,
  ],
  [
    'drains after global wave sync, and pads the end',
    'gfx900',
    'gds-order',
    `
    ds_gws_barrier v0 gds
    + s_waitcnt lgkmcnt(0)
    + s_nop 0`,
  ],
  [
    "lowers an interpolation's own wait",
    'gfx1100',
    'missing-wait',
    `
    lds_param_load v1, attr0.x
    lds_param_load v2, attr0.y
    - v_interp_p10_f32 v3, v1, v0, v1 wait_exp:7
    + v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1`,
  ],
  [
    'waits for the SCC of a barrier query',
    'gfx1201',
    'missing-wait',
    `
    s_barrier_signal_isfirst -1
    + s_wait_kmcnt 0x0
    s_cselect_b32 s0, 1, 0`,
  ],
  [
    "keeps an access's address until it is translated",
    'gfx1250',
    'missing-wait',
    `
    global_load_b32 v2, v[0:1], off
    global_load_b32 v3, v[4:5], off
    + s_wait_xcnt 0x1
    v_mov_b32 v0, 0`,
  ],
  [
    'does not know a count that a register adds to',
    'gfx1030',
    'missing-wait',
    `
    global_load_dword v2, v[0:1], off
    s_waitcnt_vmcnt s0, 0
    + s_waitcnt vmcnt(0)
    v_mov_b32 v3, v2`,
  ],
  [
    'reads a wait that is written as a number',
    'gfx900',
    undefined,
    `
    global_load_dword v2, v[0:1], off
    s_waitcnt 0x0f70
    v_mov_b32 v3, v2`,
  ],
  [
    'refreshes vccz after half of vcc is written',
    'gfx900',
    'vccz',
    `
    s_mov_b32 vcc_lo, 0
    + s_mov_b64 vcc, vcc
    s_cbranch_vccz done
    v_nop
    done:`,
  ],
  [
    'refreshes vccz after a scalar load on gfx7',
    'gfx700',
    'vccz',
    `
    s_load_dword s2, s[0:1], 0
    v_cmp_eq_u32 vcc, v0, v1
    + s_waitcnt lgkmcnt(0)
    + s_mov_b64 vcc, vcc
    s_cbranch_vccz done
    v_nop
    done:`,
  ],
  [
    'finishes LDS stores at a barrier, but not loads',
    'gfx942',
    'barrier-lds',
    `
    ds_write_b32 v0, v1
    ds_read_b32 v2, v0
    + s_waitcnt lgkmcnt(1)
    s_barrier`,
  ],
  [
    "drains at a barrier that can't back off",
    'gfx908',
    'barrier-drain',
    `
    global_load_dword v2, v[0:1], off
    + s_waitcnt vmcnt(0)
    s_barrier`,
  ],
  [
    'orders an LDS access after a DMA, but not another DMA',
    'gfx90a',
    'lds-dma',
    `
    global_load_dword v[2:3], off lds
    global_load_dword v[2:3], off lds
    + s_waitcnt vmcnt(0)
    ds_read_b32 v1, v0`,
  ],
  [
    'orders a store after a write-back',
    'gfx942',
    'write-back',
    `
    buffer_wbl2 sc1
    + s_waitcnt vmcnt(0)
    global_store_dword v[0:1], v2, off`,
  ],
  [
    'finishes loads before an invalidation',
    'gfx1030',
    'cache-invalidate',
    `
    global_load_dword v2, v[0:1], off
    + s_waitcnt vmcnt(0)
    buffer_gl0_inv`,
  ],
  [
    'finishes stores before GS_DONE',
    'gfx900',
    'gs-done',
    `
    global_store_dword v[0:1], v2, off
    + s_waitcnt vmcnt(0)
    s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)`,
  ],
  [
    'finishes stores to scratch, and no others, before the VGPRs are given back',
    'gfx1201',
    'vgpr-release',
    `
    buffer_store_b32 v0, off, s[4:7], null
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
    other:
    scratch_store_b32 off, v0, s0
    s_nop 0
    + s_wait_storecnt 0x0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)`,
  ],
  [
    'takes a flat store to reach scratch, unless the kernel has none',
    'gfx1100',
    'vgpr-release',
    `
    bare:
    flat_store_b32 v[0:1], v2
    s_nop 0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
    other:
    flat_store_b32 v[0:1], v2
    s_nop 0
    + s_waitcnt_vscnt null, 0x0
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm
    .rodata
    .amdhsa_kernel bare
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 0
    .end_amdhsa_kernel
    .text`,
  ],
  [
    'flushes scalar stores',
    'gfx900',
    'scalar-store-flush',
    `
    s_store_dword s2, s[0:1], 0
    + s_dcache_wb`,
  ],
  [
    'drains on entry to a callable function and at its return',
    'gfx1030',
    'call-boundary',
    `
    + s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
    global_load_dword v0, v[0:1], off
    global_store_dword v[2:3], v4, off
    + s_waitcnt vmcnt(0)
    s_setpc_b64 s[30:31]`,
  ],
  [
    'leaves the arguments of a call to the callee',
    'gfx900',
    'missing-wait',
    `
    global_load_dword v0, v[0:1], off
    s_load_dwordx2 s[4:5], s[0:1], 0
    + s_waitcnt lgkmcnt(0)
    s_swappc_b64 s[30:31], s[4:5]
    v_mov_b32 v1, v0`,
  ],
];

it.each(rules)('%s (%s)', async (_, cpu, rule, body) => {
  const patch = `f:${body}${body.includes('s_setpc') ? '' : '\ns_endpgm'}`;
  const rulesIn = async (text) => {
    const { diagnostics } = await run('check-waits', text, { cpu });
    return [...new Set(diagnostics.map((finding) => finding.rule))];
  };
  const { before, after } = sides(patch);
  expect(await rulesIn(before)).toEqual(rule ? [rule] : []);
  expect(await rulesIn(after)).toEqual([]);
  await expectPatch('waitcnt<strict>', patch, { cpu });
});

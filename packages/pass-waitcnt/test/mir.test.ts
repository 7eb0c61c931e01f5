import { expect, it } from 'vitest';
import { expectPatch, run } from './support.js';

const LOAD = '$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec';
const STORE = 'GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr3, 0, 0, implicit $exec';
const USE = '$vgpr4 = V_MOV_B32_e32 $vgpr2, implicit $exec';
const WRITE = 'DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec';
const dma = (scopes) =>
  `GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1), (store (s32)${scopes}, addrspace 3)`;
const read = (scopes) =>
  `$vgpr5 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec :: (load (s32)${scopes}, addrspace 3)`;
const IN_A = ', !alias.scope !3, !noalias !4';
const IN_B = ', !alias.scope !4, !noalias !3';

const VM0 = 'S_WAITCNT 3952';
const VM1 = 'S_WAITCNT 3953';
const LGKM0 = 'S_WAITCNT 49279';

const wrapper =
  ({ attributes = '', info = 'isEntryFunction: true' } = {}) =>
  (body) => `--- |
  define amdgpu_kernel void @f() ${attributes} { ret void }
  !0 = distinct !{!0}
  !1 = distinct !{!1, !0}
  !2 = distinct !{!2, !0}
  !3 = !{!1}
  !4 = !{!2}
...
---
name: f
machineFunctionInfo: { ${info} }
body: |
  bb.0:
${body.replace(/^bb/gm, '  bb')}...
`;

const END = 'S_ENDPGM 0';

it.each([
  [
    'takes a d16 load for an LDS access, not a GDS one',
    'gfx900',
    `${dma('')}\n+ ${VM0}\n$vgpr6 = DS_READ_U16_D16 $vgpr0, 0, 0, $vgpr6, implicit $exec\n$vgpr0 = V_MOV_B32_e32 0, implicit $exec\n${END}`,
  ],
  ['drops a soft wait that is met', 'gfx942', `- S_WAITCNT_soft 0\n${END}`],
  [
    'keeps only the fields of a soft wait that are not met',
    'gfx942',
    `${WRITE}\n- S_WAITCNT_soft 0\n+ ${LGKM0}\n${END}`,
  ],
  [
    'drops a soft count that too few operations can reach',
    'gfx942',
    `${STORE}\n- S_WAITCNT_soft 3953\n${END}`,
  ],
  [
    'keeps one that they can',
    'gfx942',
    `${STORE}\n${STORE}\n- S_WAITCNT_soft 3953\n+ ${VM1}\n${END}`,
  ],
  [
    'drops a soft wait for a translation that a wait for the load has ended',
    'gfx1250',
    `${LOAD}\nS_WAIT_LOADCNT 0\n- S_WAIT_XCNT_soft 0\n${STORE}\n${END}`,
  ],
  [
    "keeps one for a store's translation, which that wait does not end",
    'gfx1250',
    `${STORE}\nS_WAIT_LOADCNT 0\n- S_WAIT_XCNT_soft 0\n+ S_WAIT_XCNT 0\n${STORE}\n${END}`,
  ],
  [
    'keeps a soft wait for what comes round a loop',
    'gfx942',
    `
    S_NOP 0
    bb.1:
    - S_WAITCNT_soft 49279
    + ${LGKM0}
    S_NOP 0
    ${WRITE}
    S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.2:
    ${END}`,
  ],
  [
    'keeps a soft wait after inline assembly',
    'gfx942',
    `
    INLINEASM &"ds_write_b32 v0, v1", 1
    - S_WAITCNT_soft 49279
    + ${LGKM0}
    ${END}`,
  ],
  [
    'keeps soft waits at optnone',
    'gfx942',
    `- S_WAITCNT_soft 0\n+ S_WAITCNT 0\n${END}`,
    { attributes: 'noinline optnone' },
  ],
  ['never weakens a written wait', 'gfx942', `${LOAD}\n${STORE}\nS_WAITCNT 0\n${USE}\n${END}`],
  ['enforces what assembly only warns of', 'gfx942', `${WRITE}\n+ ${LGKM0}\nS_BARRIER\n${END}`],
  [
    'tells DMAs apart by alias scope',
    'gfx950',
    `${dma(IN_A)}\n${dma(IN_B)}\n+ ${VM1}\n${read(IN_A)}\n${END}`,
  ],
  [
    'takes a DMA without a scope to overlap',
    'gfx950',
    `${dma('')}\n+ ${VM0}\n${read(IN_A)}\n${END}`,
  ],
  [
    'takes an access without a scope to overlap',
    'gfx950',
    `${dma(IN_A)}\n+ ${VM0}\n${read('')}\n${END}`,
  ],
  [
    "settles a fence's wait for DMA",
    'gfx950',
    `${dma(IN_A)}\n- S_WAITCNT_lds_direct\n+ ${VM0}\n${END}`,
  ],
  [
    'waits on one counter for a flat load of global memory',
    'gfx942',
    `
    $vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32), addrspace 1)
    + ${VM0}
    ${USE}
    ${END}`,
  ],
  [
    'orders a store after a scalar load that is not invariant',
    'gfx942',
    `
    $sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (invariant load (s32), addrspace 1)
    ${STORE}
    $sgpr3 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (load (s32), addrspace 1)
    + ${LGKM0}
    ${STORE}
    ${END}`,
  ],
  [
    'waits ahead of all the terminators',
    'gfx1030',
    `
    $vcc_lo = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0
    + ${LGKM0}
    S_CBRANCH_SCC1 %bb.1, implicit $scc
    S_CBRANCH_VCCZ %bb.1, implicit $vcc
    bb.1:
    ${END}`,
  ],
  [
    'splits a clause that a wait falls in',
    'gfx1030',
    `
    - S_CLAUSE 3
    + S_CLAUSE 1
    ${LOAD}
    $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec
    + S_WAITCNT 16240
    + S_CLAUSE 1
    $vgpr4 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec
    $vgpr5 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 4, 0, implicit $exec
    ${END}`,
  ],
  ...[
    ['145', '161'],
    ['209', '1'],
    ['.id0_VALU_DEP_1_skip_NEXT_id1_VALU_DEP_1', '.id0_VALU_DEP_1_skip_SKIP_1_id1_VALU_DEP_1'],
    ['.id0_VALU_DEP_1_skip_SKIP_4_id1_VALU_DEP_1', '.id0_VALU_DEP_1'],
  ].map(([before, after]) => [
    `keeps the delay ${before} aimed at its second instruction`,
    'gfx1100',
    `${LOAD}\n- S_DELAY_ALU ${before}\n+ S_DELAY_ALU ${after}\nV_NOP_e32 implicit $exec\n+ S_WAITCNT 1015\n${USE}\n${END}`,
  ]),
  [
    'waits ahead of a delay, not behind it',
    'gfx1100',
    `${LOAD}\n+ S_WAITCNT 1015\nS_DELAY_ALU 145\n${USE}\n${END}`,
  ],
  [
    'keeps the distance from the program counter to a later literal',
    'gfx942',
    `
    $sgpr5 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0
    BUNDLE implicit-def $sgpr6_sgpr7, implicit-def $sgpr5, implicit-def $scc {
    $sgpr6_sgpr7 = S_GETPC_B64
    $sgpr4 = S_ADD_U32 internal $sgpr6, target-flags(amdgpu-rel32-lo) @f + 4, implicit-def $scc
    - $sgpr5 = S_ADDC_U32 internal $sgpr7, target-flags(amdgpu-rel32-hi) @f + 12, implicit-def $scc, implicit internal $scc
    + ${LGKM0}
    + $sgpr5 = S_ADDC_U32 internal $sgpr7, target-flags(amdgpu-rel32-hi) @f + 16, implicit-def $scc, implicit internal $scc
    }
    ${END}`,
  ],
  [
    'releases VGPRs that limit occupancy',
    'gfx1100',
    `
    $vgpr96 = V_MOV_B32_e32 0, implicit $exec
    ${STORE}
    + S_NOP 0
    + S_SENDMSG 3, implicit $exec, implicit $m0
    ${END}`,
  ],
  ['but not a few', 'gfx1100', `$vgpr95 = V_MOV_B32_e32 0, implicit $exec\n${STORE}\n${END}`],
  [
    'nor with a scratch store pending',
    'gfx1100',
    `SCRATCH_STORE_DWORD $vgpr96, $vgpr0, 0, 0, implicit $exec\n${END}`,
  ],
  [
    'nor ahead of a branch that goes on',
    'gfx1100',
    `
    $vgpr96 = V_MOV_B32_e32 0, implicit $exec
    ${STORE}
    S_CBRANCH_SCC1 %bb.0, implicit $scc
    ${END}`,
  ],
  [
    'frees dynamic VGPRs',
    'gfx1201',
    `+ S_ALLOC_VGPR 0, implicit-def $scc\n${END}`,
    { info: 'isEntryFunction: true, dynamicVGPRBlockSize: 16' },
  ],
  [
    "keeps a soft wait for a caller's stores, but drains none at a return",
    'gfx1030',
    `
    - S_WAITCNT_VSCNT_soft undef $sgpr_null, 0
    + S_WAITCNT 0
    + S_WAITCNT_VSCNT undef $sgpr_null, 0
    ${STORE}
    S_SETPC_B64_return undef $sgpr30_sgpr31`,
    { info: 'isEntryFunction: false' },
  ],
])('%s (%s)', (_, cpu, patch, options?) =>
  expectPatch('waitcnt', patch, { name: 'test.mir', cpu }, wrapper(options)),
);

it('drains around an unknown instruction, and says that it did not understand it', async () => {
  const text = wrapper()(`    ${LOAD}\n    NEW_THING\n    ${END}\n`);
  const { output, status } = await run('waitcnt', text, { name: 'test.mir', cpu: 'gfx942' });
  expect(output).toContain(`${VM0}\n    NEW_THING\n    S_WAITCNT 0\n`);
  expect(status).toBe(3);
});

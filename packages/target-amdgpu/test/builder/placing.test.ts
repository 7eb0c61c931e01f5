import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../../test/support/llvm.js';
import { edited, mir } from './support.js';

const before =
  (index, ...lines) =>
  ({ builder, code }) =>
    builder.insertBefore(code.at(index), ...lines);

describe.each([
  ['k.s', 'k:\n  s_cmp_eq_u32 s0, 0\n  s_cselect_b32 s1, 1, 0\n  s_endpgm\n'],
  [
    'k.mir',
    mir(`bb.0:
  S_CMP_EQ_U32 undef $sgpr0, 0, implicit-def $scc
  $sgpr1 = S_CSELECT_B32 1, 0, implicit killed $scc
  S_ENDPGM 0`),
  ],
])('in %s', (name, text) => {
  it.each([
    ['s_mov_b32 s0, v1, v2', "can't build 's_mov_b32 s0, v1, v2': 's_mov_b32' has 3 operands"],
    ['s_mvo_b32 s0, 1', "did you mean 's_mov_b32'?"],
    ['s_mov_b32 s0, undefined', "'undefined' is neither a register nor a number"],
    ['s_mov_b32 s0, (', "can't build"],
    ['s_branch 1', 'it changes the flow of control'],
    ['s_nop 0\ns_nop 0', 'it is not one instruction'],
    ['s_add_u32 s2, s2, 1', 'would overwrite scc, which is still to be read'],
  ])('refuses %s', async (line, message) => {
    expect(await edited(name, text, before(1, line))).toContain(message);
  });

  it('lets scc be written where it is dead, saved or replaced', async () => {
    const saved = ['s_cselect_b32 s3, 1, 0', 's_add_u32 s2, s2, 1', 's_cmp_lg_u32 s3, 0'];
    const replace = ({ builder, code }) => builder.replace(code[0], 's_add_u32 s2, s2, 1');
    const after = ({ builder, code }) => builder.insertAfter(code[1], 's_add_u32 s2, s2, 1');
    for (const edit of [before(1, ...saved), replace, after]) {
      expect(await edited(name, text, edit)).toMatch(/^ +(s_add_u32|\$sgpr2 = S_ADD_U32)/m);
    }
  });
});

it('says which instructions only assembly can have', async () => {
  const message = await edited('k.mir', mir('bb.0:\n  S_ENDPGM 0'), before(0, 'v_sin_f32 v0, v1'));
  expect(message).toContain("gpuc can't spell this form of 'v_sin_f32' in MIR");
});

it('goes ahead of a macro, but not into one that is used twice', async () => {
  const text = '.macro two\n  s_nop 1\n  s_nop 2\n.endm\nk:\n  two\n  two\n  s_endpgm\n';
  expect(await edited('k.s', text, before(2, 's_nop 7'))).toContain('  two\n  s_nop 7\n  two\n');
  expect(await edited('k.s', text, before(1, 's_nop 7'))).toContain('in more than one place');
});

it('goes ahead of the message that gives the VGPRs back', async () => {
  const end = '  s_nop 0\n  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n  s_endpgm\n';
  const output = await edited('k.s', `k:\n${end}`, before(-1, 'v_mov_b32 v0, 0'), {
    cpu: 'gfx1100',
  });
  expect(output).toBe(`k:\n  v_mov_b32 v0, 0\n${end}`);
});

it('keeps vector instructions out of an indexed stretch', async () => {
  const text = 'k:\n  s_set_gpr_idx_on s0, gpr_idx(DST)\n  s_set_gpr_idx_off\n  s_endpgm\n';
  expect(await edited('k.s', text, before(1, 'v_mov_b32 v0, 0'))).toContain('a mode may index');
});

it('keeps out of the code that preloading firmware skips', async () => {
  const text = `k:\n  s_branch main\n.p2align 8\nmain:\n  s_endpgm
.amdhsa_kernel k\n  .amdhsa_user_sgpr_kernarg_preload_length 2\n.end_amdhsa_kernel\n`;
  expect(await edited('k.s', text, before(0, 's_nop 7'))).toContain('firmware');
  expect(await edited('k.s', text, before(1, 's_nop 7'))).toContain('main:\n  s_nop 7');
});

describeWithLlvm('in MIR that llc verifies', () => {
  const TEXT = mir(`bb.0:
  liveins: $sgpr0_sgpr1
  dead $vgpr0 = V_MOV_B32_e32 0, implicit $exec
  BUNDLE implicit-def $sgpr2, implicit-def $sgpr3, implicit killed $sgpr0_sgpr1 {
    $sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0
    $sgpr3 = S_LOAD_DWORD_IMM killed $sgpr0_sgpr1, 4, 0
  }
  S_CBRANCH_EXECZ %bb.2, implicit $exec
  S_BRANCH %bb.1
bb.1:
  BUNDLE implicit-def $sgpr4_sgpr5, implicit-def $scc {
    $sgpr4_sgpr5 = S_GETPC_B64
    $sgpr4 = S_ADD_U32 internal $sgpr4, 4, implicit-def $scc
  }
bb.2:
  S_ENDPGM 0`);
  const verify = (text) =>
    runTool(
      'llc-22',
      ['-mtriple=amdgcn', '-mcpu=gfx942', '-x=mir', '-run-pass=machineverifier'],
      text,
    );

  it('keeps alive what a new instruction reads', async () => {
    const output = await edited('k.mir', TEXT, before(-1, 'global_store_dword v0, v0, s[0:1]'));
    expect(output).not.toMatch(/killed|dead/);
    expect(verify(output).stdout).toMatch(/bb.2:\n +liveins: \$vgpr0, \$sgpr0, \$sgpr1\n/);
  });

  it('parts a bundle of loads, but no other, and no pair of branches', async () => {
    const output = await edited('k.mir', TEXT, before(3, 'v_mov_b32 v1, s2'));
    expect(verify(output).stdout).toMatch(/0, 0\n +\$vgpr1 = V_MOV_B32_e32 \$sgpr2.*\n +\$sgpr3 =/);
    expect(await edited('k.mir', TEXT, before(-2, 's_nop 0'))).toContain('must stay together');
    expect(await edited('k.mir', TEXT, before(5, 's_nop 0'))).toContain('only a branch may follow');
  });
});

import { describe, expect, it } from 'vitest';
import { findings, lines, OPT_IN, run } from './support.js';

const W64 = 'gfx1100 +wavefrontsize64';
const EXPERT = 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2';
const SET_MODE = 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 2), 0';
const XDL = 'v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[12:15]';
const WMMA = 'v_wmma_f32_16x16x32_bf16 v[16:23], v[0:7], v[8:15], v[16:23]';

/** A chip, the rule, and a program in which `+` marks the cure. */
const PAIRS = [
  [
    'gfx600',
    'setreg',
    's_setreg_b32 hwreg(HW_REG_TRAPSTS), s0; +s_nop 0; s_setreg_b32 hwreg(3), s1',
  ],
  ['gfx900', 'setreg', 's_setreg_b32 hwreg(HW_REG_TRAPSTS), s0; +s_nop 0; s_rfe_b64 s[2:3]'],
  ['gfx900', 'setreg', 's_setvskip 0, 0; +s_nop 1; s_getreg_b32 s0, hwreg(HW_REG_MODE)'],
  [
    'gfx900',
    'disputed',
    's_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0; +s_nop 1; v_mov_b32 v0, 0',
  ],
  ['gfx600', 'scalar-address', 's_mov_b32 s0, 0; +s_nop 3; s_buffer_load_dword s4, s[0:3], 0'],
  ['gfx1100', 'disputed', 'v_mov_b32 v0, 0; +s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)'],
  ['gfx1201', 'disputed', 's_nop 0; v_mov_b32 v0, 0; +s_nop 0; s_sendmsg 3'],
  ['gfx700', 'disputed', 's_mov_b32 m0, 0; +s_nop 0; s_sendmsg 1'],
  ['gfx803', 'lane', 'v_cmp_eq_u32 vcc, v0, v1; +s_nop 3; v_div_fmas_f32 v0, v1, v2, v3'],
  ['gfx900', 'lane', 'v_readfirstlane_b32 s0, v0; +s_nop 3; v_writelane_b32 v1, 0, s0'],
  ['gfx900', 'exec', 'v_cmp_eq_u32 vcc, v0, v1; +s_nop 4; v_mov_b32 v2, src_vccz'],
  ['gfx900', 'm0', 's_mov_b32 m0, 0; +s_nop 0; v_mov_b32 v0, src_lds_direct'],
  ['gfx900', 'llvm-only', 's_mov_b32 m0, 0; +s_nop 0; buffer_load_dword v0, s[0:3], 0 offen lds'],
  ['gfx942', 'exec', 'v_cmpx_eq_u32 vcc, v0, v1; +s_nop 3; v_readfirstlane_b32 s0, v2'],
  [
    'gfx942',
    'llvm-only',
    'v_cmpx_eq_u32 vcc, v0, v1; s_mov_b64 exec, -1; +s_nop 2; v_readfirstlane_b32 s0, v2',
  ],
  ['gfx942', 'forwarding', 'v_mov_b32_sdwa v0, v1 dst_sel:WORD_1; +s_nop 0; v_mov_b32 v2, v0'],
  ['gfx942', 'forwarding', 'v_add_i16 v0, v1, v2 op_sel:[0,0,1]; +s_nop 0; v_mov_b32 v0, 0'],
  [
    'gfx942',
    'forwarding',
    'v_cvt_sr_fp8_f32 v0, v1, v2 op_sel:[0,0,1,0]; +s_nop 0; v_mov_b32 v2, v0',
  ],
  ['gfx942', 'disputed', 'v_fma_mixhi_f16 v0, v1, v2, v3; +s_nop 0; v_mov_b32 v4, v0'],
  [
    'gfx950',
    'forwarding',
    'v_fma_mixhi_f16 v0, v1, v2, v3 op_sel_hi:[1,0,0]; +s_nop 0; v_mov_b32 v4, v0',
  ],
  [
    'gfx942',
    'llvm-only',
    'v_readlane_b32 s0, v3, 0; s_and_b32 s0, s0, 7; +s_nop 0; v_mov_b32 v0, s0',
  ],
  [
    'gfx942',
    'scalar-operand',
    'v_readlane_b32 s0, v3, 0; s_mov_b32 s0, 7; +s_nop 0; v_mov_b32 v0, s0',
  ],
  [
    'gfx942',
    'scalar-operand',
    'v_readlane_b32 s0, v3, 0; s_and_b32 s1, s1, 7; +s_nop 0; v_mov_b32 v0, s0',
  ],
  ['gfx942', 'llvm-only', 'v_pk_add_f16 v0, v1, v2; +s_nop 0; v_mov_b32 v2, v0'],
  ['gfx90a', 'forwarding', 'v_dot2c_f32_f16 v0, v1, v2; +s_nop 2; v_dot2c_f32_f16 v3, v0, v2'],
  ['gfx942', 'matrix', `${XDL}; +s_nop 2; v_mov_b32 v12, 0`],
  ['gfx942', 'matrix', `v_mov_b32 v0, 0; +s_nop 1; ${XDL}`],
  [
    'gfx942',
    'matrix',
    `${XDL}; +s_nop 4; v_mfma_f32_16x16x16_f16 v[20:23], v[0:1], v[2:3], v[10:13]`,
  ],
  ['gfx9-4-generic', 'disputed', `${XDL}; ${'v_nop; '.repeat(7)}+s_nop 0; v_mov_b32 v20, v8`],
  ['gfx908', 'matrix', 'v_accvgpr_write_b32 a0, v0; +s_nop 2; v_accvgpr_read_b32 v1, a0'],
  ['gfx1010', 'sgpr', 's_load_dword s4, s[0:1], 0; +s_mov_b32 null, 0; v_readfirstlane_b32 s0, v0'],
  [
    'gfx1010',
    'exec',
    's_mov_b32 s0, exec_lo; +s_waitcnt_depctr depctr_sa_sdst(0); v_cmpx_eq_u32 v0, v1',
  ],
  [
    'gfx1010',
    'sequence',
    'ds_write_b32 v0, v1; s_branch .L; .L:; +s_waitcnt_vscnt null, 0x0; global_store_dword v0, v1, s[0:1]',
  ],
  [
    'gfx1010',
    'sequence',
    'image_sample_d v0, [v1,v3,v5,v7,v9,v11], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D; +s_nop 0; buffer_load_dword v20, off, s[0:3], 0 offset:2',
  ],
  [
    'gfx1200',
    'exec',
    'v_cmpx_eq_u32 v0, v1; v_nop; +v_mov_b32 v2, v2; v_permlane16_b32 v2, v3, s0, s1',
  ],
  [
    W64,
    'forwarding',
    'v_mov_b32 v0, 0; s_mov_b64 exec, -1; v_mov_b32 v1, 0; +s_waitcnt_depctr depctr_va_vdst(0); v_add_f32 v2, v0, v1',
  ],
  [
    W64,
    'sgpr',
    'v_cndmask_b32 v0, v1, v2, s[0:1]; s_mov_b64 s[0:1], 0; +s_waitcnt_depctr depctr_sa_sdst(0); s_mov_b32 s4, s0',
  ],
  [
    'gfx1200',
    'lds-load',
    'global_store_b32 v0, v1, s[0:1]; +s_wait_alu depctr_vm_vsrc(0); ds_param_load v1, attr0.x wait_va_vdst:0 wait_vm_vsrc:1',
  ],
  [
    'gfx1200',
    'sgpr',
    'v_mov_b32 v0, s0; v_readfirstlane_b32 s1, v0; +s_wait_alu depctr_va_sdst(0); v_mov_b32 v1, s1',
  ],
  [
    'gfx1150',
    'sequence',
    's_setprio 2; exp mrt0 v0, v0, v0, v0 done; +s_setprio 0; +s_nop 0; +s_nop 0; s_endpgm',
  ],
  ['gfx1250', 'forwarding', 'v_exp_f32 v1, v0; +v_nop; v_mov_b32 v0, 0'],
  ['gfx1250', 'forwarding', 'v_exp_f32 v0, v1; +v_nop; v_fma_mixlo_f16 v0, v2, v3, v4'],
  [
    'gfx1100',
    'forwarding',
    'v_exp_f32 v0, v1; +s_waitcnt_depctr depctr_va_vdst(0); v_fma_mixhi_f16 v0, v2, v3, v4',
  ],
  ['gfx942', 'forwarding', 'v_exp_f32 v0, v1; +s_nop 0; v_fma_mixhi_f16 v0, v2, v3, v4'],
  ['gfx942', 'forwarding', 'v_exp_f32 v0, v1; +s_nop 0; v_cvt_pk_fp8_f32 v0, v2, v3'],
  ['gfx942', 'disputed', 'v_exp_f32 v0, v1; +s_nop 0; v_mov_b32_sdwa v0, v2 dst_sel:WORD_1'],
  [
    'gfx1201',
    'sgpr',
    'v_mov_b32 v0, vcc_lo; v_cmp_eq_u32 v0, v1; +s_wait_alu depctr_va_vcc(0); v_add_co_ci_u32 v0, v1, v2',
  ],
  ['gfx1250', 'disputed', 'v_exp_f32 v1, v0; s_nop 0; +v_nop; v_mov_b32 v2, v1'],
  [
    'gfx1250',
    'disputed',
    `${WMMA.replace(/16:23]$/, '24:31]')}; v_nop; v_nop; v_nop; +v_nop; v_mov_b32 v24, 0`,
  ],
  ['gfx1250', 'matrix', `${WMMA}; v_nop; v_nop; v_nop; +v_nop; v_mov_b32 v30, v16`],
  ['gfx1250', 'disputed', 'v_nop; +v_nop; s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 2), 0'],
  ['gfx1250', 'setreg', `v_nop; v_nop; ${SET_MODE}; +s_nop 0; s_set_vgpr_msb 1`],
  [
    'gfx1250',
    'exec',
    's_set_vgpr_msb 1; v_cmpx_eq_u32 v0, v1; +v_cmp_eq_u32_e64 null, 0, 0; v_permlane16_b32 v2, v3, s0, s1',
  ],
  ['gfx1250', 'setreg', '+s_wait_alu 0; s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)'],
  [
    'gfx1250',
    'sgpr',
    's_mov_b32 s102, 0; +s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0); s_mov_b32 s0, src_flat_scratch_base_lo',
  ],
  [
    'gfx1201',
    'expert-mode',
    `${EXPERT}; ds_store_b32 v0, v1; +s_wait_alu depctr_vm_vsrc(0); v_mov_b32 v1, 0`,
  ],
];

const options = (chip) => ({
  cpu: chip.split(' ')[0],
  features: chip.split(' ')[1],
  rules: OPT_IN,
});
const program = (code) => lines(code.split('; '), 's_endpgm');

describe.each(PAIRS)('%s %s: %s', (chip, rule, code) => {
  it('is found, and mended with its cure', async () => {
    const faulty = program(code).replace(/^\+.*\n/gm, '');
    const mended = program(code).replace(/^\+/gm, '');
    expect((await findings(faulty, options(chip))).join()).toMatch(
      new RegExp(`^\\d+ ${rule}-hazard$`),
    );
    const { output } = await run('hazards<strict>', faulty, options(chip));
    expect(output.replace(/^\s+/gm, '')).toBe(mended);
    expect(await findings(mended, options(chip))).toEqual([]);
  });
});

it.each([
  ['gfx942', 's_setreg_b32 hwreg(HW_REG_TRAPSTS), s0; s_getreg_b32 s1, hwreg(HW_REG_STATUS)'],
  ['gfx942', 'v_exp_f32 v1, v0; v_log_f32 v2, v1'],
  ['gfx942', 'v_mov_b32_sdwa v0, v1 dst_sel:6; v_mov_b32 v2, v0'],
  ['gfx1100', 's_nop 0; s_waitcnt_vscnt null, 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)'],
  ['gfx1100', 'v_mov_b32 v0, 0; s_sendmsg sendmsg(MSG_INTERRUPT)'],
  ['gfx1250', 'v_mov_b32 v0, 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)'],
  ['gfx90a', 'v_dot2c_f32_f16 v0, v1, v2; v_dot2c_f32_f16 v0, v3, v4'],
  ['gfx90a', 'buffer_store_dwordx4 v[4:7], v0, s[0:3], s9 offen; v_mov_b32 v4, 0'],
  ['gfx90a:xnack-', 's_load_dword s4, s[0:1], 0; s_load_dword s0, s[2:3], 0'],
  ['gfx1250', `${EXPERT}; s_set_vgpr_msb 1`],
  ['gfx90a', 'v_fma_mixhi_f16 v0, v1, v2, v3; v_mov_b32 v4, v0'],
  ['gfx1150', 'v_rcp_f32 v1, v0; v_mul_f32 v2, v1, v0'],
  ['gfx1200', 's_mov_b32 s0, 4; v_mov_b32 v1, s0'],
  ['gfx1201', 'v_mov_b32 v1, 0; global_load_b32 v2, v1, s[0:1]'],
  [
    'gfx1201',
    `${EXPERT}; v_mov_b32 v1, 0; v_mov_b32 v3, 0; s_wait_alu depctr_va_vdst(1); ds_store_b32 v0, v1`,
  ],
  [
    'gfx1201',
    `${EXPERT}; ds_store_b32 v0, v1; ds_store_b32 v0, v2; s_wait_dscnt 1; v_mov_b32 v1, 0`,
  ],
])('passes on %s: %s', async (chip, code) => {
  expect(await findings(program(code), options(chip))).toEqual([]);
});

it.each([
  [
    'gfx1201',
    `${EXPERT}; v_exp_f32 v1, v0; v_mov_b32 v3, 0; s_wait_alu depctr_va_vdst(1); ds_store_b32 v0, v1`,
    1,
  ],
  ['gfx1201', `${EXPERT}; v_mov_b32 v2, 0; ds_load_b32 v2, v0`, 3],
  ['gfx90a', 'v_lshlrev_b64 v[0:1], v7, v[2:3]', 1],
  ['gfx942', 's_frobnicate s0', 3],
])('does not pass on %s: %s', async (cpu, code, status) => {
  expect((await run('check-hazards', program(code), { cpu })).status).toBe(status);
});

it.each([
  ['gfx1201', 'v_mov_b32 v0, s0; s_mov_b32 s0, 4; v_mov_b32 v1, s0', 'warning'],
  ['gfx1201', 'v_mov_b32 v0, s0; v_readfirstlane_b32 s0, v1; v_mov_b32 v1, s0', 'warning'],
  [W64, 'v_cndmask_b32 v0, v1, v2, s[0:1]; s_mov_b64 s[0:1], 0; s_mov_b32 s4, s0', 'error'],
])(
  'makes a reused SGPR an error only where shipped kernels wait: %s: %s',
  async (chip, code, severity) => {
    const { diagnostics } = await run('check-hazards', program(code), {
      ...options(chip),
      rules: {},
    });
    expect(diagnostics).toMatchObject([{ rule: 'sgpr-hazard', severity }]);
  },
);

describe('the scheduling mode after a call', () => {
  const RETURN = 's_setpc_b64 s[30:31]';
  const CALL = (name) => [
    's_getpc_b64 s[8:9]',
    `s_add_co_u32 s8, s8, ${name}@rel32@lo+4`,
    `s_add_co_ci_u32 s9, s9, ${name}@rel32@hi+12`,
    's_swappc_b64 s[30:31], s[8:9]',
  ];
  const func = (name, ...code) => [`.type ${name},@function`, `${name}:`, ...code.flat()];

  it.each([
    ['a callee that turns it on', func('f', EXPERT, RETURN), 1],
    ['a callee of the callee', [...func('f', CALL('g'), RETURN), ...func('g', EXPERT, RETURN)], 1],
    ['a recursive callee', func('f', 's_cbranch_scc0 .L', CALL('f'), EXPERT, '.L:', RETURN), 1],
    ['a callee that turns it off again', func('f', EXPERT, EXPERT.replace(/2$/, '0'), RETURN), 0],
    [
      'a recursive callee that leaves it alone',
      func('f', 's_cbranch_scc0 .L', CALL('f'), '.L:', RETURN),
      0,
    ],
  ])('follows %s', async (_, callees, count) => {
    const kernel = func('k', CALL('f'), 'v_mov_b32 v1, 0', 'ds_store_b32 v0, v1', 's_endpgm');
    const found = await findings(lines(kernel, callees), { cpu: 'gfx1201' });
    expect(found.filter((one) => one.endsWith('expert-mode-hazard'))).toHaveLength(count);
  });
});

const [MOVE, SCALAR, STORE] = ['v_mov_b32 v9, 0', 's_mov_b32 s9, 0', 'ds_store_b32 v0, v1'];

it.each([
  ['v_mov_b32 v1, 0', 14, MOVE, STORE, 'expert-mode'],
  ['v_mov_b32 v1, 0', 15, MOVE, STORE, 'disputed'],
  ['v_exp_f32 v1, v2', 15, MOVE, STORE, 'disputed'],
  ['v_mov_b32 v1, 0', 59, SCALAR, STORE, 'expert-mode'],
  ['v_mov_b32 v1, 0', 60, SCALAR, STORE, 'disputed'],
  [STORE, 59, MOVE, 'v_mov_b32 v1, 0', 'expert-mode'],
  [STORE, 60, MOVE, 'v_mov_b32 v1, 0', 'disputed'],
])(
  'in expert mode, %s, %i of %s and %s are a %s hazard',
  async (first, count, filler, second, rule) => {
    const code = lines(EXPERT, first, Array(count).fill(filler), second, 's_endpgm');
    expect(await findings(code, { cpu: 'gfx1201' })).toEqual([`${count + 3} ${rule}-hazard`]);
  },
);

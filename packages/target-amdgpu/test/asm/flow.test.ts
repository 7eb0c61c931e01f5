import { describe, expect, it } from 'vitest';
import { describeWithLlvm } from '../../../../test/support/llvm.js';
import { assembled, find, instructionsOf, lines, read, sized, successorsOf } from './support.js';

const shapeOf = (text, cpu?) =>
  read(text, cpu).functions.map(({ name, entries }) => [name, ...entries.map(({ kind }) => kind)]);
const problemsOf = (module) => instructionsOf(module).flatMap(({ problem }) => problem ?? []);
const kernel = (name, ...fields) => [`.amdhsa_kernel ${name}`, ...fields, '.end_amdhsa_kernel'];

describe('functions', () => {
  it('tells kernels, callable functions and undeclared code apart', () => {
    const text = lines(
      'k: s_endpgm',
      'f: s_setpc_b64 s[30:31]',
      'u: s_endpgm',
      '.rodata',
      ...kernel('k'),
    );
    expect(shapeOf(text)).toEqual([
      ['k', 'kernel'],
      ['f', 'callable'],
      ['u', 'undeclared'],
    ]);
  });

  it('joins code that branches or falls into other code', () => {
    const text = lines('.globl a, b, c', 'a: v_nop', 'b: s_endpgm', 'c: s_branch b', 'd: s_endpgm');
    expect(shapeOf(text)).toEqual([
      ['a', 'undeclared', 'undeclared', 'undeclared'],
      ['d', 'undeclared'],
    ]);
  });

  it('does not run on from a function that LLVM has left without an end', () => {
    const text = lines(
      '.type a,@function',
      '.type b,@function',
      'a: v_nop',
      '.Lfunc_end0:',
      '.size a, .-a',
      'b: s_endpgm',
    );
    expect(shapeOf(text)).toEqual([
      ['a', 'undeclared'],
      ['b', 'undeclared'],
    ]);
  });

  it('runs on across other sections and metadata', () => {
    const text = lines(
      'v_nop',
      '.section .rodata',
      '.long 1',
      '.previous',
      '.amdgpu_metadata',
      "a: it's",
      '.end_amdgpu_metadata',
      's_endpgm',
    );
    expect(read(text).functions[0].blocks.map((block) => block.instructions.length)).toEqual([2]);
  });

  it('takes the target from directives and descriptors', () => {
    const text = lines(
      '.amdgcn_target "amdgcn-amd-amdhsa--gfx1010:xnack-"',
      'k: s_endpgm',
      '.rodata',
      ...kernel('k', '.amdhsa_wavefront_size32 0'),
    );
    expect(read(text).functions[0].targetSpec).toEqual({
      triple: 'amdgcn-amd-amdhsa',
      cpu: 'gfx1010',
      features: '-xnack,+wavefrontsize64',
    });
  });

  it('reads version 2 of the code object format', () => {
    const header = ['.amd_kernel_code_t', 'wavefront_sgpr_count = 2*4', '.end_amd_kernel_code_t'];
    const [func] = read(
      lines('.hsa_code_object_isa 9,0,6,"AMD","AMDGPU"', 'k:', ...header, 's_endpgm'),
    ).functions;
    expect([func.kind, func.targetSpec.cpu, func.descriptor.get('wavefront_sgpr_count')]).toEqual([
      'kernel',
      'gfx906',
      8,
    ]);
  });
});

describe('jumps', () => {
  it('follows numbered labels and labels that a macro makes', () => {
    const text = lines(
      '.macro m',
      'l\\@: s_cbranch_scc0 l\\@',
      '.endm',
      '1: m',
      's_cbranch_vccz 1f',
      's_branch 1b',
      '1: s_endpgm',
    );
    const module = read(text);
    expect(successorsOf(find(module, 's_cbranch_vccz'))).toEqual(['s_endpgm', 's_branch 1b']);
    expect(successorsOf(find(module, 's_branch'))).toEqual(['s_cbranch_scc0 l0']);
  });

  it('counts literals and long encodings in a numeric branch', () => {
    const text = lines(
      's_branch 5',
      'v_mov_b32 v0, 65',
      'v_add_f32 v0, v1, s0',
      'v_mov_b32 v0, 1.0',
      's_endpgm',
    );
    expect(successorsOf(find(read(text), 's_branch'))).toEqual(['s_endpgm']);
  });

  it('gives addresses as read, whatever is inserted', () => {
    const module = read(lines('v_mov_b32 v0, 99', 'x: s_branch x'));
    const branch = find(module, 's_branch');
    const added = module.functions[0].insertBefore(branch, 'v_nop');
    expect([branch.address, branch.nextAddress, branch.block.address]).toEqual([8, 12, 8]);
    expect(added.address).toBeUndefined();
  });

  const far = ['s_setpc_b64 s[4:5]', 'v_nop', 'far: s_barrier', 's_endpgm'];
  it.each([
    [
      "LLVM's",
      [
        's_getpc_b64 s[4:5]',
        'pc:',
        's_add_u32 s4, s4, (far-pc)&4294967295',
        's_addc_u32 s5, s5, (far-pc)>>32',
      ],
    ],
    [
      'a relocated',
      [
        's_getpc_b64 s[4:5]',
        's_add_u32 s4, s4, far@rel32@lo+4',
        's_addc_u32 s5, s5, far@rel32@hi+12',
      ],
    ],
    [
      'a label-relative',
      [
        's_getpc_b64 s[4:5]',
        's_add_i32 s6, far, 4',
        's_add_u32 s4, s4, s6',
        's_addc_u32 s5, s5, 0',
      ],
    ],
    ['a numeric', ['s_getpc_b64 s[2:3]', 's_add_u32 s4, s2, 16', 's_addc_u32 s5, s3, 0']],
    ['a two-step', ['s_getpc_b64 s[4:5]', 's_add_u32 s4, s4, 2', 's_add_u32 s4, s4, 14']],
  ])('follows %s long branch', (_, start) => {
    const jump = find(read(lines(...start, ...far)), 's_setpc');
    expect([jump.flow, ...successorsOf(jump)]).toEqual(['jump', 's_barrier']);
  });

  it('follows a long branch that tests its own direction', () => {
    const backwards = ['s_abs_i32 s6, s6', 's_sub_u32 s4, s4, s6', 's_setpc_b64 s[4:5]'];
    const text = lines(
      's_getpc_b64 s[4:5]',
      's_add_i32 s6, far, 4',
      's_cmp_ge_i32 s6, 0',
      's_cbranch_scc1 up',
      ...backwards,
      'up: s_add_u32 s4, s4, s6',
      ...far,
    );
    const module = read(text);
    expect([0, 1].flatMap((nth) => successorsOf(find(module, 's_setpc', nth)))).toEqual([
      's_barrier',
      's_barrier',
    ]);
  });

  it.each([
    [
      'into an instruction',
      ['s_branch 1', 'ds_read_b32 v0, v1', 's_endpgm'],
      /middle of an instruction/,
    ],
    ['out of the code', ['s_branch 9', 's_endpgm'], /out of the section/],
    ['over an unknown size', ['s_branch 1', 'w_what', 's_endpgm'], /size of 'w_what'/],
    [
      'to a loaded address',
      ['s_load_dwordx2 s[4:5], s[0:1], 0', 's_setpc_b64 s[4:5]'],
      /not known/,
    ],
    [
      'to a loaded return address',
      ['s_load_dwordx2 s[30:31], s[0:1], 0', 's_setpc_b64 s[30:31]'],
      /not known/,
    ],
    ['out of a kernel', ['k: s_setpc_b64 s[30:31]', '.rodata', ...kernel('k')], /not known/],
    ['through a table', ['s_getpc_b64 s[4:5]', 's_add_u32 s4, s4, s9', ...far], /not known/],
    [
      'known on one path only',
      ['s_cbranch_scc0 go', 's_getpc_b64 s[4:5]', 'go:', ...far],
      /not known/,
    ],
    ['by a call outside the convention', ['s_swappc_b64 s[6:7], s[4:5]', 's_endpgm'], /this call/],
  ])('says so when a jump goes %s', (_, text, problem) => {
    expect(problemsOf(read(lines(...text)))).toEqual([expect.stringMatching(problem)]);
  });
});

describe('calls', () => {
  const address = [
    's_getpc_b64 s[4:5]',
    's_add_u32 s4, s4, f@rel32@lo+4',
    's_addc_u32 s5, s5, f@rel32@hi+12',
  ];

  it('makes what a relocated call names a callable function', () => {
    const text = lines(
      'k:',
      ...address,
      's_swappc_b64 s[30:31], s[4:5]',
      's_endpgm',
      'f: s_endpgm',
    );
    expect(find(read(text), 's_swappc')).toMatchObject({
      flow: 'call',
      callee: 'f',
      problem: undefined,
    });
    expect(shapeOf(text)).toEqual([
      ['k', 'undeclared'],
      ['f', 'callable'],
    ]);
  });

  it('reads a jump to another function as a tail call', () => {
    expect(find(read(lines(...address, 's_setpc_b64 s[4:5]')), 's_setpc')).toMatchObject({
      flow: 'return',
      callee: 'f',
    });
  });

  it('returns from a local subroutine only to the call that entered it', () => {
    const call = 's_call_b64 s[8:9], sub';
    const module = read(
      lines(
        call,
        's_barrier',
        call,
        's_sleep 1',
        call,
        's_endpgm',
        'sub: v_nop',
        's_setpc_b64 s[8:9]',
      ),
    );
    const after = [0, 1, 2].map((nth) =>
      successorsOf(find(module, 's_call', nth).block.successors[0].last),
    );
    expect(after).toEqual([['s_barrier'], ['s_sleep 1'], ['s_endpgm']]);
    expect(problemsOf(module)).toEqual([]);
  });

  it('follows a choice of subroutines, and subroutines that call others', () => {
    const choose = (name) => [
      's_getpc_b64 s[4:5]',
      `s_add_i32 s6, ${name}, 4`,
      's_add_u32 s4, s4, s6',
    ];
    const text = lines(
      ...choose('a'),
      's_cbranch_scc0 go',
      ...choose('b'),
      'go: s_swappc_b64 s[8:9], s[4:5]',
      's_endpgm',
      'a: s_call_b64 s[10:11], c',
      'b: s_setpc_b64 s[8:9]',
      'c: s_setpc_b64 s[10:11]',
    );
    const module = read(text);
    expect(successorsOf(find(module, 's_swappc')).sort()).toEqual([
      's_call_b64 s[10:11], c',
      's_setpc_b64 s[8:9]',
    ]);
    expect(successorsOf(find(module, 's_setpc_b64 s[8:9]'))).toEqual(['s_endpgm']);
    expect(problemsOf(module)).toEqual([]);
  });
});

const COMMON = [
  's_mov_b32 s0, 64',
  's_mov_b32 s0, -17',
  's_mov_b32 s0, 0xfffffff0',
  's_mov_b64 s[0:1], 0xffffffff',
  's_mov_b32 s0, 0x3f800000',
  's_mov_b32 s0, later',
  's_movk_i32 s0, 999',
  's_setreg_imm32_b32 hwreg(1), 0',
  's_sendmsg 1',
  'v_mov_b32 v0, 0.15915494',
  'v_mov_b32 v0, -0.0',
  'v_mul_f32 v0, s0, v1',
  'v_mul_f32 v0, v1, 2.0',
  'v_mul_f32 v0, -v1, v2',
  'v_mul_f32 v0, v1, v2 clamp',
  'v_mul_lo_u32 v0, v1, v2',
  'v_readfirstlane_b32 s0, v0',
  'v_readlane_b32 s0, v0, 1',
  'v_ldexp_f32 v0, v1, v2',
  'v_add_f64 v[0:1], v[0:1], v[2:3]',
  'v_cvt_f32_f16 v0, 0x3c00',
  'v_cmp_eq_u32 v0, v1',
  'v_cndmask_b32 v0, v1, v2',
  'ds_read_b32 v0, v1',
  's_load_dword s0, s[0:1], 4',
  'buffer_load_dword v0, off, s[0:3], s4',
];
const WAVE64 = [
  'v_cmp_eq_u32 vcc, 99, v1',
  'v_cmp_eq_u32 s[0:1], v0, v1',
  'v_cndmask_b32 v0, v1, v2, s[0:1]',
  'v_cndmask_b32 v0, v1, v2, vcc',
];
const WAVE32 = [
  'v_cmp_eq_u32 vcc_lo, v0, v1',
  'v_add_co_u32 v0, vcc_lo, v1, v2',
  'v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo',
  'v_fma_f32 v0, v1, v2, 99',
  'v_add_nc_u16 v0, v1, v2',
  'v_fmaak_f32 v0, v1, v2, 1.0',
  'v_add_f32 v0, v1, v2 row_shr:1',
];
const SIZES = {
  gfx700: [
    ...WAVE64,
    's_load_dword s0, s[0:1], 0x100',
    'v_add_i32 v0, vcc, v1, v2',
    'v_bcnt_u32_b32 v0, v1, v2',
  ],
  gfx803: [
    ...WAVE64,
    'v_add_u32 v0, vcc, v1, v2',
    'v_addc_u32 v0, vcc, v1, v2, vcc',
    'v_madak_f32 v0, v1, v2, 1.0',
    'v_mov_b32 v0, v1 dst_sel:WORD_1',
  ],
  gfx90a: [
    ...WAVE64,
    'v_add_co_u32 v0, s[0:1], v1, v2',
    'v_add_i32 v0, v1, v2',
    'v_mul_legacy_f32 v0, v1, v2',
    'v_add_u16 v0, v1, v2',
    'v_fmac_f64 v[0:1], v[2:3], v[4:5]',
  ],
  gfx1030: [...WAVE32, 'image_sample v[0:3], [v4, v9, v7], s[0:7], s[8:11] dmask:15 dim:3D'],
  gfx1100: [
    ...WAVE32,
    'v_dual_mov_b32 v0, 1 :: v_dual_mov_b32 v1, 99',
    'v_fma_f32 v0, v1, v2, v3 row_shr:1',
    'lds_param_load v0, attr0.x',
  ],
  gfx1201: [...WAVE32, 'global_load_b32 v0, v[0:1], off', 'v_lshlrev_b64 v[0:1], 1, v[2:3]'],
};

describeWithLlvm('sizes beside llvm-mc', () => {
  it.each(Object.entries(SIZES))('%s', (cpu, own) => {
    const all = [...COMMON, ...own].map((text) =>
      cpu.length > 6 && cpu >= 'gfx11'
        ? text.replace(/^(v_cvt_f32_f16|v_add_nc_u16).*/, 'v_nop')
        : text,
    );
    const text = lines(...all, 'later = 1');
    const expected = assembled(text, cpu).map(({ size }, at) => [all[at], size]);
    expect(sized(read(text, cpu)).map(({ instruction, size }) => [instruction.text, size])).toEqual(
      expected,
    );
  });
});

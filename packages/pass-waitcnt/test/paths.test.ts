import { describe, expect, it } from 'vitest';
import { check, expectPatch, run } from './support.js';

const gfx90a = { cpu: 'gfx90a' };
const LOAD = 'ds_read_b32 v1, v0';
const USE = 'v_mov_b32 v2, v1';
const WAIT = 's_waitcnt lgkmcnt(0)';

const rulesIn = async (...lines) =>
  (await check(['f:', ...lines, ''].join('\n'), gfx90a)).map((each) => each.split(' ')[2]);

describe('a load under one test and its use under the opposite', () => {
  const guarded = (first, between, second) =>
    rulesIn(
      first,
      's_cbranch_scc0 1f',
      LOAD,
      '1:',
      between,
      second,
      's_cbranch_scc1 2f',
      USE,
      '2: s_endpgm',
    );

  it.each([
    ['s_bitcmp1_b32 s4, 3', '', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp1_b32 s4, 3', '', 's_and_b32 s9, 8, s4'],
    ['s_bitcmp1_b32 s4, 3', 's_bitset0_b32 s4, 2', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp1_b32 s4, 3', 's_xor_b32 s4, s4, 7', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp0_b32 s4, 3', 's_or_b32 s4, s4, 8', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp0_b32 s4, 3', 's_mov_b32 s4, 12', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp0_b64 s[4:5], s6', '', 's_bitcmp0_b64 s[4:5], s6'],
    ['s_and_b64 s[8:9], s[4:5], s[6:7]', '', 's_and_b64 s[8:9], s[6:7], s[4:5]'],
    ['s_cmp_eq_u64 s[4:5], 0', '', 's_cmp_eq_u64 0, s[4:5]'],
    ['s_cmp_lt_u32 s4, s5', '', 's_cmp_ge_u32 s5, s4'],
    ['s_cmp_gt_i32 s4, s5', '', 's_cmp_lg_i32 s4, s5'],
    ['s_cmp_eq_u32 m0, 3', 's_add_u32 m0, m0, 1', 's_cmp_eq_u32 m0, 4'],
  ])('are no hazard: %s; %s; %s', async (...code) => {
    expect(await guarded(...code)).toEqual([]);
  });

  it.each([
    ['s_bitcmp1_b32 s4, 3', '', 's_bitcmp0_b32 s4, 3'],
    ['s_bitcmp1_b32 s4, 3', '', 's_bitcmp1_b32 s4, 2'],
    ['s_bitcmp1_b32 s4, 3', 's_xor_b32 s4, s4, 8', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp1_b32 s4, 3', 's_bitset0_b32 s4, s5', 's_bitcmp1_b32 s4, 3'],
    ['s_bitcmp1_b32 s4, 3', 's_andn2_b32 s4, 8, s4', 's_bitcmp1_b32 s4, 3'],
    ['s_and_b32 s9, s4, 12', 's_bitset0_b32 s4, 3', 's_and_b32 s9, s4, 12'],
    ['s_and_b32 s4, s4, s5', 's_nop 0', 's_and_b32 s9, s4, s6'],
    ['s_cmp_eq_u64 s[4:5], 0', 's_mov_b32 s5, 1', 's_cmp_eq_u64 s[4:5], 0'],
    ['s_cmp_lt_u32 s4, s5', '', 's_cmp_lt_i32 s4, s5'],
    ['s_cmp_lt_u32 s4, s5', '', 's_cmp_lt_u32 s5, s4'],
    ['s_cmp_lt_u32 s4, s5', 'v_readfirstlane_b32 s5, v0', 's_cmp_lt_u32 s4, s5'],
    ['s_cmp_eq_u32 m0, 3', 's_set_gpr_idx_idx s0', 's_cmp_eq_u32 m0, 3'],
  ])('are a hazard: %s; %s; %s', async (...code) => {
    expect(await guarded(...code)).toEqual(['missing-wait']);
  });
});

describe('a return to the branch that left', () => {
  const program = (...tail) =>
    rulesIn(
      's_getpc_b64 s[8:9]',
      's_cmp_eq_u32 s0, 0',
      's_cbranch_scc1 .Lside',
      USE,
      's_endpgm',
      '.Lside:',
      LOAD,
      ...tail,
      's_setpc_b64 s[8:9]',
    );
  const back = ['s_add_u32 s8, s8, 4', 's_addc_u32 s9, s9, 0'];

  it('gets past it, as the sum leaves SCC clear', async () => {
    expect(await program(WAIT, ...back)).toEqual([]);
    expect(await program(...back)).toEqual(['missing-wait']);
  });

  it('may take it again if SCC is set anew', async () => {
    expect(await program(WAIT, ...back, 's_cmp_eq_u32 s1, 0')).toContain('unknown-code');
  });
});

describe('a return whose distance is in a register', () => {
  // The first call comes back 4 bytes on, and the second 12.
  const program = (afterFirst, secondDistance) => [
    's_mov_b32 s20, 4',
    's_getpc_b64 s[8:9]',
    's_branch .Lsub',
    afterFirst,
    LOAD,
    's_getpc_b64 s[8:9]',
    secondDistance,
    's_branch .Lsub',
    's_mov_b32 s1, 0',
    afterFirst === USE ? WAIT : USE,
    's_endpgm',
    '.Lsub:',
    's_add_u32 s10, s8, s20',
    's_addc_u32 s11, s9, 0',
    's_setpc_b64 s[10:11]',
  ];

  it('goes where its own path leads', async () => {
    expect(await rulesIn(...program(USE, 's_addk_i32 s20, 8'))).toEqual([]);
    expect(await rulesIn(...program('s_nop 0', 's_movk_i32 s20, 12'))).toEqual(['missing-wait']);
  });

  it('is not followed if one path leaves the distance unknown', async () => {
    expect(await rulesIn(...program(USE, 's_mov_b32 s20, s0'))).toContain('unknown-code');
  });

  it('keeps code from being moved', async () => {
    const text = ['f:', ...program('s_nop 0', 's_movk_i32 s20, 12'), ''].join('\n');
    const { status, diagnostics } = await run('waitcnt', text, gfx90a);
    expect([status, diagnostics[0].rule]).toEqual([1, 'unrepaired']);
  });

  it('is not led astray by dead code', async () => {
    const lines = program(USE, 's_addk_i32 s20, 8');
    expect(await rulesIn(...lines.toSpliced(lines.indexOf('.Lsub:'), 0, LOAD))).toEqual([]);
  });
});

it('reports a barrier in a subroutine once, whoever calls it', async () => {
  const call = ['ds_write_b32 v0, v1', 's_call_b64 s[8:9], .Lsub'];
  const subroutine = ['.Lsub:', 's_barrier', 's_setpc_b64 s[8:9]'];
  expect(await rulesIn(...call, ...call, 's_endpgm', ...subroutine)).toEqual(['barrier-lds']);
});

it.each([
  ['gfx90a', 's_waitcnt vmcnt(N+1)', 's_waitcnt vmcnt(N-2)'],
  ['gfx90a', 's_waitcnt vmcnt(N - 1)', 's_waitcnt vmcnt(N - 2)'],
  ['gfx90a', 's_waitcnt vmcnt(N/2-1+1)', 's_waitcnt vmcnt(N/2-1)'],
  ['gfx90a', 's_waitcnt vmcnt(N<<1)', 's_waitcnt vmcnt((N<<1)-4)'],
  ['gfx90a', 's_waitcnt vmcnt(N&&1)', 's_waitcnt vmcnt((N&&1)-1)'],
  ['gfx90a', 's_waitcnt vmcnt(0x1)', 's_waitcnt vmcnt(0)'],
  ['gfx90a', 's_waitcnt vmcnt(N /* 1) */ + 1)', 's_waitcnt vmcnt(N /* 1) */ + 1-3)'],
  ['gfx90a', 's_waitcnt vmcnt(/* N */ 3)', 's_waitcnt vmcnt(0)'],
  ['gfx90a', 's_waitcnt /* vmcnt(1) */ vmcnt(N)', 's_waitcnt /* vmcnt(1) */ vmcnt(N-2)'],
  ['gfx1201', 's_wait_loadcnt N', 's_wait_loadcnt N-2'],
])('keeps the symbols of a count that it tightens: %s %s', (cpu, before, after) =>
  expectPatch(
    'waitcnt',
    `N = 2\nf:\nglobal_load_dword v1, v0, s[0:1]\n- ${before}\n+ ${after}\n${USE}\ns_endpgm`,
    { cpu },
  ),
);

it.each([
  ['gfx90a', 's_waitcnt vmcnt(n)', 's_waitcnt vmcnt((n)-1)'],
  ['gfx1201', 's_wait_loadcnt n', 's_wait_loadcnt (n)-1'],
])('brackets an .altmacro argument that binds loosely: %s %s', (cpu, before, after) =>
  expectPatch(
    'waitcnt',
    `.altmacro\n.macro m n\nglobal_load_dword v1, v0, s[0:1]\n- ${before}\n+ ${after}\n${USE}\n.endm
     f:\nm 2&&3\ns_endpgm`,
    { cpu },
  ),
);

it.each([1, 2])('keeps a branch that is returned to, past %i words of the sum', async (words) => {
  const text = `f:
    global_load_dword v1, v0, s[0:1]
    s_call_b64 s[4:5], back
    s_cbranch_scc1 taken
    s_endpgm
  taken:
    ${USE}
    s_endpgm
  back:
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 ${words}
    s_add_u32 s4, s4, 0
    s_addc_u32 s5, s5, 0
    s_setpc_b64 s[4:5]
  `;
  expect(await check(text, { cpu: 'gfx90a' })).toEqual(['7 error missing-wait']);
});

it.each([
  ['the file', '', '.globl other\nother: s_endpgm'],
  ['a section', '.section .text.a,"ax"\ns_endpgm\n.section .text.b,"ax"', ''],
  ['aligned code', 's_endpgm\n.p2align 8', ''],
])('follows jumps in code with no label at the start of %s', async (_, before, after) => {
  const aim = (label, from) =>
    `s_getpc_b64 s[4:5]\n${from}: s_add_u32 s4, s4, ${label}-${from}\ns_addc_u32 s5, s5, 0`;
  const text = `${before}
    ${aim('use', 'first')}
    s_cbranch_execz load
    ${aim('done', 'second')}
  load:
    global_load_dword v1, v0, s[0:1]
    s_setpc_b64 s[4:5]
  use:
    ${USE}
  done:
    s_endpgm
    ${after}
  `;
  expect((await run('check-waits', text, { cpu: 'gfx90a' })).status).toBe(1);
});

describe('the halves of vcc in a computed jump', () => {
  const jumpOverWait = (aim) => `f:\n${LOAD}\n${aim.join('\n')}\n${WAIT}\n${USE}\ns_endpgm\n`;

  it('are different registers', async () => {
    const text = jumpOverWait([
      's_mov_b32 vcc_lo, 16',
      's_mov_b32 vcc_hi, 12',
      's_getpc_b64 s[4:5]',
      's_add_u32 s4, s4, vcc_lo',
      's_addc_u32 s5, s5, 0',
      's_setpc_b64 s[4:5]',
    ]);
    expect(await check(text, gfx90a)).toEqual(['10 error missing-wait']);
  });

  it('may hold the address', async () => {
    const text = jumpOverWait([
      's_getpc_b64 vcc',
      's_add_u32 vcc_lo, vcc_lo, 16',
      's_addc_u32 vcc_hi, vcc_hi, 0',
      's_setpc_b64 vcc',
    ]);
    expect(await check(text, gfx90a)).toEqual(['8 error missing-wait']);
  });
});

// Subroutines, computed jumps and the ends of functions. A line that must be flagged ends in HAZARD.
import { describe, expect, it } from 'vitest';
import { check, run } from './support.js';

const options = { cpu: 'gfx90a' };
const LOAD = 'global_load_dword v1, v[2:3], off';
const USE = 'v_mov_b32 v4, v1';
const WAIT = 's_waitcnt vmcnt(0)';

/** The marked lines are flagged and no others, and a repair leaves nothing to flag. */
async function expectMarked(lines, rule = 'missing-wait') {
  const text = lines.join('\n') + '\n';
  const marked = lines.flatMap((line, at) => (line.endsWith('HAZARD') ? at + 1 : []));
  expect(await check(text, options)).toEqual(marked.map((line) => `${line} error ${rule}`));
  const { output, status } = await run('waitcnt', text, options);
  expect(status).toBe(0);
  expect(await check(output, options)).toEqual([]);
}

const statusOf = async (lines) => (await run('check-waits', lines.join('\n'), options)).status;
const addressOf = (label, addend = 0) => [
  's_getpc_b64 s[4:5]',
  `s_add_u32 s4, s4, ${label}@rel32@lo+${4 + addend}`,
  `s_addc_u32 s5, s5, ${label}@rel32@hi+${12 + addend}`,
];
const JUMP = 's_setpc_b64 s[4:5]';

describe('a subroutine with a branch inside', () => {
  const call = (flag) => [`s_mov_b32 s5, ${flag}`, 's_call_b64 s[14:15], .Lhelper'];
  const helper = (compare, branch, body) => [
    '.Lhelper:',
    `${compare} s5, 0`,
    `${branch} .Lback`,
    body,
    '.Lback:',
    's_setpc_b64 s[14:15]',
  ];

  it.each([
    ['s_cmp_eq_u32', 's_cbranch_scc1'],
    ['s_cmp_lg_u32', 's_cbranch_scc0'],
  ])('takes %s and %s the same way in every call', async (compare, branch) => {
    const tail = ['s_endpgm', ...helper(compare, branch, WAIT)];
    await expectMarked(['k:', ...call(1), LOAD, ...call(0), `${USE} ; HAZARD`, ...tail]);
    await expectMarked(['k:', ...call(0), LOAD, ...call(1), USE, ...tail]);
  });

  it('may start below some of its own code', async () => {
    const body = ['.Lwait:', WAIT, 's_setpc_b64 s[14:15]', '.Lhelper:', 's_cmp_eq_u32 s5, 0'];
    const tail = ['s_endpgm', ...body, 's_cbranch_scc0 .Lwait', 's_setpc_b64 s[14:15]'];
    await expectMarked(['k:', ...call(1), LOAD, ...call(0), `${USE} ; HAZARD`, ...tail]);
    await expectMarked(['k:', ...call(0), LOAD, ...call(1), USE, ...tail]);
  });
});

describe('a local subroutine', () => {
  const helper = ['helper:', LOAD, 's_setpc_b64 s[14:15]'];

  it('may stand ahead of the first kernel', () =>
    expectMarked([
      ...helper,
      '.globl k',
      'k:',
      's_call_b64 s[14:15], helper',
      `${USE} ; HAZARD`,
      's_endpgm',
    ]));

  it('may be called through a relocation', () =>
    expectMarked([
      ...['k:', 's_call_b64 s[14:15], helper', WAIT, ...addressOf('helper')],
      ...['s_swappc_b64 s[14:15], s[4:5]', `${USE} ; HAZARD`, 's_endpgm', ...helper],
    ]));
});

it('follows code ahead of the first kernel that falls into it', () =>
  expectMarked([
    'again:',
    LOAD,
    '.globl k',
    'k:',
    `${USE} ; HAZARD`,
    's_cbranch_vccz again',
    's_endpgm',
  ]));

describe('a relocated jump', () => {
  it.each([
    [0, ''],
    [4, ' ; HAZARD'],
  ])('lands %i bytes after its label', async (addend, mark) => {
    const tail = ['tail:', WAIT, USE + mark, 's_endpgm'];
    await expectMarked(['k:', LOAD, ...addressOf('tail', addend), JUMP, ...tail]);
  });

  it('lands ahead of its label', async () => {
    const tail = [`${USE} ; HAZARD`, 'tail:', WAIT, 's_endpgm'];
    await expectMarked(['k:', LOAD, ...addressOf('tail', -4), JUMP, ...tail]);
  });

  it('counts the code between s_getpc_b64 and the addition', async () => {
    const [getPc, ...sum] = addressOf('tail');
    const tail = [`${USE} ; HAZARD`, 'tail:', WAIT, 's_endpgm'];
    await expectMarked(['k:', LOAD, getPc, 's_nop 0', ...sum, JUMP, ...tail]);
  });

  it('is no call when it skips the wait that a function opens with', async () => {
    const callee = ['.type f,@function', 'f:', 's_waitcnt 0', `${USE} ; HAZARD`, 's_endpgm'];
    await expectMarked(['.globl k', 'k:', LOAD, ...addressOf('f', 4), JUMP, ...callee]);
  });

  it('takes what is in flight into a kernel', async () => {
    const kernel = ['next:', `${USE} ; HAZARD`, 's_endpgm', '.rodata'];
    const descriptor = ['.amdhsa_kernel next', '.end_amdhsa_kernel'];
    await expectMarked([
      '.globl k',
      'k:',
      LOAD,
      ...addressOf('next'),
      JUMP,
      ...kernel,
      ...descriptor,
    ]);
  });

  const tail = ['tail:', USE, 's_endpgm'];
  const fetch = ['s_load_dwordx2 s[4:5], s[4:5], 0', 's_waitcnt lgkmcnt(0)'];
  it.each([
    ['a table', [...addressOf('table'), ...fetch, JUMP, ...tail, '.rodata', 'table: .quad tail']],
    ['an unknown base', [...addressOf('tail').slice(1), JUMP, ...tail]],
    ['a symbol set to a sum', [...addressOf('there'), JUMP, ...tail, '.set there, tail + 4']],
    ['an offset into another file', [...addressOf('outside', 4), JUMP]],
  ])('is not followed through %s', async (_, lines) => {
    expect(await statusOf(['k:', LOAD, ...lines])).toBe(3);
  });
});

describe('a number beside a label', () => {
  it.each([
    ['a relocation', 's_add_u32 s4, s4, tail@rel32@lo+8', 'tail@rel32@lo+12'],
    ['a difference', 's_add_u32 s4, s4, tail-here+4', 'tail-here+4+4'],
  ])(
    'grows with a wait that is put between the label and the target, in %s',
    async (_, sum, grown) => {
      const jump = ['s_getpc_b64 s[4:5]', 'here:', sum, 's_addc_u32 s5, s5, 0', JUMP];
      const text = ['k:', 's_cbranch_vccz slow', ...jump, 'slow:', LOAD, 'tail:', USE, 's_endpgm'];
      const { output, status } = await run('waitcnt', text.join('\n'), options);
      expect(status).toBe(0);
      expect(output).toContain(grown);
    },
  );
});

it('is relaxed without a need resting on a wait that moves away', async () => {
  const repeated = [
    '.set i, 0',
    '.rept 2',
    's_waitcnt vmcnt(2-i)',
    'v_mov_b32 v15, v[1+i]',
    'i = i + 1',
    '.endr',
  ];
  const rest = [
    'global_load_dword v4, v[2:3], off',
    's_waitcnt vmcnt(0)',
    'v_mov_b32 v11, v5',
    's_endpgm',
  ];
  const text = ['k:', LOAD, WAIT, ...repeated, ...rest].join('\n');
  const { output, status } = await run('waitcnt<relax>', text, options);
  expect(status).toBe(0);
  expect(await check(output, options)).toEqual([]);
});

it('does not trust a symbol that is set later, which llvm-mc makes relative to the instruction', () =>
  expectMarked([
    'k:',
    LOAD,
    's_mov_b32 s9, later',
    's_cmp_eq_u32 s9, 1',
    's_cbranch_scc0 on',
    WAIT,
    'on:',
    `${USE} ; HAZARD`,
    's_endpgm',
    '.set later, 1',
  ]));

describe('the end of a function', () => {
  const declared = ['.type first,@function', '.type second,@function', 'first:', LOAD];
  const second = (mark) => ['.size first, .-first', 'second:', USE + mark, 's_endpgm'];

  it('does not stop control', () => expectMarked([...declared, ...second(' ; HAZARD')]));

  it.each([
    [[LOAD], 3],
    [[LOAD, 's_waitcnt vmcnt(1)'], 3],
    [[LOAD, 's_waitcnt 0', 'v_nop'], 3],
    [[LOAD, 's_trap 2'], 0],
    [['s_waitcnt 0'], 0],
    [[], 0],
  ])("at LLVM's label after %j gives status %i", async (body, status) => {
    const lines = [...declared.slice(0, -1), ...body, '.Lfunc_end0:', ...second('')];
    expect((await run('check-waits', lines.join('\n'), { cpu: 'gfx90a' })).status).toBe(status);
  });

  it('is a return when a call in the file shows the link register', () =>
    expectMarked(
      [
        ...['.globl k', '.globl fetch', 'k:', 's_call_b64 s[14:15], fetch', USE, 's_endpgm'],
        ...['fetch:', 's_waitcnt 0', LOAD, 's_setpc_b64 s[14:15] ; HAZARD'],
      ],
      'call-boundary',
    ));
});

describe('a subroutine whose return address is lost sight of', () => {
  const callee = ['.globl f', '.type f,@function', 'f:', 's_waitcnt 0', 's_setpc_b64 s[30:31]'];
  const callF = [...addressOf('f'), 's_swappc_b64 s[30:31], s[4:5]'];

  it('is not taken to leave the kernel', async () => {
    const helper = ['.Lhelper:', ...callF, LOAD, 's_setpc_b64 s[14:15]'];
    const kernel = ['.globl k', 'k:', 's_call_b64 s[14:15], .Lhelper', USE, 's_endpgm'];
    expect(await statusOf([...helper, ...kernel, ...callee])).toBe(3);
  });

  it('is not taken to leave a function whose link register it shares', async () => {
    const save = ['v_writelane_b32 v9, s30, 0', 'v_writelane_b32 v9, s31, 1'];
    const restore = ['v_readlane_b32 s30, v9, 0', 'v_readlane_b32 s31, v9, 1'];
    const caller = ['.globl g', '.type g,@function', 'g:', 's_waitcnt 0'];
    const body = ['s_call_b64 s[30:31], .Lhelper', USE, 's_endpgm'];
    const helper = ['.Lhelper:', ...save, ...callF, ...restore, 's_setpc_b64 s[30:31]'];
    expect(await statusOf([...callee, ...caller, ...body, ...helper])).toBe(3);
  });
});

it('relaxes nothing in code that a jump of unknown target may reach', async () => {
  const lost = ['k:', LOAD, 's_load_dwordx2 s[4:5], s[0:1], 0', 's_waitcnt lgkmcnt(0)', JUMP];
  const arm = ['arm:', 'global_load_dword v5, v[2:3], off', WAIT, USE, 'v_mov_b32 v6, v5'];
  const text = [...lost, ...arm, 's_endpgm', ''].join('\n');
  expect(await run('waitcnt<relax>', text, options)).toMatchObject({ output: text, status: 3 });
});

it('follows a flag that is spelt as a literal', () =>
  expectMarked([
    ...['k:', 's_mov_b32 s5, lit(1)', LOAD, 's_cmp_eq_u32 s5, 0', 's_cbranch_scc1 .Lskip'],
    ...[WAIT, '.Lskip:', USE, 's_endpgm'],
  ]));

describe('a trap handler', () => {
  const leave = ['s_add_u32 ttmp0, ttmp0, 4', 's_addc_u32 ttmp1, ttmp1, 0', 's_rfe_b64 ttmp[0:1]'];

  it('is not a called function', () => expectMarked(['handler:', ...leave]));

  it('may leave with a message in flight', () =>
    expectMarked(['handler:', 's_sendmsg sendmsg(MSG_INTERRUPT)', ...leave]));

  it.each([LOAD, 's_load_dword s9, ttmp[2:3], 0'])('must finish %s before it leaves', (load) =>
    expectMarked(['handler:', load, 's_rfe_b64 ttmp[0:1] ; HAZARD']),
  );
});

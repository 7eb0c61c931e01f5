import { describe, expect, it } from 'vitest';
import { check, run, plugins } from './support.js';

const gfx942 = { cpu: 'gfx942' };

describe('a finding', () => {
  const text = `f:
    global_load_dwordx2 v[2:3], v[0:1], off
    global_load_dword v4, v[0:1], off
    s_waitcnt vmcnt(2)
    s_cbranch_execz skip
    s_waitcnt vmcnt(0)
  skip:
    v_add_f64 v[6:7], v[2:3], v[2:3]
    s_endpgm`;

  it('gives the operation, a path, and the waits found and needed', async () => {
    const { diagnostics, status } = await run('check-waits', text, gfx942);
    const [{ location, notes, path, data }] = diagnostics;
    expect([diagnostics.length, status, location.line]).toEqual([1, 1, 8]);
    expect(notes.map((note) => note.location.line)).toEqual([2, 4]);
    expect(path.map((step) => step.message)).toEqual([
      'global_load_dwordx2 v[2:3], v[0:1], off',
      'enters skip',
      'v_add_f64 v[6:7], v[2:3], v[2:3]',
    ]);
    expect(data).toMatchObject({ registers: 'v[2:3]', found: 'vmcnt(2)', needed: 'vmcnt(1)' });
  });
});

describe('one cause gets one finding', () => {
  it('for uses of one load on both arms of a branch', async () => {
    const text = `f:
      global_load_dword v2, v[0:1], off
      s_cbranch_execz other
      v_mov_b32 v3, v2
      s_endpgm
    other:
      v_mov_b32 v4, v2
      s_endpgm`;
    expect(await check(text, gfx942)).toEqual(['4 error missing-wait']);
  });

  it('for a wait that is too loose for several uses, and names the count for all', async () => {
    const text = `f:
      ds_read_b32 v1, v0
      ds_read_b32 v2, v0
      ds_read_b32 v3, v0
      s_waitcnt lgkmcnt(2)
      v_mov_b32 v4, v2
      v_mov_b32 v4, v3
      s_endpgm`;
    const { diagnostics } = await run('check-waits', text, gfx942);
    expect(diagnostics).toHaveLength(1);
    expect(diagnostics[0].notes[1].message).toContain('lgkmcnt(0) here');
  });
});

describe('what is left unmended hides nothing', () => {
  const suppressed = `f:
    global_load_dword v2, v[0:1], off
    global_load_dword v3, v[0:1], off
    v_mov_b32 v4, v3 ; gpuc-ignore: missing-wait
    v_mov_b32 v4, v2
    s_endpgm`;

  it('after a suppressed finding', async () => {
    expect(await check(suppressed, gfx942)).toEqual(['5 error missing-wait']);
    const { output } = await run('waitcnt', suppressed, gfx942);
    expect(output).toMatch(/missing-wait\n\s*s_waitcnt vmcnt\(1\)\n/);
    expect(output.match(/s_waitcnt/g)).toHaveLength(1);
  });

  it('after a warning', async () => {
    const text =
      'f:\nds_read_b32 v2, v0\nds_write_b32 v0, v1\ns_barrier\nv_mov_b32 v3, v2\ns_endpgm';
    expect(await check(text, gfx942)).toEqual(['4 warning barrier-lds', '5 error missing-wait']);
    const { output, passes } = await run('waitcnt', text, gfx942);
    expect(output).toMatch(/s_barrier\n\s*s_waitcnt lgkmcnt\(1\)/);
    expect(passes[0].summary).toContain('waitcnt<strict> would mend warnings in 1 place');
  });
});

it('reports a store under a scalar load only when asked to', async () => {
  const text = 'f:\ns_load_dword s2, s[0:1], 0\nglobal_store_dword v0, v1, s[0:1]\ns_endpgm';
  expect(await check(text, gfx942)).toEqual([]);
  expect(await check(text, gfx942, 'check-waits<scalar-loads>')).toEqual([
    '3 warning scalar-load-order',
  ]);
  expect((await run('waitcnt<scalar-loads>', text, gfx942)).output).toContain('lgkmcnt(0)');
});

it('only warns of what may be a tail call through a register', async () => {
  const leaving = (pair) => `f:\ns_waitcnt 0\nds_read_b32 v0, v0\ns_setpc_b64 ${pair}`;
  expect(await check(leaving('s[30:31]'), gfx942)).toEqual(['4 error call-boundary']);
  expect(await check(leaving('s[16:17]'), gfx942)).toEqual(['4 warning call-boundary']);
});

it('takes a barrier that has been passed to have said who came first', async () => {
  const text = (id) =>
    `f:\ns_barrier_signal_isfirst -1\ns_barrier_wait ${id}\ns_cselect_b32 s0, 1, 0\ns_endpgm`;
  expect(await check(text(-1), { cpu: 'gfx1201' })).toEqual([]);
  expect(await check(text(1), { cpu: 'gfx1201' })).toEqual(['4 error missing-wait']);
});

it('reads a wait whose text stays the same while its symbol changes', async () => {
  const step = (n) =>
    `.set n, ${n}\nds_read_b32 v[n+1], v0\ns_waitcnt lgkmcnt(n)\nv_mov_b32 v9, v[n+1]`;
  expect(await check(`f:\n${step(0)}\n${step(1)}\ns_endpgm`, gfx942)).toEqual([
    '9 error missing-wait',
  ]);
});

it.each(['v8', '-|v8|', 'v[8]', 'v[010]', 'v[4+4]', 'v [8]', '[v8]', 'v[8:8]', 'v[ 8 : 8 ]'])(
  'sees a pending register that is spelled %s',
  async (operand) => {
    const text = `f:\nds_read_b32 v8, v0\nv_add_f32_e64 v1, v2, ${operand}\ns_endpgm`;
    expect(await check(text, gfx942)).toEqual(['3 error missing-wait']);
  },
);

it.each(['check-waits', 'waitcnt'])('%s never calls unknown code clean', async (pass) => {
  const { status, diagnostics } = await run(pass, 'f:\ns_new_thing s0\ns_endpgm', gfx942);
  expect([status, diagnostics[0].location.line]).toEqual([3, 2]);
});

it('never calls a load that is spelled as data clean', async () => {
  const text = 'f:\n.long 0xdc508000, 0x027f0000\nv_add_f32 v3, v2, v2\ns_endpgm';
  // Without LLVM the words can't be decoded.
  expect([1, 3]).toContain((await run('check-waits', text, gfx942)).status);
});

describe('paths that contradict a scalar comparison are not taken', () => {
  /** The load is waited for unless the first branch is taken, and used unless the second is. */
  const guarded = (first, between, second) => `f:
      global_load_dword v2, v[0:1], off
      ${first}
      s_cbranch_scc1 a
      s_waitcnt vmcnt(0)
    a:
      ${between}
      ${second}
      s_cbranch_scc1 b
      v_mov_b32 v3, v2
    b:
      s_endpgm`;

  it.each([
    ['s_cmp_eq_u32 s5, 1', '', 's_cmp_eq_u32 s5, 1', true],
    ['s_cmp_eq_u32 s5, 1', '', 's_cmp_le_u32 s5, 2', true],
    ['s_cmp_le_u32 s5, 2', '', 's_cmp_eq_u32 s5, 1', false],
    ['s_cmp_gt_u32 2, s5', '', 's_cmpk_lt_i32 s5, 2', true],
    ['s_cmp_lt_i32 s5, 2', '', 's_cmp_lt_u32 s5, 2', false],
    ['s_cmp_lt_i32 s5, 0', '', 's_cmp_ge_u32 s5, 0x80000000', true],
    ['s_cmp_eq_u32 s5, -1', '', 's_cmpk_eq_i32 s5, 0xffff', true],
    ['s_cmp_eq_u32 s5, -1', '', 's_cmpk_eq_u32 s5, 0xffff', false],
    ['s_cmp_eq_u32 s5, 1', 's_add_u32 s5, s5, s6', 's_cmp_eq_u32 s5, 1', false],
    ['s_cmp_eq_u32 s5, 1', 's_mov_b64 s[4:5], s[6:7]', 's_cmp_eq_u32 s5, 1', false],
    ['s_cmp_eq_u32 s5, 1', 'v_readfirstlane_b32 s5, v9', 's_cmp_eq_u32 s5, 1', false],
    ['s_cmp_eq_u32 s5, 1', 's_cmp_eq_u32 s5, 1', 's_and_b32 s7, s8, s9', false],
    ['s_cmp_eq_u32 s5, 1\ns_mov_b32 s5, s6', '', 's_cmp_eq_u32 s5, 1', false],
    ['s_cmp_eq_u32 s5, s6', 's_mov_b32 s7, 3', 's_cmp_lg_u32 s7, 0', true],
    ['s_cmp_eq_u32 s5, s6', '', '', true],
    ['s_cmp_eq_u32 s5, 1', 's_mov_b32 s6, s5\ns_sub_i32 s6, s6, 1', 's_cmp_eq_u32 s6, 0', true],
    ['s_cmp_eq_u32 s5, 1', 's_add_u32 s6, 1, s5', 's_cmp_eq_u32 s6, 0', false],
    ['s_cmp_eq_u32 s5, 1', 's_sub_u32 s6, 1, s5', 's_cmp_eq_u32 s6, 2', false],
    ['s_cmp_lt_u32 s5, 4', 's_sub_u32 s5, s5, 2', 's_cmp_lt_i32 s5, 2', true],
    ['s_cmp_lt_u32 s5, 4', 's_sub_u32 s5, s5, 2', 's_cmp_lt_u32 s5, 2', false],
    ['s_cmp_eq_u32 s5, s6', 's_getpc_b64 s[8:9]', 's_cmp_lt_u32 s8, 4096', false],
  ])('%s; %s; %s', async (first, between, second, isClean) => {
    expect(await check(guarded(first, between, second), gfx942)).toHaveLength(isClean ? 0 : 1);
  });

  /** Shared code returns to 4 bytes past the `s_getpc` of whichever place branched to it. */
  const resumed = (secondUse) => `f:
      s_getpc_b64 s[8:9]
      s_branch shared
      v_mov_b32 v3, v2
      global_load_dword v2, v[0:1], off
      s_getpc_b64 s[8:9]
      s_branch shared
      ${secondUse}
      s_endpgm
    shared:
      s_add_u32 s8, s8, 4
      s_addc_u32 s9, s9, 0
      s_setpc_b64 s[8:9]`;

  it('and a computed jump goes only where its address leads', async () => {
    expect(await check(resumed('v_nop'), gfx942)).toEqual([]);
    expect(await check(resumed('v_mov_b32 v4, v2'), gfx942)).toEqual(['8 error missing-wait']);
  });

  it('still sees every path when there are too many states to keep apart', async () => {
    const tests = (label) =>
      Array.from(
        { length: 12 },
        (_, i) => `s_cmp_eq_u32 s${i}, 0\ns_cbranch_scc1 ${label}${i}\nv_nop\n${label}${i}:`,
      );
    const text = [
      'f:',
      'ds_read_b32 v1, v0',
      ...tests('first'),
      ...tests('second'),
      'v_mov_b32 v2, v1',
      's_endpgm',
    ];
    expect(await check(text.join('\n'), gfx942)).toHaveLength(1);
  });
});

describe('s_setvskip', () => {
  const gfx900 = { cpu: 'gfx900' };
  const load = (register) => `global_load_dword ${register}, v0, s[0:1]`;
  const skipping = (code) => `s_setvskip s0, 0\n${code}\ns_setvskip 0, 0`;
  const statusOf = async (...lines) =>
    (await run('check-waits', ['f:', ...lines, 's_endpgm'].join('\n'), gfx900)).status;
  const use = (count) => `s_waitcnt vmcnt(${count})\nv_mov_b32 v3, v1`;

  it('keeps a load that may be skipped from proving an older one done', async () => {
    expect(await statusOf(load('v1'), skipping(load('v2')), use(1))).toBe(1);
    expect(await statusOf(load('v1'), skipping(load('v2')), use(0))).toBe(0);
  });

  it('still waits for that load itself', async () => {
    expect(await statusOf(skipping(load('v1')), load('v2'), use(1))).toBe(0);
    expect(await statusOf(skipping(load('v1')), load('v2'), use(2))).toBe(1);
  });

  it('does not count on a comparison that may be skipped to refresh vccz', async () => {
    const [half, compare] = ['s_mov_b32 vcc_lo, 0', 'v_cmp_eq_u32 vcc, v0, v1'];
    expect(await statusOf(half, skipping(compare), 's_cbranch_vccz 1f\n1:')).toBe(1);
    expect(await statusOf(half, skipping('v_nop'), compare, 's_cbranch_vccz 1f\n1:')).toBe(0);
  });

  it.each(['0x0, 0', 'OFF, 0', '0 0'])('is undone by the operands %s', async (operands) => {
    const code = ['OFF = 0', 's_setvskip s0, 0', load('v1'), `s_setvskip ${operands}`];
    expect(await statusOf(...code, 's_cbranch_scc0 1f\n1:')).toBe(0);
  });

  it('is not clean where it stays on past its block', async () => {
    expect(await statusOf(skipping('s_cbranch_scc0 1f\n1:'))).toBe(3);
    expect(await statusOf('s_setvskip 0, 0', 's_cbranch_scc0 1f\n1:')).toBe(0);
  });
});

it("runs under a program's own context, which knows no levels, and still heeds comments", async () => {
  const check = plugins[1].passes.find(({ name }) => name === 'check-waits');
  const wrapped = {
    ...check,
    name: 'wrapped',
    run: (func, context) =>
      check.run(func, { ...context, ruleLevel: undefined, isSilenced: undefined }),
  };
  const use = (register) => `global_load_dword ${register}, v[0:1], off\nv_mov_b32 v9, ${register}`;
  const text = `k:\n${use('v2')}\n${use('v3')} ; gpuc-ignore: missing-wait\ns_endpgm\n`;
  const { diagnostics, statistics } = await run('wrapped', text, {
    cpu: 'gfx90a',
    plugins: [...plugins, { apiVersion: 1, passes: [wrapped] }],
  });
  expect(diagnostics.map(({ location }) => location.line)).toEqual([3]);
  expect(statistics.errors).toBe(1);
});

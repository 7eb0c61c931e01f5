import { describe, expect, it } from 'vitest';
import { run } from './support.js';

const lines = (text) => text.split(' / ').join('\n');

/** The remark on a branch over `body`. */
async function fate(body, { before = '', after = 's_endpgm', passes = 'skip-branches' } = {}) {
  const text = `k: / ${before} / s_and_saveexec_b64 s[0:1], vcc / s_cbranch_execz .Lend / ${body} / .Lend: / s_or_b64 exec, exec, s[0:1] / ${after}\n`;
  const { rules, output } = await run(passes, 'k.s', lines(text), { cpu: 'gfx900' });
  expect(output.includes('s_cbranch_execz .Lend')).toBe(rules[0] !== 'skip-removed');
  return rules[0];
}

const moves = (count) => Array(count).fill('v_mov_b32 v1, 0').join(' / ');

describe('cost', () => {
  it('removes a branch over 11 instructions and keeps one over 12', async () => {
    expect(await fate(moves(11))).toBe('skip-removed');
    expect(await fate(moves(12))).toBe('skip-pays');
  });

  it('takes another threshold', async () => {
    expect(await fate(moves(12), { passes: 'skip-branches<threshold=13>' })).toBe('skip-removed');
    expect(await fate(moves(1), { passes: 'skip-branches<threshold=0>' })).toBe('skip-pays');
  });

  it.each([
    'ds_write_b32 v0, v1',
    'flat_store_dword v[0:1], v2',
    'buffer_store_dword v0, off, s[4:7], 0',
    's_waitcnt vmcnt(0)',
  ])('keeps a branch over %s', async (body) => expect(await fate(body)).toBe('skip-pays'));

  it('weighs latencies: a taken branch costs 8 cycles on gfx9, and one that is not taken 1', async () => {
    const passes = 'skip-branches<weights>';
    expect(await fate(`ds_write_b32 v0, v1 / ${moves(4)}`, { passes })).toBe('skip-removed');
    expect(await fate(`ds_write_b32 v0, v1 / ${moves(5)}`, { passes })).toBe('skip-pays');
  });
});

describe('effects with no lane on', () => {
  it.each([
    's_barrier',
    's_sendmsg sendmsg(MSG_INTERRUPT)',
    'exp mrt0 v0, v0, v0, v0',
    's_setreg_b32 hwreg(HW_REG_MODE), s4',
    'v_readfirstlane_b32 s4, v1',
    'v_writelane_b32 v1, s4, 0',
    's_store_dword s4, s[6:7], 0',
    's_load_dword s4, s[6:7], 0',
    's_trap 2',
    's_endpgm',
    's_never_heard_of s4',
  ])('keeps a branch over %s', async (body) => {
    expect(await fate(body, { passes: 'skip-branches<weights>' })).toBe('skip-effect');
  });

  it('keeps a branch over a loop', async () => {
    expect(await fate('.Lloop: / v_mov_b32 v1, 0 / s_cbranch_scc1 .Lloop')).toBe('skip-shape');
  });

  it.each([
    's_mov_b64 exec, -1',
    's_or_b64 exec, exec, s[4:5]',
    's_not_b64 exec, exec',
    's_mov_b32 exec_hi, 1',
  ])('keeps a branch over %s', async (body) => expect(await fate(body)).toBe('skip-exec'));

  it('removes one over an inner if, whose writes to exec leave it zero', async () => {
    const body =
      's_and_saveexec_b64 s[2:3], s[8:9] / v_mov_b32 v1, 0 / s_or_b64 exec, exec, s[2:3]';
    expect(await fate(body)).toBe('skip-removed');
  });
});

describe('scalar writes', () => {
  const readsMask = 'v_cndmask_b32 v1, v2, v3, s[4:5] / s_endpgm';

  it.each([
    ['s_mov_b32 s4, 1', readsMask],
    ['v_cmp_eq_u32 s[4:5], v0, v1', readsMask],
    ['s_mov_b32 m0, 0', 'v_movrels_b32 v1, v2 / s_endpgm'],
    ['v_add_co_u32 v1, vcc, v1, v2', 'v_cndmask_b32 v1, v2, v3 / s_endpgm'],
    ['s_mov_b32 s4, 1', 's_cmov_b32 s4, 2 / v_mov_b32 v1, s4 / s_endpgm'],
    ['s_mov_b32 s4, 1', 's_setpc_b64 s[30:31]'],
    ['s_mov_b32 s4, 1', 'v_mov_b32 v1, 0'],
    ['s_mov_b32 s4, 1', 's_trap 2 / s_endpgm'],
    ['s_mov_b32 m0, 1', 's_trap 3 / s_mov_b32 m0, 0 / s_endpgm'],
    ['s_mov_b64 xnack_mask, 0', 'global_store_dword v[0:1], v2, off / s_endpgm'],
    ['s_mov_b32 xnack_mask_hi, 0', 's_load_dword s4, s[6:7], 0 / s_endpgm'],
  ])('keeps a branch over %s before %s', async (body, after) => {
    expect(await fate(body, { after })).toBe('skip-live');
  });

  it('removes one over a write that is dead', async () => {
    expect(await fate('s_mov_b32 s4, 1', { after: `s_mov_b64 s[4:5], 0 / ${readsMask}` })).toBe(
      'skip-removed',
    );
  });

  it('removes one over the merging of a lane mask', async () => {
    const body =
      'v_cmp_eq_u32 vcc, v0, v1 / s_andn2_b64 s[4:5], s[4:5], exec / s_and_b64 s[6:7], vcc, exec / s_or_b64 s[4:5], s[4:5], s[6:7]';
    expect(await fate(body, { after: readsMask })).toBe('skip-removed');
  });

  it('knows what a register held at the branch', async () => {
    const body = 's_and_b64 s[4:5], s[8:9], exec';
    expect(await fate(body, { before: 's_mov_b64 s[4:5], 0', after: readsMask })).toBe(
      'skip-removed',
    );
    expect(await fate(body, { before: 's_mov_b64 s[4:5], -1', after: readsMask })).toBe(
      'skip-live',
    );
    expect(
      await fate(body, {
        before: 's_mov_b64 s[4:5], 0 / s_cbranch_scc0 .La / s_mov_b32 s4, 1 / .La:',
        after: readsMask,
      }),
    ).toBe('skip-live');
  });
});

it('removes a branch that only the removal of an earlier one shows to be needless', async () => {
  const guarded = (label, body) =>
    `s_and_saveexec_b64 s[0:1], vcc / s_cbranch_execz ${label} / ${body} / ${label}: / s_or_b64 exec, exec, s[0:1]`;
  const text = `k: / s_mov_b32 s4, 0 / ${guarded('.La', moves(1))} / ${guarded('.Lb', 's_mov_b32 s4, 0')} / v_mov_b32 v1, s4 / s_endpgm\n`;
  const { statistics } = await run('skip-branches', 'k.s', lines(text), { cpu: 'gfx900' });
  expect(statistics).toEqual({ removed: 2 });
});

describe('MIR', () => {
  const mir = (before, weights) => `---
name: f
body: |
  bb.0:
    successors: ${weights}
    ${before}
    S_CBRANCH_EXECZ %bb.2, implicit $exec
  bb.1:
    $sgpr4 = S_MOV_B32 1
    GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec
  bb.2:
    S_ENDPGM 0, implicit $sgpr4
...
`;
  const likely = '%bb.1(0x7fffff00), %bb.2(0x00000100)';
  const weigh = (text) => run('skip-branches<weights>', 'f.mir', text, { cpu: 'gfx900' });

  it('uses the odds, and leaves one certain successor', async () => {
    const { output } = await weigh(mir('$sgpr4 = S_MOV_B32 1', likely));
    expect(output).toContain('successors: %bb.1(0x80000000)\n');
    expect(output).not.toContain('EXECZ');
    expect((await weigh(mir('$sgpr4 = S_MOV_B32 1', '%bb.1, %bb.2'))).rules).toEqual(['skip-pays']);
  });

  it('lets an undefined register take any value', async () => {
    expect((await weigh(mir('$sgpr4 = IMPLICIT_DEF', likely))).rules).toEqual(['skip-removed']);
    expect((await weigh(mir('$sgpr4 = S_MOV_B32 2', likely))).rules).toEqual(['skip-live']);
  });
});

it('removes a branch from a macro only if every expansion can lose it', async () => {
  const kernel = (second) =>
    lines(
      `.macro guard body:vararg / s_and_saveexec_b64 s[0:1], vcc / s_cbranch_execz .Lend\\@ / \\body / .Lend\\@: / s_or_b64 exec, exec, s[0:1] / .endm / k: / guard v_mov_b32 v1, 0 / guard ${second} / s_endpgm\n`,
    );
  const output = async (second) =>
    (await run('skip-branches', 'k.s', kernel(second), { cpu: 'gfx900' })).output;
  expect(await output('v_mov_b32 v2, 0')).not.toContain('s_cbranch_execz');
  expect(await output('s_barrier')).toBe(kernel('s_barrier'));
});

it('leaves the wait for xcnt that a branch implies on gfx1250', async () => {
  const text = lines(
    'k: / s_load_b32 s2, s[4:5], 0 / s_and_saveexec_b32 s0, vcc_lo / s_cbranch_execz .Lend / v_mov_b32 v1, 0 / .Lend: / s_mov_b32 s4, 0 / s_endpgm\n',
  );
  const { output } = await run('skip-branches', 'k.s', text, { cpu: 'gfx1250' });
  expect(output).not.toContain('s_cbranch_execz');
  expect((await run('check-waits', 'k.s', output, { cpu: 'gfx1250' })).statistics).toEqual({
    functions: 1,
  });
});

import { describe, expect, it } from 'vitest';
import { expectPatch, run } from './support.js';

const gfx942 = { cpu: 'gfx942' };

describe('the smallest edit', () => {
  it.each([
    [
      'tightens an earlier wait, allowing for what is issued after it',
      `
      ds_read_b32 v1, v0
      ds_read_b32 v2, v0
      - s_waitcnt lgkmcnt(2)
      + s_waitcnt lgkmcnt(1)
      ds_read_b32 v3, v0
      v_mov_b32 v4, v1`,
    ],
    [
      'adds a counter to a wait that is there',
      `
      global_load_dword v2, v[0:1], off
      s_load_dword s2, s[0:1], 0
      - s_waitcnt lgkmcnt(0)
      + s_waitcnt lgkmcnt(0) vmcnt(0)
      v_add_f32 v4, s2, v2`,
    ],
    [
      'tightens a wait ahead of a branch',
      `
      global_load_dword v2, v[0:1], off
      - s_waitcnt vmcnt(1)
      + s_waitcnt vmcnt(0)
      s_cbranch_execz done
      v_mov_b32 v3, v2
      done:`,
    ],
    [
      'adds a wait if the one there comes before the operation',
      `
      s_waitcnt vmcnt(1)
      global_load_dword v2, v[0:1], off
      + s_waitcnt vmcnt(0)
      v_mov_b32 v3, v2`,
    ],
    [
      'waits at the use of a macro if that is enough',
      `
      .macro use r
      v_nop
      v_mov_b32 v9, v[\\r]
      .endm
      global_load_dword v2, v[0:1], off
      use 8
      + s_waitcnt vmcnt(0)
      use 2`,
    ],
    [
      'else in its body, with the strictest count of all its uses',
      `
      .macro fetch more
      ds_read_b32 v1, v0
      .rept \\more
      ds_write_b32 v0, v2
      .endr
      + s_waitcnt lgkmcnt(1)
      v_mov_b32 v9, v1
      .endm
      fetch 2
      fetch 1
      fetch 3`,
    ],
    [
      "tightens a wait in a macro's body before adding one there",
      `
      .macro fetch
      ds_read_b32 v1, v0
      - s_waitcnt lgkmcnt(1)
      + s_waitcnt lgkmcnt(0)
      v_nop
      v_mov_b32 v9, v1
      .endm
      fetch
      fetch`,
    ],
    [
      'weakens no use of a wait whose count is an argument',
      `
      .macro fetch n
      ds_read_b32 v1, v0
      ds_read_b32 v2, v0
      s_waitcnt lgkmcnt(\\n)
      + s_waitcnt lgkmcnt(1)
      v_mov_b32 v9, v1
      .endm
      fetch 0
      fetch 2`,
    ],
  ])('%s', (_, body) => expectPatch('waitcnt', `f:${body}\ns_endpgm`, gfx942));
});

describe('hoisting', () => {
  it.each([
    [
      'waits ahead of a loop that would stall on its own stores',
      `
      global_load_dword v2, v[0:1], off
      + s_waitcnt vmcnt(0)
      again:
      global_store_dword v[0:1], v3, off
      v_add_f32 v3, v3, v2
      s_cbranch_scc1 again`,
    ],
    [
      'waits once ahead of repeated guards',
      `
      global_load_dword v2, v[0:1], off
      + s_waitcnt vmcnt(0)
      s_cbranch_execz a
      global_store_dword v[0:1], v2, off
      a:
      s_cbranch_vccz b
      global_store_dword v[4:5], v2, off
      b:`,
    ],
    [
      'leaves the arms of a branch to wait for themselves',
      `
      global_load_dword v2, v[0:1], off
      s_cbranch_scc0 other
      + s_waitcnt vmcnt(0)
      v_mov_b32 v3, v2
      s_branch done
      other:
      + s_waitcnt vmcnt(0)
      v_mov_b32 v4, v2
      done:`,
    ],
    [
      'leaves a wait in a loop whose first trip hides the load',
      `
      global_load_dword v2, v[0:1], off
      again:
      v_mul_f32 v3, v3, v3
      v_mul_f32 v3, v3, v3
      + s_waitcnt vmcnt(0)
      v_add_f32 v3, v3, v2
      s_cbranch_scc1 again`,
    ],
  ])('%s', (_, body) => expectPatch('waitcnt', `f:${body}\ns_endpgm`, gfx942));
});

describe('relax', () => {
  const loads = 'ds_read_b32 v1, v0\nds_read_b32 v2, v0 offset:4';

  it.each([
    'ds_write_b32 v0, v9',
    'global_load_dword v9, v[10:11], off',
    's_barrier',
    'buffer_inv sc1',
    's_memtime s[0:1]',
  ])('keeps the whole wait ahead of %s', (ordered) =>
    expectPatch(
      'waitcnt<relax>',
      `f:
        ${loads}
        - s_waitcnt lgkmcnt(0)
        + s_waitcnt lgkmcnt(1)
        v_mov_b32 v3, v1
        v_mov_b32 v4, v1
        + s_waitcnt lgkmcnt(0)
        ${ordered}
        s_endpgm`,
      gfx942,
    ),
  );

  it('keeps the whole wait ahead of the end of its block', () =>
    expectPatch(
      'waitcnt<relax>',
      `f:
      ${loads}
      - s_waitcnt lgkmcnt(0)
      + s_waitcnt lgkmcnt(1)
      v_mov_b32 v3, v1
      + s_waitcnt lgkmcnt(0)
      s_cbranch_scc1 done
      ds_write_b32 v0, v3
      done:
      s_endpgm`,
      gfx942,
    ));

  it('leaves a wait that has nowhere to go', () =>
    expectPatch(
      'waitcnt<relax>',
      `f:\n${loads}\ns_waitcnt lgkmcnt(0)\ns_barrier\ns_endpgm`,
      gfx942,
    ));

  it('keeps a wait ahead of a later use of a result whose first use is suppressed', async () => {
    const uses =
      'v_mov_b32 v3, v1 ; gpuc-ignore: missing-wait\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v4, v1';
    const { output } = await run('waitcnt<relax>', `f:\n${loads}\n${uses}\ns_endpgm`, gfx942);
    expect(output).toMatch(/s_waitcnt lgkmcnt\(1\)\nv_mov_b32 v4, v1/);
  });

  it('moves nothing in a function with unknown code', async () => {
    const text = `f:\ns_new_thing s0\n${loads}\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, s0\nv_nop\ns_endpgm`;
    expect((await run('waitcnt<relax>', text, gfx942)).output).toBe(text);
  });

  it('keeps the wait that lets a copy of vcc mend vccz', () =>
    expectPatch(
      'waitcnt<relax>',
      `f:
      s_load_dword s2, s[0:1], 0
      s_waitcnt lgkmcnt(0)
      s_mov_b64 vcc, vcc
      s_cbranch_vccz done
      v_nop
      done:
      s_endpgm`,
      { cpu: 'gfx700' },
    ));

  it('gives the modelled stalls before and after', async () => {
    const text = `f:\n${loads}\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v1\nv_mov_b32 v3, v2\ns_endpgm`;
    const { statistics } = await run('waitcnt<relax>', text, gfx942);
    expect(statistics).toMatchObject({
      'modelled stall cycles before': 31,
      'modelled stall cycles after': 30,
    });
  });
});

describe('the stall model', () => {
  it.each([
    ['global_load_dword v2, v[0:1], off\ns_waitcnt vmcnt(0)', 299],
    ['s_load_dword s2, s[0:1], 0\nv_nop\ns_waitcnt lgkmcnt(0)', 46],
    ['again:\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_cbranch_scc1 again', 4 * 31],
    [
      'a:\nv_nop\nb:\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_cbranch_vccz b\ns_cbranch_execz a',
      16 * 31,
    ],
  ])('%j stalls for %i cycles', async (body, cycles) => {
    const { statistics } = await run('waitcnt', `f:\n${body}\ns_endpgm`, gfx942);
    expect(statistics['modelled stall cycles before']).toBe(cycles);
  });
});

it('says what each wait is for, in the report and to the viewer', async () => {
  const text = 'f:\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm';
  const seen = [];
  const observer = { afterPass: (_outcome, _module, annotations) => seen.push(...annotations) };
  const { passes } = await run('waitcnt', text, {
    ...gfx942,
    observer,
    wants: { results: true, annotations: true },
  });
  expect(seen.map(({ at, tag, causes }) => [at.text, tag, causes[0].text])).toEqual([
    ['s_waitcnt lgkmcnt(0)', 'wait', 'ds_read_b32 v1, v0'],
  ]);
  expect(passes[0].results[0].result).toMatchObject({
    changes: [{ change: 'inserted', line: 3, waitsFor: [{ line: 2 }] }],
    modelledStalls: { before: 0, after: 31 },
  });
});

it('tells the viewer of every load that an inserted wait ends, not only the one that needs it', async () => {
  const text =
    'f:\ns_load_dword s4, s[0:1], 0\ns_load_dword s5, s[0:1], 4\nv_mov_b32 v2, s4\ns_endpgm';
  const seen = [];
  const observer = { afterPass: (_outcome, _module, annotations) => seen.push(...annotations) };
  await run('waitcnt', text, { ...gfx942, observer, wants: { annotations: true } });
  expect(seen.map(({ causes }) => causes.map(({ location }) => location.line))).toEqual([[2, 3]]);
});

it.each(['waitcnt', 'check-waits'])(
  '%s tells the viewer what a written wait ends',
  async (pass) => {
    const text = `f:
    ds_read_b32 v1, v0
    ds_read_b32 v2, v0
    global_store_dword v0, v3, s[0:1]
    s_waitcnt lgkmcnt(1)
    s_waitcnt vmcnt(0)
    s_waitcnt expcnt(0)
    s_endpgm`;
    const seen = [];
    const observer = { afterPass: (_outcome, _module, annotations) => seen.push(...annotations) };
    await run(pass, text, { ...gfx942, observer, wants: { annotations: true } });
    const lines = ({ at, causes }) => [at, ...causes].map(({ location }) => location.line);
    expect(seen.filter(({ tag }) => tag === 'wait').map(lines)).toEqual([[5, 2], [6, 4], [7]]);
  },
);

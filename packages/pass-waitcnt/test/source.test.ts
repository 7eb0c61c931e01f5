import { describe, expect, it } from 'vitest';
import { check, expectPatch } from './support.js';

const gfx942 = { cpu: 'gfx942' };
const LOAD = 'global_load_dword v1, v0, s[0:1]';

describe('a suppression holds for its line alone', () => {
  it('for a register', async () => {
    const uses = 'v_mov_b32 v2, v1 ; gpuc-ignore: missing-wait';
    expect(await check(`f:\n${LOAD}\n${uses}\nv_mov_b32 v3, v1\ns_endpgm`, gfx942)).toEqual([
      '4 error missing-wait',
    ]);
    await expectPatch(
      'waitcnt',
      `f:\n${LOAD}\n${uses}\n+ s_waitcnt vmcnt(0)\nv_mov_b32 v3, v1\ns_endpgm`,
      gfx942,
    );
  });

  it.each([
    ['ds_read_b32 v3, v0', 'lds-dma'],
    ['s_barrier', 'barrier-lds'],
  ])('for a DMA, at a later %s', async (later, rule) => {
    const text = `f:
      global_load_lds_dword v[0:1], off
      ds_read_b32 v2, v0 offset:4096 ; gpuc-ignore: lds-dma
      ${later}
      s_endpgm`;
    expect(await check(text, gfx942)).toEqual([`4 warning ${rule}`]);
  });

  it('for vccz', async () => {
    const text = `f:
      s_mov_b32 vcc_lo, 0
      s_cbranch_vccz 1f ; gpuc-ignore: vccz
      s_cbranch_vccnz 1f
      s_nop 0
      1: s_endpgm`;
    expect(await check(text, gfx942)).toEqual(['4 error vccz']);
  });
});

describe('one line to mend gets one finding', () => {
  const pair = `${LOAD}\nv_mov_b32 v2, v1`;

  it('however often it is repeated', async () => {
    expect(await check(`f:\n.rept 8\n${pair}\n.endr\ns_endpgm`, gfx942)).toEqual([
      '4 error missing-wait',
    ]);
  });

  it('but each use of a macro gets its own', async () => {
    expect(await check(`.macro m\n${pair}\n.endm\nf:\nm\nm\ns_endpgm`, gfx942)).toHaveLength(2);
  });
});

describe('a macro that is used once', () => {
  it('keeps the argument of its wait', () =>
    expectPatch(
      'waitcnt',
      `.macro wait n
      s_waitcnt vmcnt(\\n)
      .endm
      f:
      ${LOAD}
      wait 1
      + s_waitcnt vmcnt(0)
      v_mov_b32 v2, v1
      s_endpgm`,
      gfx942,
    ));

  it('is mended at its use if that is enough', () =>
    expectPatch(
      'waitcnt',
      `.macro use
      v_mov_b32 v3, 0
      v_mov_b32 v2, v1
      .endm
      f:
      ${LOAD}
      + s_waitcnt vmcnt(0)
      use
      s_endpgm`,
      gfx942,
    ));
});

describe.each(['s_sub_u32 s4, s4, 1', 's_add_i32 s4, -1, s4', 's_addk_i32 s4, 0xffff'])(
  'a loop that counts with %s',
  (count) => {
    const skippingLoadAt = (trip) => `f:
      loop:
      s_waitcnt lgkmcnt(0)
      v_add_f32 v2, v2, v1
      s_cmp_eq_u32 s4, ${trip}
      s_cbranch_scc1 next
      ds_read_b32 v1, v0
      next:
      ${count}
      s_cmp_eq_u32 s4, 0
      s_cbranch_scc0 loop
      v_mov_b32 v1, 0
      s_endpgm`;

    it('leaves nothing pending if its last trip loads nothing', async () => {
      expect(await check(skippingLoadAt(1), gfx942)).toEqual([]);
    });

    it.each([0, 2])('does if trip %i is the one that loads nothing', async (trip) => {
      expect(await check(skippingLoadAt(trip), gfx942)).toEqual(['12 error missing-wait']);
    });
  },
);

describe('with a guarded block between a wait and a use', () => {
  const around = (wait, guarded, late) =>
    `f:\n${LOAD}\n${wait}\ns_cbranch_execz join\n${guarded}\njoin:\n${late}v_mov_b32 v2, v1\ns_endpgm`;

  it('the wait is tightened', () =>
    expectPatch(
      'waitcnt',
      around('- s_waitcnt vmcnt(1)\n+ s_waitcnt vmcnt(0)', 'v_mov_b32 v3, 0', ''),
      gfx942,
    ));

  it('but not if the block starts the operation again', () =>
    expectPatch('waitcnt', around('s_waitcnt vmcnt(1)', LOAD, '+ s_waitcnt vmcnt(0)\n'), gfx942));
});

import { definePass } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { findings, lines, plugins, run } from './support.js';

const cpu = 'gfx942';
const MFMA = 'v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], 0';
const STORE = 'global_store_dword v4, v8, s[0:1]';
const PAIR = ['v_exp_f32 v1, v0', 'v_add_f32 v30, v1, v30'];
const edited = async (passes, code, options) =>
  (await run(passes, lines(code), { cpu, ...options })).output.trim().split(/\n\s*/);

describe('check-hazards', () => {
  it('judges every producer, not just the nearest', async () => {
    const code = lines(
      'v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0',
      'v_mfma_f32_4x4x4_16b_f16 v[32:35], v[0:1], v[2:3], 0',
      'global_store_dwordx4 v4, v[30:33], s[0:1]',
      's_endpgm',
    );
    const { diagnostics } = await run('check-hazards', code, { cpu });
    expect(diagnostics.map(({ data }) => [data.found, data.needed])).toEqual([[1, 11]]);
  });

  it('reports one cause once', async () => {
    const macro = ['.macro pair', ...PAIR, '.endm', 'pair', 'pair', MFMA, STORE, STORE, 's_endpgm'];
    const { diagnostics } = await run('check-hazards', lines(macro), { cpu });
    expect(diagnostics.map(({ location, repeats }) => [location.line, repeats?.length])).toEqual([
      [5, 1],
      [8, undefined],
    ]);
  });

  it('folds the findings of a rule that a function breaks throughout', async () => {
    const check = async (count) =>
      (
        await run('check-hazards', lines(...Array(count).fill(PAIR), MFMA, STORE, 's_endpgm'), {
          cpu,
        })
      ).diagnostics;
    expect(await check(8)).toHaveLength(9);
    const [all, ...others] = await check(9);
    expect(others.map(({ rule }) => rule)).toEqual(['matrix-hazard']);
    expect([all.location, ...all.repeats].map(({ line }) => line)).toEqual([
      2, 4, 6, 8, 10, 12, 14, 16, 18,
    ]);
    expect(all.notes.at(-1).message).toMatch(/throughout: here, and in 7 more places/);
  });

  it("lets no warning's cure hide an error", async () => {
    const code = lines(MFMA, 'v_mov_b32 v20, v8', STORE, 's_endpgm');
    expect(await findings(code, { cpu })).toEqual(['2 matrix-result-hazard', '3 matrix-hazard']);
  });

  it('follows calls and returns', async () => {
    const call = [
      's_getpc_b64 s[4:5]',
      's_add_u32 s4, s4, f@rel32@lo+4',
      's_addc_u32 s5, s5, f@rel32@hi+12',
      's_swappc_b64 s[30:31], s[4:5]',
    ];
    const code = lines(
      '.type f,@function',
      'f:',
      MFMA,
      's_setpc_b64 s[30:31]',
      '.type k,@function',
      'k:',
      call,
      STORE,
      's_endpgm',
    );
    expect(await findings(code, { cpu })).toEqual(['11 matrix-hazard']);
  });

  it('says once that code is unknown, however many checks stop there', async () => {
    const { diagnostics } = await run(
      'check-hazards,check-waits',
      lines('.long 0xffffffff', 's_endpgm'),
      { cpu },
    );
    expect(diagnostics.map(({ rule }) => rule)).toEqual(['unknown-code']);
  });
});

describe('hazards', () => {
  it('leaves warnings unless it is strict', async () => {
    const code = [MFMA, 'v_mov_b32 v20, v8', 's_endpgm'];
    expect(await edited('hazards', code)).toEqual(code);
    expect(await edited('hazards<strict>', code)).toEqual(code.toSpliced(1, 0, 's_nop 6'));
  });

  it('raises an s_nop anywhere between the two, but none ahead of them', async () => {
    const code = ['s_nop 0', MFMA, 's_nop 1', 's_mov_b32 s9, 0', STORE, 's_endpgm'];
    expect(await edited('hazards', code)).toEqual(code.with(2, 's_nop 5'));
  });

  it('mends a macro once, and keeps a numeric branch over it right', async () => {
    const code = ['.macro pair', ...PAIR, '.endm', 's_cbranch_scc0 4', 'pair', 'pair', 's_endpgm'];
    expect(await edited('hazards', code)).toEqual(
      code.with(4, 's_cbranch_scc0 6').toSpliced(2, 0, 's_nop 0'),
    );
  });

  it('adds nothing ahead of a repetition whose body needs the cure anyway', async () => {
    const shuffle = 'v_mov_b32 v0, v0 row_shr:1';
    const code = ['v_mov_b32 v0, 0', '.rept 3', shuffle, '.endr', 's_endpgm'];
    expect(await edited('hazards<strict>', code)).toEqual(code.toSpliced(2, 0, 's_nop 1'));
    const once = code.with(2, 'v_mov_b32 v1, v0 row_shr:1');
    expect(await edited('hazards<strict>', once)).toEqual(once.toSpliced(1, 0, 's_nop 1'));
  });

  it('mends MIR', async () => {
    const body = [
      '$vgpr1 = V_EXP_F32_e32 $vgpr0, implicit $mode, implicit $exec',
      '$vgpr2 = V_MOV_B32_e32 $vgpr1, implicit $exec',
      'S_ENDPGM 0',
    ];
    const code = [
      '---',
      'name: k',
      'body: |',
      '  bb.0:',
      ...body.map((line) => `    ${line}`),
      '...',
    ];
    expect((await edited('hazards', code, { name: 'test.mir' })).slice(4, -1)).toEqual(
      body.toSpliced(1, 0, 'S_NOP 0'),
    );
  });
});

describe('hazards<trim>', () => {
  it('keeps what the rules need, opt-in ones included, and counts the rest', async () => {
    const mask = ['v_cmp_eq_u32 vcc, v0, v1', 's_nop 7', 'v_cndmask_b32 v2, v0, v1, vcc'];
    const code = [MFMA, 's_nop 15', STORE, 's_nop 3', ...mask, 's_endpgm'];
    expect(await edited('hazards<trim>', code)).toEqual(
      code.with(1, 's_nop 6').with(5, 's_nop 1').toSpliced(3, 1),
    );
    const { passes } = await run('check-hazards', lines(code), { cpu, wants: { results: true } });
    expect(passes[0].results[0].result).toMatchObject({
      waitStates: 28,
      spareWaitStates: 19,
      spareCycles: 76,
    });
  });

  it('trims far from a condition, and beside a plain count', async () => {
    const ahead = [
      '.ifdef BIG',
      MFMA,
      '.endif',
      's_mov_b32 s8, 0',
      '.rept 30',
      's_mov_b32 s9, 0',
      '.endr',
    ];
    const code = [...ahead, 's_nop 6', STORE, 's_endpgm'];
    expect(await edited('hazards<trim>', code)).toEqual([...ahead, STORE, 's_endpgm']);
  });

  it.each([
    ['a loop head', ['s_mov_b32 s0, 0', 's_nop 0', '.L:', 's_cbranch_scc0 .L']],
    ['a message', ['s_nop 3', 's_sendmsg 1']],
    ['a call', ['v_mov_b32 v0, 0', 's_nop 3', 's_swappc_b64 s[30:31], s[4:5]']],
    ['a symbol', ['N = 3', 's_nop N', 's_mov_b32 s0, 0']],
    ['a skipped producer', ['.ifdef BIG', MFMA, '.endif', 's_mov_b32 s9, 0', 's_nop 5', STORE]],
    ['a skipped consumer', [MFMA, 's_nop 6', '.L:', '.ifdef BIG', STORE, '.endif']],
    [
      'optional code between',
      [MFMA, 's_nop 6', '.ifndef SMALL', 's_mov_b32 s9, 0', '.endif', STORE],
    ],
    [
      'a count that may vary',
      ['N = 7', MFMA, '.rept N', 's_mov_b32 s9, 0', '.endr', 's_nop 6', STORE],
    ],
    ['a run of loads', ['s_load_dword s4, s[0:1], 0', 's_nop 0', 's_load_dword s0, s[2:3], 0']],
  ])('leaves padding at %s', async (_, code) => {
    expect(await edited('hazards<trim>', [...code, 's_endpgm'])).toEqual([...code, 's_endpgm']);
  });
});

it("refuses any pass's edit that opens a hazard", async () => {
  const shorten = definePass({
    name: 'shorten',
    summary: 'Shortens the second instruction',
    levels: ['machine'],
    run: (func) => func.replace(func.blocks[0].instructions[1], 's_nop 2'),
  });
  const options = { cpu, plugins: [...plugins, { apiVersion: 1, passes: [shorten] }] };
  for (const nop of ['s_nop 6', 's_nop 3']) {
    await expect(run('shorten', lines(MFMA, nop, STORE, 's_endpgm'), options)).rejects.toThrow(
      /would make a hazard.*MFMA/,
    );
  }
});

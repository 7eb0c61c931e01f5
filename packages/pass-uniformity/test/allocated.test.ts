import { generateMaskedKernel } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { analyseMachineCode, divergentLines, observedLines } from './allocated-support.js';

/** Lines that end in `; divergent` must be, and no others. Returns the verdicts. */
async function check(text, cpu = 'gfx900', name = 'k.s') {
  const analyses = await analyseMachineCode(name, text, cpu);
  const marked = text
    .split('\n')
    .flatMap((line, at) => (line.endsWith('; divergent') ? [at + 1] : []));
  expect([...divergentLines(analyses)].sort((a, b) => a - b)).toEqual(marked);
  return analyses[0].verdicts();
}

function chainOf(verdict) {
  const chain = [];
  for (let at = verdict; at !== undefined; at = at.cause.from) {
    chain.push(`${at.cause.kind} ${at.instruction?.opcode ?? at.name}`);
  }
  return chain;
}

describe('allocated code', () => {
  it('mixes the writes of an if only once the lanes are back', async () => {
    const verdicts = await check(`k:
      v_mov_b32 v1, 0
      v_mov_b32 v4, s4
      v_cmp_lt_u32 vcc, s2, v0 ; divergent
      s_and_saveexec_b64 s[0:1], vcc ; divergent
      s_cbranch_execz .Lend
      v_mov_b32 v1, 1
      v_add_u32 v2, v1, v4
    .Lend:
      s_or_b64 exec, exec, s[0:1]
      v_add_u32 v5, v4, v4
      v_add_u32 v3, v1, v1 ; divergent
      s_endpgm`);
    expect(chainOf(verdicts.at(-1))).toEqual([
      'join v_add_u32',
      'data s_and_saveexec_b64',
      'data v_cmp_lt_u32',
      'source v0',
    ]);
  });

  it('keeps a counter uniform in a divergent loop, but not after it', async () => {
    const verdicts = await check(`k:
      v_mov_b32 v1, 0
      v_mov_b32 v4, s4
      s_mov_b64 s[0:1], 0
    .Lloop:
      v_add_u32 v1, v4, v1
      v_cmp_lt_u32 vcc, v0, v1 ; divergent
      s_or_b64 s[0:1], vcc, s[0:1]
      s_andn2_b64 exec, exec, s[0:1] ; divergent
      s_cbranch_execnz .Lloop
      s_or_b64 exec, exec, s[0:1]
      v_mov_b32 v5, v4
      v_mov_b32 v2, v1 ; divergent
      s_endpgm`);
    expect(chainOf(verdicts.at(-1)).slice(0, 2)).toEqual(['exit v_mov_b32', 'data s_andn2_b64']);
  });

  it('joins scalar branches without divergence', () =>
    check(`k:
      v_mov_b32 v1, 0
      s_cbranch_scc1 .Lend
      v_mov_b32 v1, 1
    .Lend:
      v_mov_b32 v2, v1
      s_endpgm`));

  it('follows lane masks bit by bit', () =>
    check(`k:
      v_mov_b32 v1, s4
      s_cselect_b64 s[0:1], -1, 0
      v_cndmask_b32 v2, 0, v1, s[0:1]
      v_cmp_lt_u32 vcc, s2, v1
      v_cndmask_b32 v2, 0, v1, vcc
      v_cndmask_b32 v2, 0, v1, s[8:9] ; divergent
      s_mov_b32 s1, 5
      v_cndmask_b32 v2, 0, v1, s[0:1] ; divergent
      v_readfirstlane_b32 s3, v2
      v_mov_b32 v2, s3
      s_endpgm`));

  it('takes lanes that whole-wave code turns on to hold anything', () =>
    check(`k:
      v_mov_b32 v1, 0
      s_or_saveexec_b64 s[0:1], -1
      v_mov_b32 v2, v1 ; divergent
      v_mov_b32 v3, 0
      s_mov_b64 exec, s[0:1] ; divergent
      v_mov_b32 v4, v3
      v_mov_b32 v4, v1
      s_endpgm`));

  it('knows the sources of divergence', () =>
    check(`k:
      v_mov_b32 v1, 0
      global_load_dword v2, v1, s[0:1]
      ds_read_b32 v2, v1
      scratch_load_dword v2, off, s2 ; divergent
      global_atomic_add v2, v1, v1, s[0:1] glc ; divergent
      v_mbcnt_lo_u32_b32 v2, -1, 0 ; divergent
      global_load_short_d16_hi v2, v1, s[0:1] ; divergent
      v_mov_b32_dpp v3, v1 row_shr:1 ; divergent
      s_swappc_b64 s[30:31], s[4:5] ; divergent
      v_mov_b32 v2, v1 ; divergent
      s_endpgm`));

  it("sees through MIR's marks on a split copy, and uses its memory operands", () =>
    check(
      `---
name: f
body: |
  bb.0:
    $vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec, implicit-def $vgpr0_vgpr1, implicit $sgpr0_sgpr1
    $vgpr2 = V_MOV_B32_e32 $vgpr1, implicit $exec ; divergent
    $vgpr1 = V_MOV_B32_e32 $sgpr1, implicit $exec
    $vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32), addrspace 1)
    $vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32)) ; divergent
    S_ENDPGM 0
...
`,
      'gfx900',
      'f.mir',
    ));

  it('stays precise in loops a thousand deep', async () => {
    const depths = Array.from({ length: 1000 }, (_, depth) => depth);
    const heads = depths.map((depth) => `.L${depth}:\nv_add_u32 v1, 1, v1`);
    const latches = depths.map((depth) => `s_cbranch_scc1 .L${depth}`).reverse();
    await check(
      ['k:', 'v_mov_b32 v1, 0', ...heads, ...latches, 'v_mov_b32 v2, v1', 's_endpgm'].join('\n'),
    );
  });

  it('calls nothing uniform on which lanes disagree', { timeout: 60_000 }, async () => {
    for (let seed = 0; seed < 120; seed++) {
      const [waveSize, cpu] = seed % 2 === 0 ? [64, 'gfx900'] : [32, 'gfx1030'];
      const text = generateMaskedKernel(seed, { waveSize, wild: seed % 4 < 2 });
      const called = divergentLines(await analyseMachineCode('k.s', text, cpu));
      const observed = observedLines(text, waveSize, [4 * seed, 4 * seed + 3], 300);
      expect(
        [...observed].filter((line) => !called.has(line)),
        `seed ${seed}`,
      ).toEqual([]);
    }
  });
});

it.each([
  ['s_setvskip s0, 0', 's_setvskip 0, 0'],
  ['s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0', 's_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0'],
])('keeps the old value of what %s may skip', async (on, off) => {
  const text = `k:
    v_mov_b32 v1, v0
    v_cmp_eq_u32 vcc, v0, v1
    ${on}
    s_cbranch_scc0 1f
1:  v_mov_b32 v1, 1
    v_cmp_eq_u32 vcc, s0, s0
    ${off}
    v_mov_b32 v20, v1
    v_cndmask_b32 v21, 0, 1, vcc
    v_mov_b32 v1, 2
    v_mov_b32 v22, v1
    s_endpgm`;
  const lines = divergentLines(await analyseMachineCode('k.s', text, 'gfx942'));
  expect([9, 10, 12].map((line) => lines.has(line))).toEqual([true, true, false]);
});

it('trusts no register once an unknown mode may index them', async () => {
  const text = `k:
    s_setreg_b32 hwreg(HW_REG_MODE, 27, 1), s0
    v_mov_b32 v1, 1
    v_mov_b32 v2, v1
    s_endpgm`;
  expect(divergentLines(await analyseMachineCode('k.s', text, 'gfx900'))).toContain(4);
});

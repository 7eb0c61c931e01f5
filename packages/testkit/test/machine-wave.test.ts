import { expect, it } from 'vitest';
import { generateMaskedKernel, haveSameEffects, runMachineWaves } from '@gpuc/testkit';

const runOf = (text, seed = 0) => runMachineWaves(text, { waveSize: 64, seed })[0];

it('sees lanes that hold different writes, and only those', () => {
  const { divergentLines } = runOf(`k:
    v_mov_b32 v1, 0
    v_cmp_lt_u32 vcc, s2, v0
    s_and_saveexec_b64 s[0:1], vcc
    v_mov_b32 v1, 1
    v_add_u32 v2, v1, v1
    s_or_b64 exec, exec, s[0:1]
    v_add_u32 v3, v1, v1`);
  expect([...divergentLines]).toEqual([3, 4, 8]);
});

it('runs scalar code with no lane on, in MIR too', () => {
  const mir = (branch) => `name: f
body: |
  bb.0:
    $sgpr0_sgpr1 = S_AND_SAVEEXEC_B64 0, implicit-def $exec, implicit-def $scc, implicit $exec
    ${branch}
  bb.1:
    $sgpr4 = S_MOV_B32 1
  bb.2:
    $exec = S_MOV_B64 $sgpr0_sgpr1
    GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr1, $sgpr4_sgpr5, 0, 0, implicit $exec`;
  const skipping = runOf(mir('S_CBRANCH_EXECZ %bb.2, implicit $exec'));
  expect(skipping.skipsTaken).toBe(1);
  expect(skipping.effects).toHaveLength(64);
  expect(haveSameEffects(skipping, runOf(mir('')))).toBe(false);
});

it('catches the blind removal of skip branches from generated kernels', () => {
  const seeds = Array.from({ length: 40 }, (_, seed) => seed);
  const caught = seeds.filter((seed) => {
    const text = generateMaskedKernel(seed, { waveSize: 64 });
    return !haveSameEffects(runOf(text, 1), runOf(text.replace(/s_cbranch_execz.*/g, ''), 1));
  });
  expect(caught.length).toBeGreaterThan(3);
});

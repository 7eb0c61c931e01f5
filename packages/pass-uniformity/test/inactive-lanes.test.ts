import { readFileSync } from 'node:fs';
import { findDisagreements, generateKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { analyse, wronglyUniform } from './support.js';

const read = (name) => readFileSync(new URL(`inactive-lanes/${name}`, import.meta.url), 'utf8');
const gfx942 = { target: { cpu: 'gfx942' } };

it('judges each value of lane-intrinsics.ll as its name says', async () => {
  const verdicts = (await analyse(read('lane-intrinsics.ll'))).flatMap(({ func, facts }) =>
    func.blocks[0].instructions
      .filter(({ name }) => name !== '')
      .map((value) => [value.name, facts.isDivergent(value)]),
  );
  expect(verdicts).toHaveLength(8);
  expect(verdicts).toEqual(verdicts.map(([name]) => [name, name.startsWith('divergent')]));
});

it('finds divergence in whole-wave code of a work-group of one', async () => {
  const [{ func, facts }] = await analyse(read('single-lane-wwm.ll'));
  for (const name of ['all', 'next', 'sum']) expect(facts.isDivergent(func.value(name))).toBe(true);
  const { results } = findDisagreements(func, { seed: 1, activeLanes: 1 });
  expect([...results].map(({ name }) => name)).toEqual(['all']);
});

it('calls no value uniform on which lanes disagree, where they read each other', async () => {
  for (let seed = 0; seed < 100; seed++) {
    const text = generateKernel(seed, { crossLane: true, irreducible: seed % 2 === 1 });
    const [{ func, facts }] = await analyse(text, gfx942);
    expect(wronglyUniform(func, facts, 3), `seed ${seed}`).toEqual([]);
  }
});

it.each([
  ['permlane64.i32(i32 %n)', true],
  ['set.inactive.i32(i32 %n, i32 7)', true],
  ['wave.shuffle.i32(i32 %n, i32 %other)', true],
  ['ds.bpermute(i32 %address, i32 %n)', true],
  ['wave.shuffle.i32(i32 %id, i32 7)', false],
  ['readfirstlane.i32(i32 %id)', false],
])('simulates %s with lanes that are off', async (call, disagrees) => {
  const [{ func, facts }] = await analyse(
    `target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k(i32 %n) {
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %other = add i32 %id, 1
      %address = mul i32 %other, 4
      %x = call i32 @llvm.amdgcn.${call}
      ret void
    }`,
    gfx942,
  );
  const x = func.value('x');
  const differs = (activeLanes) => findDisagreements(func, { seed: 1, activeLanes }).results.has(x);
  expect([differs(8), differs(6), facts.isDivergent(x)]).toEqual([false, disagrees, disagrees]);
});

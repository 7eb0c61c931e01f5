// Generated assembly, judged by a simulator of the bytes that llvm-mc makes of it.
// GPUC_SEEDS=FIRST..END chooses the programs. This suite needs no shared folder.
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { compareWithBytes, generateAssembly } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { full } from './support.js';

const SEEDS_PER_TEST = 10_000;
const seeds = process.env.GPUC_SEEDS ?? (full ? '0..100000' : '1000..1600');
const [first, end] = (/^(\d+)\.\.(\d+)$/.exec(seeds) ?? []).slice(1).map(Number);
if (!(first < end)) throw new Error(`GPUC_SEEDS must be like 0..1000, not '${seeds}'`);

const ranges = Array.from({ length: Math.ceil((end - first) / SEEDS_PER_TEST) }, (_, index) => {
  const from = first + index * SEEDS_PER_TEST;
  return [from, Math.min(from + SEEDS_PER_TEST, end)];
});

it.each(ranges)('seeds %i..%i', async (from, to) => {
  const programs = Array.from({ length: to - from }, (_, at) =>
    generateAssembly({ seed: from + at }),
  );
  const { faults, counts } = await compareWithBytes(programs, {
    plugins: [amdgpu, waitcnt],
    check: 'check-waits',
    repairs: ['waitcnt', 'waitcnt<relax>'],
    llvmMc: 'llvm-mc-22',
  });
  console.log(JSON.stringify(counts));
  const shortest = faults
    .map(({ seed }) => programs[seed - from])
    .sort((a, b) => a.text.length - b.text.length)
    .at(0);
  expect(faults, `the shortest, of seed ${shortest?.seed}:\n${shortest?.text}`).toEqual([]);
  // Giving up is safe, so it must stay rare for the rest to mean anything.
  expect(counts.incomplete + counts.refused).toBeLessThan(5 + counts.programs * 0.08);
});

import { generateResourceKernel } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { effectsAlone, rewrite, runTogether } from './support.js';

const KERNELS = Number(process.env.GPUC_FUZZ_ROUNDS ?? 32);
/** 129 has a constant resource in an irreducible loop, which the analysis does not trust. */
const seeds = [...new Set([...Array(KERNELS).keys(), 129])];

/** Any 32 seeds in a row cover each number of resources and of checks. */
function caseFor(seed, target) {
  const text = generateResourceKernel(seed, { target, resources: 1 + (seed % 32) });
  const passes = `resloop<always;unroll=${1 + ((seed + (seed >> 5)) % 8)}>`;
  return { text, passes, argument: (index) => BigInt(index === 0 ? seed % 16 : 4096) };
}

describe.each(['xe', 'amdgpu'])('generated kernels for %s', (target) => {
  it.each(seeds)('give each lane what it gets alone, seed %i', async (seed) => {
    const { text, passes, argument } = caseFor(seed, target);
    const output = await rewrite(text, passes);
    const { effects, nonUniformAccesses } = runTogether(output, argument);
    expect(nonUniformAccesses.map((access) => access.text)).toEqual([]);
    expect(effects).toEqual(effectsAlone(text, argument));
    expect((await rewrite(output, passes)) === output, 'a second run changes nothing').toBe(true);
  });

  describeWithLlvm('opt', () => {
    it.each(seeds.filter((seed) => KERNELS > 32 || seed < 8))('verifies seed %i', async (seed) => {
      const { text, passes } = caseFor(seed, target);
      runTool('opt-22', ['-passes=verify', '-disable-output'], await rewrite(text, passes));
    });
  });
});

describe('generated shaders, in which LLVM builds no loop on a scalar offset', () => {
  it.each(seeds.slice(-12))('give each lane what it gets alone, seed %i', async (seed) => {
    const { text: kernel, argument } = caseFor(seed, 'amdgpu');
    const text = kernel
      .replace('amdgpu_kernel', 'amdgpu_cs')
      .replace('i32 %uniform', 'i32 inreg %uniform');
    const output = await rewrite(text);
    expect(runTogether(output, argument).effects).toEqual(effectsAlone(text, argument));
    expect((await rewrite(output)) === output, 'a second run changes nothing').toBe(true);
  });
});

it(
  'gives each lane what it gets alone, in loops on the index of a table',
  { timeout: 0 },
  async () => {
    const kernels = Math.ceil(KERNELS / 4);
    let onIndex = 0;
    for (let seed = 0; seed < kernels; seed++) {
      const options = { target: 'amdgpu', resources: 1 + ((5 * seed) % 32), fromTable: true };
      const text = generateResourceKernel(seed, options);
      const { argument } = caseFor(seed, 'amdgpu');
      const output = await rewrite(text);
      onIndex += Number(output.includes('%first.key'));
      expect(runTogether(output, argument).effects, `seed ${seed}`).toEqual(
        effectsAlone(text, argument),
      );
    }
    if (process.env.GPUC_FUZZ_ROUNDS)
      console.log(`${onIndex} of ${kernels} kernels loop on an index`);
    expect(onIndex).toBeGreaterThan(kernels / 2);
  },
);

describe('the wave interpreter', () => {
  const { text, argument } = caseFor(7, 'xe');

  it('sees non-uniform resources before the pass has run', () => {
    expect(runTogether(text, argument).nonUniformAccesses).not.toEqual([]);
  });

  it('sees a loop that serves lanes with the wrong resource', async () => {
    const output = (await rewrite(text)).replace(
      /icmp eq (ptr \S+) (%\S+), %\S+/g,
      'icmp eq $1 $2, $2',
    );
    expect(runTogether(output, argument).effects).not.toEqual(effectsAlone(text, argument));
  });

  it('sees a store or an atomic that is not behind its branch', async () => {
    const output = (await rewrite(text)).replace(
      /br i1 \S+, (label %partial_send)/g,
      'br i1 true, $1',
    );
    expect(runTogether(output, argument).effects.flat().length).toBeGreaterThan(
      effectsAlone(text, argument).flat().length,
    );
  });
});

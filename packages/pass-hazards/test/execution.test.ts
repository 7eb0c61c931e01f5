import { generateWaitStateProgram, simulateWaitStates } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { run } from './support.js';

const SEEDS = process.env.GPUC_FULL === '1' ? 2000 : 150;
// The simulator knows nothing of replays.
const options = { cpu: 'gfx942:xnack-' };

describeWithLlvm('against the bytes', () => {
  const programs = Array.from({ length: SEEDS }, (_, seed) => generateWaitStateProgram(seed));
  const faultySeeds = (all) =>
    simulateWaitStates(all, 'llvm-mc-22').flatMap((early, seed) =>
      early.length > 0 ? [seed] : [],
    );

  it('flags just the programs in which a register is used too soon', async () => {
    const flagged = [];
    for (const [seed, { text }] of programs.entries()) {
      if ((await run('check-hazards', text, options)).diagnostics.length > 0) flagged.push(seed);
    }
    expect(flagged).toEqual(faultySeeds(programs));
    expect(flagged.length / SEEDS).toBeGreaterThan(0.2);
    expect(flagged.length / SEEDS).toBeLessThan(0.9);
  });

  it.each(['hazards<strict>', 'hazards<strict;trim>'])('%s leaves no such use', async (passes) => {
    const mended = [];
    for (const { text, entry } of programs) {
      mended.push({ entry, text: (await run(passes, text, options)).output });
    }
    expect(faultySeeds(mended)).toEqual([]);
  });
});

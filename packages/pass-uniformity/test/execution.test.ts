import { generateKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { analyse, wronglyUniform } from './support.js';

it.each([false, true])(
  'calls no value uniform on which lanes disagree (irreducible: %s)',
  async (irreducible) => {
    for (let seed = 100_000; seed < 100_150; seed++) {
      const [{ func, facts }] = await analyse(
        generateKernel(seed, { irreducible, blocks: 5 + (seed % 16) }),
      );
      expect(wronglyUniform(func, facts, 5), `seed ${seed}`).toEqual([]);
    }
  },
);

it('would catch an analysis that knew nothing of joins, or of loop exits', async () => {
  const caught = { joins: 0, exits: 0 };
  for (let seed = 0; seed < 40; seed++) {
    const [{ func, facts }] = await analyse(generateKernel(seed));
    const isDivergent = (value) => facts.isDivergent(value);
    const isDivergentUse = (user, index) => facts.isDivergentUse(user, index);
    const noJoins = {
      isDivergent: (value) =>
        value.opcode === 'phi' ? value.operands.some(isDivergent) : isDivergent(value),
      isDivergentUse,
    };
    const noExits = {
      isDivergent,
      isDivergentUse: (user, index) => isDivergent(user.operands[index]),
    };
    caught.joins += wronglyUniform(func, noJoins, 5).length;
    caught.exits += wronglyUniform(func, noExits, 5).length;
  }
  expect(caught.joins).toBeGreaterThan(0);
  expect(caught.exits).toBeGreaterThan(0);
});

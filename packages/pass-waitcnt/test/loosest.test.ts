import { generateWaitProgram, loosenEachWait, simulateWaits } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { run } from './support.js';

const CHIPS = ['gfx900', 'gfx942', 'gfx1030', 'gfx1201'];
const SHAPES = ['contiguous', 'nested', 'discontiguous', 'irreducible'] as const;
const SEEDS = Number(process.env.GPUC_SEEDS ?? 6);

const programs = CHIPS.flatMap((chip) => SHAPES.map((shape) => ({ chip, shape })));

it.each(programs)('no wait in $shape loops for $chip could be looser', async ({ chip, shape }) => {
  const options = { name: 'test.mir', cpu: chip };
  for (let seed = 0; seed < SEEDS; seed++) {
    const text = generateWaitProgram({
      seed,
      chip,
      shape,
      format: 'mir',
      backEdges: 1 + (seed % 8),
    });
    const { output } = await run('waitcnt', text, options);
    for (const loosened of loosenEachWait(output, chip)) {
      const { diagnostics } = await run('check-waits', loosened.text, options);
      expect(diagnostics, `seed ${seed}, line ${loosened.line}`).not.toEqual([]);
    }
  }
});

it.each(programs)(
  'relaxed $shape loops for $chip are safe, and stall no more',
  async ({ chip, shape }) => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const text = generateWaitProgram({
        seed,
        chip,
        shape,
        format: 'asm',
        backEdges: 1 + (seed % 8),
      });
      const right = await run('waitcnt<strict>', text, { cpu: chip });
      const eager = right.output
        .replace(/cnt\(\d+\)/g, 'cnt(0)')
        .replace(/(s_wait_\w+) \w+/g, '$1 0');
      const { output, statistics } = await run('waitcnt<relax>', eager, { cpu: chip });
      expect(simulateWaits(output, chip), `seed ${seed}`).toEqual([]);
      expect(statistics['modelled stall cycles after']).toBeLessThanOrEqual(
        statistics['modelled stall cycles before'],
      );
      expect((await run('check-waits', output, { cpu: chip })).diagnostics).toEqual([]);
    }
  },
);

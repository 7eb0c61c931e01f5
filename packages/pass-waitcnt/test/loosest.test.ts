import { generateWaitProgram, loosenEachWait, simulateWaits } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { run } from './support.js';

const CHIPS = ['gfx900', 'gfx942', 'gfx1030', 'gfx1201'];
const SHAPES = ['contiguous', 'nested', 'discontiguous', 'irreducible'] as const;
const SEEDS = Number(process.env.GPUC_SEEDS ?? 6);

const programs = CHIPS.flatMap((chip) => SHAPES.map((shape) => ({ chip, shape })));

it.each(programs)(
  'no wait in $shape loops for $chip could be looser, unless it is hoisted',
  async ({ chip, shape }) => {
    const options = { name: 'test.mir', cpu: chip };
    for (let seed = 0; seed < SEEDS; seed++) {
      const program = generateWaitProgram({
        seed,
        chip,
        shape,
        format: 'mir',
        backEdges: 1 + (seed % 8),
      });
      // Beside a flat access, older chips are given zero whatever the order proves.
      const text = chip.startsWith('gfx9') ? program.replace(/.*FLAT_.*\n/g, '') : program;
      const { output, passes } = await run('waitcnt', text, {
        ...options,
        wants: { results: true },
      });
      const waitLines = output
        .split('\n')
        .flatMap((line, i) => (line.includes('S_WAIT') ? i + 1 : []));
      const { changes } = passes[0].results[0].result as {
        changes: { text: string; reason: string }[];
      };
      const waits = changes.filter((change) => change.text.startsWith('S_WAIT'));
      expect(waits).toHaveLength(waitLines.length);
      for (const loosened of loosenEachWait(output, chip)) {
        const isHoisted = waits[waitLines.indexOf(loosened.line)].reason.includes('later code');
        if (isHoisted) continue;
        const { diagnostics } = await run('check-waits', loosened.text, options);
        expect(diagnostics, `seed ${seed}, line ${loosened.line}`).not.toEqual([]);
      }
    }
  },
);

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

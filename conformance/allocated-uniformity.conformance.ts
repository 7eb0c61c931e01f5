import { readFileSync } from 'node:fs';
import { generateMaskedKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import {
  analyseMachineCode,
  divergentLines,
  observedLines,
} from '../packages/pass-uniformity/test/allocated-support.js';
import { corpusSample, full } from './support.js';

const files = [...corpusSample('.nowait.mir'), ...corpusSample('.s')].filter(
  ({ program }) => full || program !== 'basic',
);

it.each(files)('lanes agree wherever $title is called uniform', async ({ path, chip }) => {
  const text = readFileSync(path, 'utf8');
  const called = divergentLines(await analyseMachineCode(path, text, chip));
  const observed = observedLines(text, chip.startsWith('gfx9') ? 64 : 32, [0, 1, 3], 800);
  expect(observed.size).toBeGreaterThan(0);
  expect([...observed].filter((line) => !called.has(line))).toEqual([]);
});

it(
  'lanes agree wherever a generated kernel is called uniform',
  { timeout: 1_800_000 },
  async () => {
    const wrong = [];
    const totals = { called: 0, observed: 0 };
    for (let seed = 1000; seed < (full ? 11_000 : 1400); seed++) {
      const waveSize = seed % 2 === 0 ? 64 : 32;
      const text = generateMaskedKernel(seed, { waveSize, wild: seed % 4 < 2 });
      const called = divergentLines(
        await analyseMachineCode('k.s', text, waveSize === 64 ? 'gfx900' : 'gfx1030'),
      );
      const observed = observedLines(
        text,
        waveSize,
        [0, 1, 2, 3].map((n) => 4 * seed + n),
        400,
      );
      if ([...observed].some((line) => !called.has(line))) wrong.push(seed);
      totals.called += called.size;
      totals.observed += observed.size;
    }
    expect(wrong).toEqual([]);
    // Calling everything divergent would pass the test above.
    expect(totals.observed / totals.called).toBeGreaterThan(0.5);
  },
);

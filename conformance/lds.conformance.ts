// The LDS analysis beside the work-group interpreter, on generated kernels and on the corpus.
// GPUC_LDS_SEEDS=FIRST..END chooses the generated kernels, which need no shared folder.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ldsConflictsIn, runWorkGroup } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { analyse, judge, run, wrongAddresses } from '../packages/pass-lds/test/support.js';
import { corpus, corpusSample, full } from './support.js';

const seeds = process.env.GPUC_LDS_SEEDS ?? (full ? '0..20000' : '1000..1150');
const [first, end] = (/^(\d+)\.\.(\d+)$/.exec(seeds) ?? []).slice(1).map(Number);
if (!(first < end)) throw new Error(`GPUC_LDS_SEEDS must be like 0..1000, not '${seeds}'`);

it(`agrees with the interpreter on seeds ${seeds}`, async () => {
  const counts = { accesses: 0, undecided: 0, witnesses: 0 };
  const faults = [];
  for (let seed = first; seed < end; seed++) {
    const verdict = await judge(seed);
    for (const name of Object.keys(counts)) counts[name] += verdict[name];
    faults.push(...verdict.faults);
  }
  console.log(JSON.stringify(counts));
  expect(faults).toEqual([]);
});

/** The pairs of lines that race in a run of 256 work-items, and those that the analysis reports. */
async function racesIn(text, chip) {
  const events = runWorkGroup(text, {
    workItems: 256,
    argument: (name) => (name === 'load' ? 64 : 0),
  });
  const said = await analyse(text, 256, chip);
  expect(wrongAddresses(said, events)).toEqual([]);
  const pair = (lines) => lines.toSorted((a, b) => a - b).join();
  const seen = ldsConflictsIn(events).filter(({ kind, isHarmful }) => kind === 'race' && isHarmful);
  return {
    seen: new Set(seen.map(({ earlier, at }) => pair([earlier, at]))),
    reported: new Set(said.races.map(pair)),
  };
}

describe.skipIf(corpus === undefined)('the corpus', () => {
  it('gets no error from the addresses', async () => {
    const errors = [];
    for (const { path } of full ? corpusSample('.s') : corpusSample('.s').slice(0, 4)) {
      const { diagnostics } = await run(readFileSync(path, 'utf8'), { passes: 'check-lds' });
      errors.push(...diagnostics.filter(({ severity }) => severity === 'error'));
    }
    expect(errors).toEqual([]);
  });

  // The interpreter knows gfx9 alone. The other kernels have no barrier, or no plain write.
  const kernels =
    /^(?:gemm_double_buffered|transpose|same_slots\w+|reduce|stencil):[^]*?(?=^\s*\.section)/gm;
  it.each(full ? ['gfx900', 'gfx90a', 'gfx942', 'gfx950'] : ['gfx942'])(
    'shows nine in ten of the races that deleting a barrier of tiles makes on %s',
    async (chip) => {
      const counts = { barriers: 0, harmful: 0, noticed: 0, races: 0, reported: 0 };
      for (const text of readFileSync(join(corpus, chip, 'tiles.s'), 'utf8').match(kernels)) {
        const before = await racesIn(text, chip);
        for (const { index } of text.matchAll(/s_barrier/g)) {
          const { seen, reported } = await racesIn(
            `${text.slice(0, index)};${text.slice(index)}`,
            chip,
          );
          expect([...reported].filter((race) => !seen.has(race))).toEqual([]);
          const added = [...seen].filter((race) => !before.seen.has(race));
          const shown = added.filter((race) => reported.has(race));
          counts.barriers++;
          counts.harmful += Number(added.length > 0);
          counts.noticed += Number(shown.length > 0);
          counts.races += added.length;
          counts.reported += shown.length;
        }
      }
      console.log(chip, JSON.stringify(counts));
      expect(counts.harmful).toBeGreaterThan(4);
      expect(counts.reported).toBeGreaterThanOrEqual(0.9 * counts.races);
    },
  );
});

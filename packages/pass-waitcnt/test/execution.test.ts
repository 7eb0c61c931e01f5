// Generated loops, judged by a simulator that shares nothing with the pass.
import { runPipeline } from '@gpuc/ir';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { generateWaitProgram, loosenEachWait, simulateWaits } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';

// prettier-ignore
const CHIPS = [
  'gfx600', 'gfx700', 'gfx803', 'gfx900', 'gfx908', 'gfx90a', 'gfx942', 'gfx950',
  'gfx1010', 'gfx1030', 'gfx1100', 'gfx1150', 'gfx1201', 'gfx1250',
];
const SHAPES = ['contiguous', 'nested', 'discontiguous', 'irreducible'] as const;
/** Raise it for a longer search. */
const ROUNDS = Number(process.env.GPUC_ROUNDS ?? 1);

describe.each([
  { format: 'mir', name: 'loop.mir', pass: 'waitcnt', kinds: ['register', 'flat', 'lds-dma'] },
  { format: 'asm', name: 'loop.s', pass: 'waitcnt', kinds: ['register'] },
  {
    format: 'asm',
    name: 'loop.s',
    pass: 'waitcnt<strict>',
    kinds: ['register', 'flat', 'lds-dma'],
  },
  { format: 'asm', name: 'loop.s', pass: 'waitcnt,waitcnt<relax>', kinds: ['register'] },
] as const)('$pass on generated loops in $format', ({ format, name, pass, kinds }) => {
  const run = (passes, content) =>
    runPipeline({ plugins: [amdgpu, waitcnt], passes, input: { name, content } });
  const hazardsIn = (text, chip) =>
    simulateWaits(text, chip).filter(({ kind }) => kinds.includes(kind));
  const optionsFor = (seed, backEdges) => {
    const shape = SHAPES[(seed + Math.floor(seed / CHIPS.length)) % SHAPES.length];
    return { seed, format, backEdges, shape, chip: CHIPS[seed % CHIPS.length] };
  };

  it('leaves no hazard with 1 to 64 back edges, and is done in one run', async () => {
    for (let seed = 0; seed < 64 * ROUNDS; seed++) {
      const options = optionsFor(seed, 1 + (seed % 64));
      const title = JSON.stringify(options);
      const { status, output } = await run(pass, generateWaitProgram(options));
      expect(status, title).toBe(0);
      expect(hazardsIn(output, options.chip), title).toEqual([]);
      expect((await run(pass.split(',')[0], output)).output, title).toBe(output);
    }
  });

  if (pass !== 'waitcnt') return;

  it('has a wait that is loosened by one found, reported and mended', async () => {
    let found = 0;
    for (let seed = 0; seed < 28 * ROUNDS; seed++) {
      const options = optionsFor(seed, 1 + (seed % 5));
      const { chip } = options;
      const { output } = await run(pass, generateWaitProgram(options));
      for (const { text, line, counter } of loosenEachWait(output as string, chip)) {
        if (!hazardsIn(text, chip).some(({ kind }) => kind === 'register')) continue;
        found++;
        const title = JSON.stringify({ ...options, line, counter });
        const { diagnostics } = await run('check-waits', text);
        expect(diagnostics, title).not.toEqual([]);
        // A count that is right if a flat access goes to LDS is only a warning.
        const mend = diagnostics.some(({ rule }) => rule === 'flat-wait')
          ? 'waitcnt<strict>'
          : pass;
        expect(hazardsIn((await run(mend, text)).output, chip), title).toEqual([]);
      }
    }
    expect(found).toBeGreaterThan(100);
  });
});

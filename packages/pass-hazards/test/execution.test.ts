import { createRandom, generateWaitStateProgram, simulateWaitStates } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { lines, run } from './support.js';

const SEEDS = process.env.GPUC_FULL === '1' ? 2000 : 150;
const MFMA = 'v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], 0';
// The simulator knows nothing of replays.
const options = { cpu: 'gfx942:xnack-' };

/** A loop over a list, whose rounds differ in their registers, their opcodes or their padding. */
function iteration(seed) {
  const random = createRandom(seed);
  const [directive, values, ...body] = random.pick([
    [
      '.irp',
      ['8', '12', '20'],
      'v_exp_f32 v\\x, v0',
      'v_mov_b32 v30, v8',
      'global_store_dword v4, v\\x, s[0:1]',
    ],
    ['.irpc', ['0', '1', '2'], 'v_readfirstlane_b32 s\\x, v0', 'global_store_dword v4, v8, s[0:1]'],
    ['.irp', ['v_exp_f32', 'v_mov_b32'], '\\x v8, v9', 'v_mov_b32 v9, v8'],
    ['.irp', ['0', '3', '7'], 's_nop \\x', 'global_store_dword v4, v8, s[0:1]'],
    ['.irp', ['0', '3', '7'], 'N = \\x\ns_nop N', 'global_store_dword v4, v8, s[0:1]'],
    ['.irp', ['"s_nop 7"', '"s_nop 0"', '"v_exp_f32 v8, v0"'], '\\x', 'v_mov_b32 v9, v8'],
  ]);
  const some = (most, make) => Array.from({ length: random.integer(1, most) }, make);
  const list = some(4, () => random.pick(values)).join(directive === '.irp' ? ', ' : '');
  const line = () => [
    random.pick([...body, ...body, MFMA]),
    ...(random.chance(0.7) ? [`s_nop ${random.integer(0, 9)}`] : []),
  ];
  const { entry } = generateWaitStateProgram(0);
  const code = [`${entry}:`, `${directive} x, ${list}`, ...some(4, line).flat(), '.endr'];
  return { entry, text: lines('.text', code, 'v_mov_b32 v9, v8', 's_endpgm') };
}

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

  it('trims no wait state that some round of an .irp needs', async () => {
    const trimmed = [];
    let shortened = 0;
    for (let seed = 0; seed < SEEDS; seed++) {
      const { text, entry } = iteration(seed);
      const { output, status, passes } = await run('hazards<strict;trim>', text, options);
      if (status === 0) trimmed.push({ entry, text: output });
      if (passes[0].summary.includes('trimmed')) shortened++;
    }
    expect(faultySeeds(trimmed).map((seed) => trimmed[seed].text)).toEqual([]);
    expect(trimmed.length / SEEDS).toBeGreaterThan(0.9);
    expect(shortened / SEEDS).toBeGreaterThan(0.4);
  });
});

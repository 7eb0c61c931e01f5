import { readFileSync } from 'node:fs';
import { hasRegister, liveness } from '@gpuc/ir/machine';
import { generateMaskedKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import {
  changedBySpoiling,
  deadRegisters,
  registerNames,
  visitCode,
} from '../packages/pass-registers/test/liveness-support.js';
import { corpusSample, full } from './support.js';

const sample = (stage) =>
  corpusSample(stage).filter(({ chip, program }) =>
    full
      ? /^(tiles|gaussian|nlmeans)$/.test(program)
      : /^gfx(942|1100)$/.test(chip) && program === 'tiles',
  );

it.each([...sample('.nowait.mir'), ...sample('.s')])(
  'no register that is called dead in $title is read',
  async ({ path, chip }) => {
    const text = readFileSync(path, 'utf8');
    const dead = await deadRegisters(path, text, chip, registerNames(256, 102, 64));
    const waveSize = chip.startsWith('gfx9') ? 64 : 32;
    // This seed starts the wave with a few lanes on.
    expect(changedBySpoiling(text, dead, { waveSize, seed: 3, steps: 600 })).toEqual([]);
  },
);

it(
  'no register that is called dead in a generated kernel is read',
  { timeout: 900_000 },
  async () => {
    const names = registerNames(7, 30);
    const wrong = [];
    for (let seed = 1000; seed < (full ? 3000 : 1020); seed++) {
      const waveSize = seed % 2 === 0 ? 64 : 32;
      const text = generateMaskedKernel(seed, { waveSize, wild: seed % 4 < 2, loads: true });
      const dead = await deadRegisters('k.s', text, waveSize === 64 ? 'gfx900' : 'gfx1030', names);
      const options = { waveSize, seed: seed >> 2, steps: 400 };
      if (changedBySpoiling(text, dead, options).length > 0) wrong.push(seed);
    }
    expect(wrong).toEqual([]);
  },
);

// Calling everything live would pass the tests above.
it("about as many VGPRs are live at a block's start as LLVM lists", async () => {
  const totals = { own: 0, llvm: 0 };
  for (const { path, chip } of sample('.nowait.mir')) {
    await visitCode(path, readFileSync(path, 'utf8'), chip, (instruction, context, numberOf) => {
      const { block, previous } = instruction;
      if (previous !== undefined || block.function.callingConvention !== 'amdgpu_kernel') return;
      const live = context.analysis(liveness).before(instruction);
      for (let at = 0; at < 256; at++) totals.own += hasRegister(live, numberOf.get('v0') + at);
      totals.llvm += new Set(block.liveIns.join().match(/vgpr\d+/g)).size;
    });
  }
  console.log(`live VGPRs at the starts of blocks: ${totals.own}; LLVM lists ${totals.llvm}`);
  expect(totals.own / totals.llvm).toBeLessThan(1.25);
});

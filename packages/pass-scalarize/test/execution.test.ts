import { createRandom, generateIdKernel, runLlvmWave } from '@gpuc/testkit';
import { createSourceFile, readLlvm } from '@gpuc/ir';
import { expect, it } from 'vitest';
import { rewrite } from './support.js';

const KERNELS = Number(process.env.GPUC_FUZZ_ROUNDS ?? 120);
/** Few of the reads would pay in such short kernels. */
const PASSES = 'scalarize<always>';

/** Each lane's stores, in a wave with its first and last lanes on and some of the others. */
function effectsOf(text, { waveSize, workGroupSize }, seed) {
  const random = createRandom(seed);
  const items = workGroupSize[0] * workGroupSize[1] * workGroupSize[2];
  const wave = random.integer(0, Math.ceil(items / waveSize) - 1);
  const all = [...Array(Math.min(waveSize, items - wave * waveSize)).keys()];
  const lanes = all.filter((lane) => lane === 0 || lane === all.length - 1 || random.chance(0.15));
  const given = [4096, 8192, random.integer(0, 200), random.integer(0, 2 ** 32 - 1)];
  const [kernel] = readLlvm(createSourceFile('test.ll', text)).functions;
  const argument = (index) => BigInt(given[index]);
  return runLlvmWave(kernel, { lanes, argument, wave, waveSize, workGroupSize, blockLimit: 16 })
    .effects;
}

/** Stores every integer and condition, so that no wrong one goes unseen. */
function observed(text) {
  return text.replace(
    /^ {2}(%v\d+) = (icmp|load i32|(?:[su]div|[la]shr|and|or|add) i32).*\n/gm,
    (line, name, opcode) =>
      `${line}  store ${opcode === 'icmp' ? 'i1' : 'i32'} ${name}, ptr addrspace(1) %out\n`,
  );
}

it('gives each lane the same results as before', { timeout: 0 }, async () => {
  let changed = 0;
  for (let seed = 0; seed < KERNELS; seed++) {
    const kernel = generateIdKernel(seed);
    const output = await rewrite(kernel.text, {}, PASSES);
    if (output === kernel.text) continue;
    changed++;
    const [before, after] = [kernel.text, output].map((it) =>
      effectsOf(observed(it), kernel, seed),
    );
    expect(after, `seed ${seed}`).toEqual(before);
  }
  if (process.env.GPUC_FUZZ_ROUNDS) console.log(`${changed} of ${KERNELS} kernels were changed`);
  expect(changed).toBeGreaterThan(KERNELS / 10);
});

it('would see a read of the first lane that is wrong for the real work-group', async () => {
  let caught = false;
  for (let seed = 0; seed < 200 && !caught; seed++) {
    const kernel = { ...generateIdKernel(seed), workGroupSize: [131, 2, 1] };
    const texts = [kernel.text, await rewrite(kernel.text, {}, PASSES)];
    const [before, after] = texts.map((it) => effectsOf(observed(it), kernel, seed));
    caught = JSON.stringify(before) !== JSON.stringify(after);
  }
  expect(caught).toBe(true);
});

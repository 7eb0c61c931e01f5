import { createRandom, findDisagreements, generateIdKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { analyse } from './support.js';

const KERNELS = Number(process.env.GPUC_FUZZ_ROUNDS ?? 250);

/** Some lanes of one wave: its first and last, which differ the most, and three others. */
function launchOf({ waveSize, workGroupSize }, seed) {
  const random = createRandom(seed);
  const items = workGroupSize[0] * workGroupSize[1] * workGroupSize[2];
  const wave = random.integer(0, Math.ceil(items / waveSize) - 1);
  const last = Math.min(waveSize, items - wave * waveSize) - 1;
  const some = [0, last, ...[1, 2, 3].map(() => random.integer(0, last))];
  const activeLanes = [...new Set(some)].sort((a, b) => a - b);
  return { seed, lanes: waveSize, activeLanes, wave, workGroupSize, blockLimit: 14 };
}

/** What the facts call uniform, though lanes disagreed on it. */
function wronglyUniform({ results, operands }, factsOf) {
  const uses = [...operands].flatMap(([user, indices]) =>
    [...indices].filter((index) => !factsOf(user).isDivergentUse(user, index)).map(() => user),
  );
  const values = [...results].filter((value) => !factsOf(value).isDivergent(value));
  return [...values, ...uses].map(({ text }) => text);
}

/** The rule that made the value uniform; undefined if it only follows from its operands. */
function ruleBehind(value, finer) {
  if (value.kind === 'argument') return 'argument';
  if (value.name === 'mask.out') return 'break mask';
  if (!value.operands.some((_, index) => finer.isDivergentUse(value, index))) return undefined;
  return value.calleeName?.includes('bpermute') ? 'shuffle' : value.opcode;
}

async function runKernel(seed) {
  const kernel = generateIdKernel(seed, { breakMasks: true });
  const found = await analyse(kernel.text, { finer: true });
  const seen = findDisagreements(found[0].func, launchOf(kernel, seed));
  const of = ({ block }) => found.find(({ func }) => func === block.function);
  return { found, seen, of };
}

it('calls no value uniform on which lanes disagree', { timeout: 0 }, async () => {
  const kernelsByRule = {};
  for (let seed = 0; seed < KERNELS; seed++) {
    const { found, seen, of } = await runKernel(seed);
    const wrong = wronglyUniform(seen, (value) => of(value).finer);
    const rules = new Set();
    for (const { func, facts, finer } of found) {
      for (const value of [...func.arguments, ...func.listing.instructions]) {
        if (facts.isDivergent(value) === finer.isDivergent(value)) continue;
        if (finer.isDivergent(value)) wrong.push(`only the usual analysis proves ${value.text}`);
        else rules.add('any').add(ruleBehind(value, finer) ?? 'any');
      }
    }
    if (wrong.length > 0) expect(wrong, `seed ${seed}`).toEqual([]);
    for (const rule of rules) kernelsByRule[rule] = (kernelsByRule[rule] ?? 0) + 1;
  }
  if (process.env.GPUC_FUZZ_ROUNDS) console.log(kernelsByRule);
  for (const rule of ['argument', 'break mask', 'shuffle', 'lshr', 'udiv', 'and', 'icmp']) {
    expect(kernelsByRule[rule], rule).toBeGreaterThan(KERNELS / 50);
  }
});

it.each([
  ['every shift by 5 or 6', ({ text = '' }) => /lshr i32 .*, [56]$/.test(text)],
  ['every shuffle', ({ calleeName }) => calleeName?.includes('bpermute')],
  ['every break mask', ({ name }) => name === 'mask.out'],
  ['every argument', ({ kind }) => kind === 'argument'],
])('would catch an analysis that trusted %s', async (_, isTrusted) => {
  const trusting = {
    isDivergent: (value) => !isTrusted(value),
    isDivergentUse: (user, index) => !isTrusted(user.operands[index]),
  };
  let caught = false;
  for (let seed = 0; seed < 100 && !caught; seed++) {
    caught = wronglyUniform((await runKernel(seed)).seen, () => trusting).length > 0;
  }
  expect(caught).toBe(true);
});

import { isGpucError } from '@gpuc/ir';
import { createRandom } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { input, instructionsOf, read } from './support.js';

const ROUNDS = Number(process.env.GPUC_FUZZ_ROUNDS ?? 300);
const ODD_TOKENS = [
  '"',
  '{',
  '}',
  '(',
  ';',
  '/*',
  '%',
  '!',
  '#',
  '\\',
  '\r',
  'é',
  '*',
  '99999999999999999999',
  'constructor',
];

function mutate(text, random) {
  const tokens = text.split(/(?<=[\s,()[\]])|(?=[,()[\]])/);
  const at = random.integer(0, tokens.length - 1);
  const cut = random.integer(0, text.length);
  return random.pick([
    () => text.slice(0, cut),
    () => text.slice(0, cut) + text.slice(cut + random.integer(1, 12)),
    () => text.slice(0, cut) + random.pick(ODD_TOKENS) + text.slice(cut),
    () => tokens.toSpliced(at, 1).join(''),
    () => tokens.with(at, random.pick(tokens)).join(''),
    () => tokens.toSpliced(at, 0, random.pick(tokens)).join(''),
  ])();
}

function readOrRefuse(text) {
  try {
    return read(text);
  } catch (error) {
    if (!isGpucError(error)) throw error;
    expect(error.diagnostic.location.line).toBeGreaterThan(0);
    return undefined;
  }
}

it.each(['everything.ll', 'typed-pointers.ll'])(
  'refuses or prints back each mutation of %s',
  (name) => {
    const original = input(name);
    let accepted = 0;
    for (let seed = 0; seed < ROUNDS; seed++) {
      const text = mutate(original, createRandom(seed));
      const module = readOrRefuse(text);
      if (module === undefined) continue;
      accepted++;
      module.verify();
      for (const { operands, origin } of module.functions.flatMap(instructionsOf)) {
        void [origin, operands.map(({ integer, float }) => integer ?? float)];
      }
      expect(module.print(), `seed ${seed}`).toBe(text);
    }
    expect(accepted).toBeGreaterThan(ROUNDS / 50);
    expect(accepted).toBeLessThan(ROUNDS / 2);
  },
  600_000,
);

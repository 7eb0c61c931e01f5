// Every pair from a menu of instructions that share their registers, cured by llc and by `hazards`.
import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { run } from '../packages/pass-hazards/test/support.js';
import { describeWithLlvm } from '../test/support/llvm.js';
import { menuOf, prologueOf } from './hazards-menu.js';
import { curedByLlvm, LIKE_LLVM, opcodesByFunction } from './hazards-support.js';
import { full } from './support.js';

const listed = JSON.parse(
  readFileSync(new URL('differences/hazards.json', import.meta.url), 'utf8'),
);

const CHIPS = [
  'gfx700',
  'gfx803',
  'gfx900',
  'gfx908',
  'gfx90a',
  'gfx942',
  'gfx950',
  'gfx1010',
  'gfx1100',
  'gfx1200',
  'gfx1250',
];

function pairsOf(cpu) {
  const menu = Object.entries(menuOf(cpu));
  return menu.flatMap(([one, first]) =>
    menu.map(([two, second]) => [
      `${one}_${two}`,
      [...prologueOf(cpu), first, second, 'S_ENDPGM 0'],
    ]),
  );
}

/** From each function's name and lines. */
function mirOf(functions) {
  const header = 'machineFunctionInfo: { isEntryFunction: true }\nbody: |\n  bb.0:';
  const kernels = functions.map(
    ([name]) => `  define amdgpu_kernel void @${name}() { ret void }\n`,
  );
  const bodies = functions.map(
    ([name, code]) => `---\nname: ${name}\n${header}\n    ${code.join('\n    ')}\n...\n`,
  );
  return `--- |\n${kernels.join('')}...\n${bodies.join('')}`;
}

/** In wave32 llc prints an implicit vcc as `$vcc_lo`, which it can't read. */
function functionsOf(mir) {
  return [...mir.matchAll(/^name: +(\w+)[^]*?^ {2}bb\.0:\n([^]*?)^\.\.\./gm)].map(
    ([, name, body]) => [name, body.replaceAll('$vcc_lo', '$vcc').trim().split(/\n\s*/)],
  );
}

/** The lowest bit and the width of each field of a dependency wait. */
const FIELDS = [
  [0, 1],
  [1, 1],
  [2, 3],
  [8, 1],
  [9, 3],
  [12, 4],
];

/** Each way to ask one less: a shorter nop, a count of 1 in a field, or nothing. */
function weaker(cure) {
  const [, opcode, operand] = /(\w+) ?(\d*)/.exec(cure);
  const value = Number(operand);
  if (opcode === 'S_NOP' && value > 0) return [[`S_NOP ${value - 1}`]];
  if (opcode !== 'S_WAITCNT_DEPCTR') return [[]];
  const waited = FIELDS.filter(([low, width]) => (value >> low) % 2 ** width === 0);
  return waited.map(([low]) => [`${opcode} ${value | (1 << low)}`]);
}

/** What llc added is what does not have the next opcode of the pair. */
function weakenings(name, cured, pair) {
  const opcodeOf = (line) => /[A-Z]+_\w+/.exec(line)[0];
  const left = pair.map(opcodeOf).reverse();
  const isCure = cured
    .toReversed()
    .map((line) => opcodeOf(line) !== left[0] || !left.shift())
    .reverse();
  return cured
    .flatMap((line, at) =>
      isCure[at] ? weaker(line).map((less) => cured.toSpliced(at, 1, ...less)) : [],
    )
    .map((code, index) => [`${name}_${index}`, code]);
}

describeWithLlvm('pairs of instructions', () => {
  describe.each(full ? CHIPS : ['gfx942', 'gfx1200'])('on %s', (cpu) => {
    const pairs = pairsOf(cpu);
    const patterns = listed
      .flatMap(({ pairs = {} }) => pairs[cpu] ?? [])
      .map((pattern) => new RegExp(`^(${pattern})$`));
    const isListed = (name) => patterns.some((pattern) => pattern.test(name));
    const runOn = (passes, functions, rules) =>
      run(passes, mirOf(functions), { cpu, name: 'pairs.mir', rules });
    const flaggedIn = async (functions, rules) =>
      new Set(
        (await runOn('check-hazards', functions, rules)).diagnostics.map((one) => one.function),
      );
    let mir;
    let cured;
    let ours;
    beforeAll(async () => {
      ours = opcodesByFunction((await runOn('hazards<strict>', pairs, LIKE_LLVM)).output);
      mir = curedByLlvm(mirOf(pairs), cpu);
      cured = functionsOf(mir).filter(([, code]) => code.length > pairs[0][1].length);
    });

    it('get the cures that llc gives', () => {
      const differing = [...opcodesByFunction(mir)].filter(
        ([name, opcodes]) => opcodes.join() !== ours.get(name).join(),
      );
      console.log(
        `${cpu}: ${pairs.length} pairs, ${cured.length} cured by llc, ${differing.length} differ`,
      );
      expect(
        differing
          .filter(([name]) => !isListed(name))
          .map(([name, opcodes]) => `${name}: ${opcodes} / ${ours.get(name)}`),
      ).toEqual([]);
      expect(patterns.filter((pattern) => !differing.some(([name]) => pattern.test(name)))).toEqual(
        [],
      );
    });

    it("are clean with llc's cures", async () => {
      expect([...(await flaggedIn(cured, LIKE_LLVM))].filter((name) => !isListed(name))).toEqual(
        [],
      );
    });

    it('are flagged and mended with any cure weakened by one', async () => {
      const written = new Map(pairs);
      const weakened = cured.flatMap(([name, code]) => weakenings(name, code, written.get(name)));
      expect(weakened.length).toBeGreaterThanOrEqual(Math.max(cured.length, 1));
      const flagged = await flaggedIn(weakened, LIKE_LLVM);
      expect(weakened.filter(([name]) => !flagged.has(name))).toEqual([]);
      const { output, diagnostics } = await runOn(
        'hazards<strict>,check-hazards',
        weakened,
        LIKE_LLVM,
      );
      expect(diagnostics).toEqual([]);
      const unlike = [...opcodesByFunction(output)].filter(
        ([name, opcodes]) => opcodes.join() !== ours.get(name.replace(/_\d+$/, '')).join(),
      );
      expect(unlike).toEqual([]);
      if (!full) return;
      const byDefault = await flaggedIn(weakened, {});
      console.log(
        `${cpu}: ${weakened.length} weakened, ${byDefault.size} flagged by default rules`,
      );
    });
  });
});

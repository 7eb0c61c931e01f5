import { generateIdKernel } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { costsIn, shapes } from './shapes.js';
import { rewrite } from './support.js';

const KERNELS = Number(process.env.GPUC_FUZZ_ROUNDS ?? 0);
const TIDYING = '-passes=early-cse,adce,instcombine<no-verify-fixpoint>,simplifycfg,adce';

/** For each function, what llc makes of it before and after. */
function compile(texts, flags = []) {
  const [before, after] = texts.map((text) => costsIn(runTool('llc-22', flags, text).stdout));
  return [...before].map(([name, costs]) => ({ name, before: costs, after: after.get(name) }));
}

describeWithLlvm('beside llc alone', () => {
  const chips = KERNELS > 0 ? ['gfx900', 'gfx942', 'gfx1100', 'gfx1201'] : ['gfx942'];
  it.each(chips)('no shape takes more of the vector unit on %s', async (cpu) => {
    const functions = compile([shapes, await rewrite(shapes, { cpu })], [`-mcpu=${cpu}`]);
    const namesWhere = (test) => functions.filter(test).map(({ name }) => name);
    expect(namesWhere(({ before, after }) => after.vector > before.vector)).toEqual([]);
    const changed = namesWhere(
      ({ before, after }) => JSON.stringify(before) !== JSON.stringify(after),
    );
    const gained = namesWhere(
      ({ before, after }) => after.vectorLoads + after.masked < before.vectorLoads + before.masked,
    );
    expect(changed).toEqual(gained);
    expect(gained).toEqual(
      expect.arrayContaining(['quotient_restrict', 'flat_loop', 'row_descriptor', 'argument_loop']),
    );
  });

  it.runIf(KERNELS > 0)('generated kernels are no worse in all', { timeout: 0 }, async () => {
    const totals = {};
    let changed = 0;
    for (let seed = 100_000; seed < 100_000 + KERNELS; seed++) {
      const raw = generateIdKernel(seed).text;
      if ((await rewrite(raw)) === raw) continue;
      const text = runTool('opt-22', ['-S', TIDYING], raw).stdout;
      const output = await rewrite(text);
      if (output === text) continue;
      changed++;
      const functions = compile([text, output]);
      for (const key of Object.keys(functions[0].before)) {
        const [before, after] = ['before', 'after'].map((side) =>
          functions.reduce((sum, each) => sum + each[side][key], 0),
        );
        const total = (totals[key] ??= { before: 0, after: 0, better: 0, equal: 0, worse: 0 });
        total.before += before;
        total.after += after;
        total[['better', 'equal', 'worse'][Math.sign(after - before) + 1]]++;
      }
    }
    console.log(`${changed} of ${KERNELS} kernels were changed`);
    console.table(totals);
    for (const { before, after } of Object.values(totals))
      expect(after).toBeLessThanOrEqual(before);
  });
});

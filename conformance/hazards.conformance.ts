import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { run } from '../packages/pass-hazards/test/support.js';
import { describeWithLlvm } from '../test/support/llvm.js';
import { curedByLlvm, LIKE_LLVM, opcodesByFunction } from './hazards-support.js';
import { corpusSample, full, publicFiles } from './support.js';

const listed = JSON.parse(
  readFileSync(new URL('differences/hazards.json', import.meta.url), 'utf8'),
);

describeWithLlvm("LLVM's hazard tests", () => {
  const [status] = publicFiles('llvm-hazards', 'status.tsv');
  const tests = readFileSync(status.path, 'utf8')
    .split('\n')
    .map((line) => line.split('\t'))
    .filter(([, , , pass = '', runs]) => /hazard-rec|sgpr-hazards/.test(pass) && runs === 'yes')
    .filter(([file], index) => full || index % 4 === 0 || file === 'mai-hazards.mir');

  it.each(tests)('%s gets the cures that llc gives', async (file, cpu, attributes) => {
    const mir = readFileSync(status.path.replace('status.tsv', file), 'utf8');
    const features = attributes === '-' ? undefined : attributes;
    const options = { cpu, features, name: file, rules: LIKE_LLVM, skipOtherLevels: true };
    const { output, passes } = await run('hazards<strict>', mir, options);
    const ours = opcodesByFunction(output);
    const theirs =
      passes.length === 0 ? [] : [...opcodesByFunction(curedByLlvm(mir, cpu, features))];
    const differing = theirs.filter(([name, opcodes]) => opcodes.join() !== ours.get(name).join());
    const found = passes.length === 0 ? ['*'] : differing.map(([name]) => name);
    expect(found.sort()).toEqual(
      listed.flatMap(({ functions = {} }) => functions[file] ?? []).sort(),
    );
  });
});

const CURE = /^[ \t]+(s_nop|v_nop|s_wait_alu|s_waitcnt_depctr)\b.*\n/gm;
/** Wait states where `s_nop` is the cure, and instructions where it is not. */
const costOf = (text) =>
  (text.match(CURE) ?? []).reduce(
    (sum, line) => sum + Number(/s_nop (\d+)/.exec(line)?.[1] ?? 0) + 1,
    0,
  );

describeWithLlvm('the corpus', () => {
  const files = corpusSample('.s').filter(({ path }) => full || basename(path) !== 'basic.s');
  const totals = {};

  it.each(files)(
    '$title is clean, and is again once its cures are stripped and restored',
    async ({ path, chip }) => {
      const text = readFileSync(path, 'utf8');
      expect((await run('check-hazards', text)).diagnostics).toEqual([]);
      const stripped = text.replace(CURE, '');
      const costs = [costOf(text)];
      for (const rules of full ? [{}, LIKE_LLVM] : [{}]) {
        const { output, diagnostics } = await run('hazards<strict>,check-hazards', stripped, {
          rules,
        });
        expect(diagnostics).toEqual([]);
        costs.push(costOf(output));
      }
      totals[chip] = costs.map((cost, index) => cost + (totals[chip]?.[index] ?? 0));
    },
  );

  afterAll(() => {
    if (full) console.log("LLVM's cures, gpuc's, and gpuc's with llvm-only-hazard:", totals);
  });
});

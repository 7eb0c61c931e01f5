import { readFileSync } from 'node:fs';
import { generateKernel, findDisagreements } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { analyse, run, wronglyUniform } from '../packages/pass-uniformity/test/support.js';
import { mendMirForLlc } from '../packages/target-amdgpu/src/lowering/mend-mir.js';
import {
  describeWith,
  describeWithLlvm,
  findProgram,
  runTool,
  tryTool,
} from '../test/support/llvm.js';
import differences from './differences/uniformity.json';
import { corpusSample, full, publicFiles } from './support.js';
import { comparableText, compareVerdicts, llvmPrint, ourPrint } from './uniformity-support.js';

const read = (path) => readFileSync(path, 'utf8');
const withoutReasons = (listed = {}) =>
  Object.fromEntries(
    Object.entries(listed).map(([name, { onlyGpuc = [], onlyLlvm = [] }]) => [
      name,
      { onlyGpuc, onlyLlvm },
    ]),
  );

describeWith(['opt-22', 'llc-22', 'FileCheck-22'], "uniformity on LLVM's tests", () => {
  const files = publicFiles('llvm/uniformity', '.ll', '.mir');

  it('lists differences only for files that exist', () => {
    const listed = [differences.verdicts, differences.fileCheck].flatMap(Object.keys);
    expect(files.map(({ title }) => title)).toEqual(expect.arrayContaining([...new Set(listed)]));
  });

  it.each(files)('$title agrees value by value, or as listed', async ({ path, title }) => {
    const text = read(path);
    const cpu = /-mcpu=(\w+)/.exec(text)?.[1];
    const theirs = llvmPrint(path, text, cpu ? [`-mcpu=${cpu}`] : []);
    const found = compareVerdicts(await ourPrint(path, text, cpu), theirs);
    expect(found).toEqual(withoutReasons(differences.verdicts[title]));

    for (const name of Object.keys(found).filter((key) => found[key].onlyLlvm.length > 0)) {
      const { func, facts } = (await analyse(text)).find((entry) => entry.func.name === name);
      expect(wronglyUniform(func, facts, 300)).toEqual([]);
    }
  });

  it.each(files)('$title passes its own CHECK lines, or is listed', async ({ path, title }) => {
    // The tests are from LLVM 21, which misspelt this heading.
    const printed = (await ourPrint(path, read(path))).replaceAll('ASSUMED', 'ASSSUMED');
    const { status, stderr } = tryTool('FileCheck-22', [path], printed);
    expect(status !== 0, stderr.slice(0, 600)).toBe(title in differences.fileCheck);
  });
});

describeWithLlvm('uniformity on the corpus', () => {
  it.each(corpusSample('.ll'))("$title prints opt's text", async ({ path }) => {
    const text = read(path);
    const [ours, theirs] = [await ourPrint(path, text), llvmPrint(path, text)].map(comparableText);
    const at = theirs.findIndex((part, index) => part !== ours[index]);
    expect(ours[at]).toBe(theirs[at]);
    expect(ours).toHaveLength(theirs.length);
  });
});

// The usual analysis prints opt's text for these files, so it stands for LLVM's.
it('the finer analysis gains on the corpus once it has a size', { timeout: 0 }, async () => {
  const totals = { values: 0, usual: 0, finer: 0, 'finer, in a row of 256': 0 };
  for (const { path } of corpusSample('.ll').filter(({ program }) => full || program !== 'basic')) {
    const count = async (passes, target) =>
      (await run(passes, path, read(path), { target })).passes.map(({ statistics }) => statistics);
    const [usual, finer] = await count('uniformity,uniformity<finer>');
    const [sized] = await count('uniformity<finer>', { workGroupSize: [256] });
    totals.values += usual.values;
    totals.usual += usual.values - usual['divergent values'];
    totals.finer += finer.values - finer['divergent values'];
    totals['finer, in a row of 256'] += sized.values - sized['divergent values'];
  }
  if (full) console.log('uniform values', totals);
  expect(totals.finer).toBeGreaterThanOrEqual(totals.usual);
  expect(totals['finer, in a row of 256']).toBeGreaterThan(totals.finer);
});

describeWithLlvm("uniformity on the corpus's MIR", () => {
  const files = corpusSample('.ssa.mir').filter(
    ({ program }) => full || /tiles|nlmeans/.test(program),
  );

  it.each(files)(
    '$title differs from llc only after the listed opcodes',
    async ({ path, chip }) => {
      const text = mendMirForLlc(read(path));
      const { passes, module } = await run('print<uniformity>', path, text);
      const found = compareVerdicts(passes[0].printed, llvmPrint(path, text, [`-mcpu=${chip}`]));
      const opcodes = differences.opcodes.flatMap((entry) => entry.names);
      const isListed = ({ opcode }) => opcodes.some((prefix) => opcode.startsWith(prefix));
      for (const [name, { onlyGpuc, onlyLlvm }] of Object.entries(found)) {
        const func = module.functions.find((candidate) => candidate.name === name);
        const isExplained = (item) => {
          const block = /^branch:bb\.(\d+)/.exec(item)?.[1];
          if (block) return func.blockNumbered(Number(block)).instructions.some(isListed);
          const [definition] = func.virtualRegister(item.slice(1)).definitions;
          const inputs = definition.operands.filter(
            ({ kind, isDef }) => kind === 'virtual' && !isDef,
          );
          return (
            isListed(definition) || inputs.some((input) => onlyGpuc.includes(`%${input.name}`))
          );
        };
        expect([...onlyLlvm, ...onlyGpuc.filter((item) => !isExplained(item))], name).toEqual([]);
      }
    },
  );
});

describeWithLlvm("uniformity of LLVM's intrinsics", () => {
  function intrinsicNames() {
    const library = /\S*\/libLLVM\S*/.exec(runTool('ldd', [findProgram('opt-22')]).stdout)[0];
    const bytes = readFileSync(library);
    const start = bytes.indexOf('\0llvm.amdgcn.add.max.i32\0llvm.amdgcn.add.max.u32\0');
    const names = bytes.toString('latin1', start + 1, start + 200_000).split('\0');
    return names.slice(
      0,
      names.findIndex((name) => !name.startsWith('llvm.amdgcn.')),
    );
  }

  it('agrees on every one of AMDGPU, or as listed', async () => {
    const names = intrinsicNames();
    expect(names.length).toBeGreaterThan(1400);
    // Only the name matters, so all get one signature and the verifier is off.
    const probes = names.map(
      (name) => `declare i32 @${name}(i32, i32, i32)
define void @of.${name}(i32 inreg %u, i32 %d) {
  %fromUniform = call i32 @${name}(i32 %u, i32 %u, i32 %u)
  %fromDivergent = call i32 @${name}(i32 %d, i32 %d, i32 %d)
  ret void
}`,
    );
    const text = probes.join('\n');
    const theirs = llvmPrint('all.ll', text, [
      '-disable-verify',
      '-disable-auto-upgrade-debug-info',
    ]);
    const found = compareVerdicts(await ourPrint('all.ll', text), theirs);
    const isListed = (name) =>
      differences.intrinsics.some(
        (entry) => entry.names?.includes(name) || (entry.pattern && name.match(entry.pattern)),
      );
    const listed = names.map((name) => name.slice('llvm.amdgcn.'.length)).filter(isListed);
    expect(listed).toEqual(
      expect.arrayContaining(differences.intrinsics.flatMap((entry) => entry.names ?? [])),
    );
    const asSource = { onlyGpuc: ['%fromUniform'], onlyLlvm: [] };
    expect(found).toEqual(
      Object.fromEntries(listed.map((name) => [`of.llvm.amdgcn.${name}`, asSource])),
    );
  });
});

describe('uniformity on generated kernels', () => {
  const count = full ? 5000 : 600;

  it.each([false, true])(
    `calls no value uniform on which lanes disagree (irreducible: %s)`,
    async (irreducible) => {
      for (let seed = 0; seed < count; seed++) {
        const [{ func, facts }] = await analyse(generateKernel(seed, { irreducible }));
        expect(wronglyUniform(func, facts, 6), `seed ${seed}`).toEqual([]);
      }
    },
  );
});

describeWithLlvm('uniformity on generated reducible kernels, beside opt', () => {
  /** opt's time to print grows with the square of a module's size, so kernels go in batches. */
  const BATCH = 100;
  const seedOf = (name) => Number(name.slice(1));

  function batchFrom(first) {
    const kernels = Array.from({ length: BATCH }, (_, at) =>
      generateKernel(first + at)
        .replace('@kernel', `@k${first + at}`)
        .split(/^(?=define)/m),
    );
    return kernels[0][0] + kernels.map(([, body]) => body).join('');
  }

  /** Each kernel on which the verdicts differ. */
  async function* differingKernels(count) {
    for (let first = 0; first < count; first += BATCH) {
      const text = batchFrom(first);
      const found = compareVerdicts(await ourPrint('batch.ll', text), llvmPrint('batch.ll', text));
      const differing = (await analyse(text)).filter(({ func }) => func.name in found);
      yield* differing.map((kernel) => ({ ...kernel, ...found[kernel.func.name] }));
    }
  }

  /** Those of the named values and branches on which no execution's lanes disagree. */
  function withoutWitness(func, names) {
    const open = new Set(names);
    for (let seed = 0; seed < 400 && open.size > 0; seed++) {
      const { results, operands } = findDisagreements(func, { seed, lanes: 16 });
      for (const { ref } of results) open.delete(ref);
      for (const { isTerminator, block } of operands.keys()) {
        if (isTerminator) open.delete(`branch:${block.name}`);
      }
    }
    return [...open];
  }

  /** The same kernel, in which every branch may go either way, and is as uniform as before. */
  function withFreeBranches(func, facts) {
    return generateKernel(seedOf(func.name)).replace(/%(choice\d+) = mul .*/g, (_, name) => {
      const input = facts.isDivergent(func.value(name))
        ? 'lane_input()'
        : 'llvm.amdgcn.s.getreg(i32 0)';
      return `%${name} = call i32 @${input}`;
    });
  }

  it('has an execution, or a listed reason, for each value that it alone calls divergent', async () => {
    const count = full ? 5000 : 600;
    const unwitnessed = { constantCondition: [], others: [] };
    for await (const { func, facts, onlyGpuc, onlyLlvm } of differingKernels(count)) {
      if (onlyLlvm.length > 0) expect(wronglyUniform(func, facts, 100), func.name).toEqual([]);
      const open = withoutWitness(func, onlyGpuc);
      if (open.length === 0) continue;
      const [freed] = await analyse(withFreeBranches(func, facts));
      const kind = withoutWitness(freed.func, open).length === 0 ? 'constantCondition' : 'others';
      unwitnessed[kind].push(seedOf(func.name));
    }
    const { constantCondition, others } = differences.kernels;
    const seeds = (entries) =>
      entries
        .flatMap(({ names }) => names.map(seedOf))
        .filter((seed) => seed < count)
        .sort((a, b) => a - b);
    expect(unwitnessed).toEqual({
      constantCondition: seeds([constantCondition]),
      others: seeds(others),
    });
  });
});

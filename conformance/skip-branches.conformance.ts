import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateMaskedKernel } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { changedBehaviour, newHazards, run } from '../packages/pass-skip-branches/test/support.js';
import { findChip } from '../packages/target-amdgpu/src/isa/chips.js';
import { mendMirForLlc } from '../packages/target-amdgpu/src/lowering/mend-mir.js';
import { runTool } from '../test/support/llvm.js';
import { corpusSample, full, publicFiles, shared } from './support.js';

const listed = JSON.parse(
  readFileSync(new URL('differences/skip-branches.json', import.meta.url), 'utf8'),
);

function llc(flags, text) {
  return runTool('llc-22', ['-x', 'mir', ...flags, '-o', '-'], text).stdout;
}

/** Each `S_CBRANCH_EXECZ`, as its function and block. */
function skipsIn(mir) {
  const found = [];
  let [name, block] = ['', ''];
  for (const line of mir.split('\n')) {
    name = /^name: +(\S+)/.exec(line)?.[1] ?? name;
    block = /^ +(bb\.\d+)/.exec(line)?.[1] ?? block;
    if (/^ +S_CBRANCH_EXECZ/.test(line)) found.push(`${name} ${block}`);
  }
  return found;
}

/** The branches whose fate differs, each with ours. */
function compareFates(input, ours, theirs) {
  const [kept, keptByLlvm] = [ours, theirs].map((text) => new Set(skipsIn(text)));
  const differing = skipsIn(input).filter((skip) => kept.has(skip) !== keptByLlvm.has(skip));
  return differing.map((skip) => `${skip} ${kept.has(skip) ? 'kept' : 'removed'}`);
}

describe("LLVM's tests", () => {
  it.each(publicFiles('llvm/skip', '.mir', '.ll'))('$title', async ({ path, title }) => {
    const source = readFileSync(path, 'utf8');
    const command = /RUN: *llc.*/.exec(source)[0];
    const cpu = /-mcpu=(\S+)/.exec(command)?.[1] ?? 'tahiti';
    const features = /-mattr=(\S+)/.exec(command)?.[1];
    const flags = [/-mtriple=\S+/.exec(command)[0], `-mcpu=${cpu}`, `-mattr=${features ?? ''}`];
    // Going through llc first numbers the blocks as its output will.
    const lower = () =>
      runTool('llc-22', [...flags, '-stop-before=si-pre-emit-peephole', '-o', '-'], source).stdout;
    const mir = title.endsWith('.ll') ? mendMirForLlc(lower()) : source;
    const input = mendMirForLlc(llc([...flags, '-run-pass=none'], mir));
    const { output } = await run('skip-branches<weights>', 'test.mir', input, { cpu, features });
    const theirs = llc([...flags, '-run-pass=si-pre-emit-peephole'], input);
    const expected = listed.flatMap(({ branches }) => branches[title] ?? []);
    expect(compareFates(input, output, theirs).sort()).toEqual(expected.sort());

    const waveSize = /gfx1\d{3}/.test(cpu) && features === undefined ? 32 : 64;
    const outputs = [
      output,
      (await run('skip-branches<insert>', 'test.mir', input, { cpu, features })).output,
    ];
    for (const text of outputs) {
      if (command.includes('-verify-machineinstrs'))
        llc([...flags, '-run-pass=machineverifier'], text);
      expect(changedBehaviour(input, text, waveSize, [0, 1, 2, 3], 500)).toEqual([]);
      expect(newHazards(input, text, findChip(cpu).name)).toEqual([]);
    }
  });

  it('keeps all three kinds of branch over memory by default', async () => {
    const text = readFileSync(
      join(shared, 'public/llvm/skip/insert-handle-flat-vmem-ds.mir'),
      'utf8',
    );
    const { statistics } = await run('skip-branches', 'test.mir', text, { cpu: 'polaris10' });
    expect(statistics).toEqual({ kept: 3 });
  });
});

describe('the corpus', () => {
  const small = ({ program, chip }) =>
    full || (program === 'tiles' ? /942|1201/.test(chip) : program !== 'basic');

  it.each(corpusSample('.nowait.mir').filter(small))('$title', async ({ path, chip }) => {
    const flags = ['-mtriple=amdgcn-amd-amdhsa', `-mcpu=${chip}`];
    const { output: input } = await run(
      'waitcnt',
      path,
      mendMirForLlc(readFileSync(path, 'utf8')),
      { cpu: chip },
    );
    const { output } = await run('skip-branches<insert>', path, input, { cpu: chip });
    llc([...flags, '-run-pass=machineverifier'], output);
    expect(newHazards(input, output, chip)).toEqual([]);
    expect(changedBehaviour(input, output, chip.startsWith('gfx9') ? 64 : 32, [1, 2], 800)).toEqual(
      [],
    );
    expect(
      (await run('skip-branches<insert>', path, output, { cpu: chip })).output === output,
    ).toBe(true);
  });

  it.runIf(full).each(corpusSample('.nowait.mir').filter(({ program }) => program === 'basic'))(
    'removes 99 in 100 of the branches that LLVM removes from $title',
    async ({ path, chip }) => {
      const input = mendMirForLlc(
        llc(
          [`-mcpu=${chip}`, '-run-pass=si-insert-waitcnts'],
          mendMirForLlc(readFileSync(path, 'utf8')),
        ),
      );
      const theirs = llc([`-mcpu=${chip}`, '-run-pass=si-pre-emit-peephole'], input);
      const { output } = await run('skip-branches<weights>', path, input, { cpu: chip });
      const onlyKeptByUs = compareFates(input, output, theirs).filter((fate) =>
        fate.endsWith('kept'),
      );
      expect(onlyKeptByUs.length).toBeLessThanOrEqual(
        (skipsIn(input).length - skipsIn(theirs).length) / 100,
      );
    },
  );

  it.each(corpusSample('.s').filter(small))('$title', async ({ path, chip }) => {
    const input = readFileSync(path, 'utf8');
    const { output } = await run('skip-branches<insert;threshold=30>', path, input, { cpu: chip });
    runTool('llvm-mc-22', ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, '-filetype=null'], output);
    expect(newHazards(input, output, chip)).toEqual([]);
    expect(changedBehaviour(input, output, chip.startsWith('gfx9') ? 64 : 32, [1, 2], 800)).toEqual(
      [],
    );
  });
});

it.runIf(full)(
  'changes nothing that 5,000 generated kernels do',
  { timeout: 1_800_000 },
  async () => {
    const wrong = [];
    for (let seed = 1000; seed < 6000; seed++) {
      const [waveSize, cpu] = seed % 2 === 0 ? [64, 'gfx900'] : [32, 'gfx1030'];
      const kernel = generateMaskedKernel(seed, {
        waveSize,
        wild: seed % 4 < 2,
        loads: seed % 3 === 0,
      });
      const { output: input } = await run('waitcnt', 'k.s', kernel, { cpu });
      const { output } = await run('skip-branches<insert>', 'k.s', input, { cpu });
      const seeds = [1, 2, 3].map((n) => 4 * seed + n);
      const faults = [
        ...changedBehaviour(input, output, waveSize, seeds, 400),
        ...newHazards(input, output, cpu),
      ];
      if (faults.length > 0) wrong.push(seed);
    }
    expect(wrong).toEqual([]);
  },
);

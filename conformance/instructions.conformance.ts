import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { chips as chipTable, findChip } from '../packages/target-amdgpu/src/isa/chips.js';
import { DEPARTURES } from '../packages/target-amdgpu/src/isa/table/departures.js';
import { describeAll } from '../packages/target-amdgpu/test/described.js';
import { instructionSets } from '../packages/target-amdgpu/test/examples.js';
import { disagreementsOn } from '../packages/target-amdgpu/test/table-agreement.js';
import { runTool, tryTool } from '../test/support/llvm.js';
import { corpusFiles, full } from './support.js';

const TRIPLE = '-mtriple=amdgcn-amd-amdhsa';

/** Registers in 32-bit units, since the two forms may group them differently. */
function units(names, ignored) {
  const all = names.split(' ').flatMap((name) => {
    const [, file, first, last] = /^(\w)\[(\d+):(\d+)\]$/.exec(name) ?? [];
    if (file === undefined) return name;
    return Array.from({ length: last - first + 1 }, (_, i) => file + (Number(first) + i));
  });
  return [...new Set(all)].filter((name) => name !== '' && !ignored.includes(name)).sort();
}

function summary({ description: { info, flow, known }, reads, writes, partial }) {
  // LLVM marks mode and flat_scratch opcode by opcode, and ties the old value of a partial write.
  const ignored = ['mode', 'flat_scratch', ...units(partial, [])];
  const { unit, operation, returns, ldsDma, gds, path } = info;
  const registers =
    flow === 'call' || flow === 'return'
      ? {}
      : { reads: units(reads, ignored), writes: units(writes, ['mode']) };
  return { known, unit, operation, returns, ldsDma, gds, path, flow, ...registers };
}

/** LLVM may bring an undefined part of a tuple to life on any instruction; no code writes it. */
function withoutLivenessMarks(mir, assembly) {
  const marked = [...mir.instruction.text.matchAll(/implicit-def (?:dead )?\$(\w+)/g)].flatMap(
    ([, tuple]) => tuple.match(/[sva]gpr\d+/g)?.map((name) => name.replace('gpr', '')) ?? [],
  );
  const written = units(assembly.writes, []);
  const unwritten = marked.filter((name) => !written.includes(name));
  return { ...mir, writes: units(mir.writes, unwritten).join(' ') };
}

describe('an instruction has one description in MIR and in assembly', () => {
  const files = corpusFiles('.ll').filter(
    ({ program, chip }) =>
      full || program === 'tiles' || (program === 'gaussian' && /gfx(900|1100)/.test(chip)),
  );
  it.each(files)('$title', async ({ path, chip }) => {
    const llc = (...flags) =>
      runTool('llc-22', [TRIPLE, `-mcpu=${chip}`, ...flags, '-o', '-'], readFileSync(path)).stdout;
    const code = async (name, text) =>
      (await describeAll(name, text, { cpu: chip })).filter(({ description }) => !description.meta);
    const mir = await code('final.mir', llc('-stop-after=livedebugvalues'));
    const assembly = await code('final.s', llc());
    expect(assembly.length).toBe(mir.length);
    const differences = mir.flatMap((left, index) => {
      const right = { ...assembly[index], partial: `${assembly[index].partial} ${left.partial}` };
      const [a, b] = [{ ...withoutLivenessMarks(left, right), partial: right.partial }, right].map(
        (side) => JSON.stringify(summary(side)),
      );
      const pseudo = left.description.info.unit === 'pseudo';
      const same = pseudo ? left.description.flow === right.description.flow : a === b;
      return same ? [] : [`${left.instruction.text}\n${a}\n${right.instruction.text}\n${b}`];
    });
    expect(differences.slice(0, 5)).toEqual([]);
  });
});

describe('descriptions and the table', () => {
  it.runIf(full)(
    'agree on every form of every instruction set, or a departure says why not',
    async () => {
      const needed = new Set();
      for (const chip of instructionSets()) {
        const { disagreements, excused } = await disagreementsOn(chip);
        expect(disagreements, chip.name).toEqual([]);
        for (const departure of excused) needed.add(departure);
      }
      expect(DEPARTURES.filter((departure) => !needed.has(departure))).toEqual([]);
    },
  );

  it.skipIf(full).each(['gfx803', 'gfx1010', 'gfx1150'])(
    'agree on every form of %s',
    async (name) => {
      expect((await disagreementsOn(findChip(name))).disagreements).toEqual([]);
    },
  );
});

it('knows every chip that LLVM does', () => {
  const { stderr } = tryTool('llc-22', [TRIPLE, '-mcpu=help'], '');
  const listed = [...stderr.matchAll(/Select the (\S+) processor/g)].map((match) => match[1]);
  const ours = chipTable.flatMap(({ name, aliases }) => [name, ...aliases]);
  expect(listed.filter((name) => !ours.includes(name))).toEqual(['generic', 'generic-hsa']);
});

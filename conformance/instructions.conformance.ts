import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { opcodeInfo } from '../packages/target-amdgpu/src/isa/opcodes/index.js';
import { chips as chipTable } from '../packages/target-amdgpu/src/isa/chips.js';
import { describeAll } from '../packages/target-amdgpu/test/described.js';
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

/** Words that between them set every value of every encoding's opcode field. */
function* sweep() {
  for (let high = 0x8000; high <= 0xffff; high++) {
    const scalar = high >> 14 === 2;
    if (scalar && (high & 0x7f) !== 0 && high >> 7 < 0x17e) continue;
    for (const low of high >> 10 >= 0x31 && (high & 3) !== 3 ? [0x0100] : [0])
      yield [(high << 16) | low, 0];
  }
  for (let op = 0; op < 256; op++) {
    for (const word of [
      0x7e000100 | (op << 9),
      0x7c000000 | (op << 17),
      op << 25,
      0xbe800000 | (op << 8),
    ])
      yield [word, 0];
    for (const top of [0xc4, 0xd0, 0xe4, 0xec, 0xed, 0xee])
      yield [(top << 24) | (op << 14) | 0x40007c, 0];
    for (const top of [0xc4, 0xec, 0xed, 0xee]) yield [(top << 24) | (op << 14) | 0x7c, 0];
    yield [0xf4000000 | (op << 13), 0xf8000000];
  }
}

function disassembly(chip) {
  const bytes = (word) =>
    [0, 8, 16, 24].map((shift) => `0x${((word >>> shift) & 255).toString(16)}`);
  const lines = [...sweep()].map((words) => `[${[...words, 0].flatMap(bytes).join(',')}]`);
  const { stdout } = tryTool(
    'llvm-mc-22',
    ['-triple=amdgcn', `-mcpu=${chip}`, '-disassemble'],
    lines.join('\n'),
  );
  const byMnemonic = new Map(
    stdout.split('\n').map((line) => [/^\s+([a-z]\w+)/.exec(line)?.[1], line.trim()]),
  );
  byMnemonic.delete(undefined);
  return byMnemonic;
}

describe("LLVM's mnemonics", () => {
  // LLVM has no disassembler for gfx6 and gfx7.
  const generations = [
    'gfx803',
    'gfx906',
    'gfx90a',
    'gfx950',
    'gfx1010',
    'gfx1030',
    'gfx1151',
    'gfx1201',
    'gfx1250',
  ];
  it.each(full ? generations : ['gfx950', 'gfx1201'])('are all known on %s', (chip) => {
    const mnemonics = [...disassembly(chip).keys()];
    expect(mnemonics.length).toBeGreaterThan(900);
    // Fork and join keep a stack of addresses in registers, which no analysis here follows.
    const unknown = mnemonics.filter(
      (name) => !opcodeInfo(name).known && !/fork|_join$/.test(name),
    );
    expect(unknown).toEqual([]);
  });
});

it('knows every chip that LLVM does', () => {
  const { stderr } = tryTool('llc-22', [TRIPLE, '-mcpu=help'], '');
  const listed = [...stderr.matchAll(/Select the (\S+) processor/g)].map((match) => match[1]);
  const ours = chipTable.flatMap(({ name, aliases }) => [name, ...aliases]);
  expect(listed.filter((name) => !ours.includes(name))).toEqual(['generic', 'generic-hsa']);
});

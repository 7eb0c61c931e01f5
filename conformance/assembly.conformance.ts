import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSourceFile } from '@gpuc/ir';
import { expect, it } from 'vitest';
import { chipOfElf } from '../packages/target-amdgpu/src/objects/elf.js';
import { chips as allChips } from '../packages/target-amdgpu/src/isa/chips.js';
import { assembled, folderWith, formatNamed } from '../packages/target-amdgpu/test/asm/support.js';
import { instructionsOf, llvmMc, read } from '../packages/target-amdgpu/test/asm/support.js';
import { reprint, sized } from '../packages/target-amdgpu/test/asm/support.js';
import { describeWith, runTool } from '../test/support/llvm.js';
import { corpusFiles, corpusSample } from './support.js';

const textOf = ({ path }) => readFileSync(path, 'utf8');
const named = (files) => files.map((file) => [file.title, file]);

function objectOf(text, chip) {
  const path = join(folderWith({}), 'k.o');
  llvmMc(text, chip, '-filetype=obj', '-o', path);
  return { path, bytes: readFileSync(path) };
}

/** Compares without building a diff of tens of thousands of lines. */
function expectSame(actual, expected) {
  const at = actual.findIndex((each, index) => each !== expected[index]);
  expect([actual[at], actual.length]).toEqual([expected[at], expected.length]);
}

/** Each function's edges, by the first instruction's place, which no spelling of labels changes. */
function shapeOf({ functions }) {
  return functions.map(({ name, kind, blocks }) => {
    const branches = blocks.filter(({ last }) => last.flow === 'branch' || last.flow === 'jump');
    return `${name} ${kind} ${branches.map((block) => block.successors.map(({ index }) => index)).join(' ')}`;
  });
}

describeWith(['llvm-mc-22', 'llvm-objdump-22'], 'assembly', () => {
  it.each(named(corpusFiles('.s')))('%s decodes, is followed and prints back', (_, file) => {
    const text = textOf(file);
    const module = read(text, undefined, { target: {} });
    expect(module.verify()).toEqual([]);
    expect(instructionsOf(module).filter(({ problem }) => problem)).toEqual([]);
    expect(module.targetSpec.cpu).toBe(file.chip);
    const count = (pattern) => text.match(pattern)?.length ?? 0;
    expect(module.functions).toHaveLength(count(/,@function/g));
    expect(module.functions.filter(({ kind }) => kind === 'kernel')).toHaveLength(
      count(/\.amdhsa_kernel /g),
    );
    expect(module.print() === text).toBe(true);
  });

  it.each(named(corpusSample('.s')))("%s reprints from its fields to LLVM's bytes", (_, file) => {
    const text = textOf(file);
    const ours = sized(read(text)).map(({ instruction }) => reprint(instruction));
    const labels = text.match(/^\.L[\w.]+:/gm) ?? [];
    const bytes = (source) => assembled(source, file.chip).map((each) => each.bytes);
    expectSame(bytes([...labels, ...ours].join('\n')), bytes(text));
  });

  it.each(named(corpusSample('.s')))("%s has LLVM's sizes, also without suffixes", (_, file) => {
    for (const text of [textOf(file), textOf(file).replace(/_e(32|64)\b/g, '')]) {
      const ours = sized(read(text));
      const theirs = assembled(text, file.chip);
      const label = ({ size }, at) => `${ours[at]?.instruction.text}: ${size}`;
      expectSame(ours.map(label), theirs.map(label));
    }
  });

  const tiles = corpusFiles('.s').filter(({ program }) => program === 'tiles');
  it.each(named(tiles))('%s has the same graph as an object and as a listing', (_, file) => {
    const text = textOf(file);
    const { path, bytes } = objectOf(text, file.chip);
    const listing = runTool('llvm-objdump-22', ['-d', '-t', '--symbolize-operands', path]).stdout;
    const expected = shapeOf(read(text));
    expect(shapeOf(formatNamed('code-object').read(path, bytes, {}))).toEqual(expected);
    expect(shapeOf(formatNamed('objdump').read(createSourceFile('k.s', listing), {}))).toEqual(
      expected,
    );
  });

  it('knows the number that an object gives each chip', () => {
    const known = runTool('llvm-mc-22', ['-triple=amdgcn', '-mcpu=help'], '').stderr;
    const names = allChips.map(({ name }) => name).filter((name) => known.includes(` ${name} `));
    expect(names.length).toBeGreaterThan(40);
    expect(names.map((name) => chipOfElf(objectOf('', name).bytes))).toEqual(names);
  });
});

import { readFileSync } from 'node:fs';
import { createSourceFile, printMirInstruction, readMir, runPipeline } from '@gpuc/ir';
import amdgpu from '@gpuc/target-amdgpu';
import { describe, expect, it } from 'vitest';
import { mendMirForLlc } from '../packages/target-amdgpu/src/lowering/mend-mir.js';
import { runTool, tryTool } from '../test/support/llvm.js';
import { corpus, corpusSample, full, publicFiles } from './support.js';

const sample = [...corpusSample('.ssa.mir'), ...corpusSample('.nowait.mir')];
const publicMir = publicFiles('llvm', '.mir');

async function expectRoundTrip(name, content) {
  for (const verifyEach of [false, true]) {
    const input = { name, content };
    const result = await runPipeline({ plugins: [amdgpu], passes: '', input, verifyEach });
    expect(result.diagnostics).toEqual([]);
    expect(result.output === content, 'the text changed').toBe(true);
  }
}

function reprint(text) {
  const module = readMir(createSourceFile('input.mir', text));
  for (const func of module.functions) {
    for (const instruction of func.blocks.flatMap((block) => block.instructions)) {
      func.replace(instruction, printMirInstruction(instruction));
    }
  }
  return module.print();
}

function asLlvmReadsIt(text, chip, run = runTool) {
  const flags = ['-mtriple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, '-x=mir', '-run-pass=none'];
  return run('llc-22', [...flags, '-o', '-'], mendMirForLlc(text));
}

function expectEqualReprint(text, chip, expected = asLlvmReadsIt(text, chip).stdout) {
  const lines = expected.split('\n');
  const found = asLlvmReadsIt(reprint(text), chip).stdout.split('\n');
  const index = lines.findIndex((line, at) => line !== found[at]);
  expect(found[index]).toBe(lines[index]);
}

describe('an empty pipeline prints MIR back byte for byte, with and without verifying', () => {
  it.each([...sample, ...publicMir])('$title', ({ path }) =>
    expectRoundTrip(path, readFileSync(path, 'utf8')),
  );
});

describe('LLVM reads instructions reprinted from their fields as equal', () => {
  const files = sample.filter(({ program, chip }) =>
    full ? true : program === 'tiles' ? /942|1201/.test(chip) : program === 'gaussian',
  );
  it.each(files)('$title', ({ path, chip }) =>
    expectEqualReprint(readFileSync(path, 'utf8'), chip),
  );

  it.for(publicMir)('$title', ({ path }, { skip }) => {
    const text = readFileSync(path, 'utf8');
    const chip = /-mcpu=([\w-]+)/.exec(text)?.[1] ?? 'tahiti';
    const original = asLlvmReadsIt(text, chip, tryTool);
    if (original.status !== 0) skip('LLVM 22 does not read this file');
    expectEqualReprint(text, chip, original.stdout);
  });
});

describe('MIR from other stages, with debug information', () => {
  const stages = [
    ['-global-isel', '-global-isel-abort=0', '-stop-after=irtranslator'],
    ['-global-isel', '-global-isel-abort=0', '-stop-after=instruction-select'],
    ['-stop-after=machine-scheduler'],
    ['-stop-after=livedebugvalues'],
  ].map((flags) => [flags.at(-1), flags]);

  it.each(stages)('%s', async (_, flags) => {
    const path = `${corpus}/gfx1100/tiles.ll`;
    const { stdout: ir } = runTool('opt-22', ['-passes=debugify', '-S', path]);
    const { stdout: text } = runTool('llc-22', ['-mcpu=gfx1100', ...flags, '-o', '-'], ir);
    await expectRoundTrip('stage.mir', text);
    // What llc prints is already in its one spelling, but for comments and names of blocks and slots.
    const plain = (mir) =>
      mir.replace(/ \/\*.*?\*\/|(?<=%(?:bb|stack)\.\d+)\.[\w.-]+/g, '').split('\n');
    expect(plain(reprint(text))).toEqual(plain(text));
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPipeline } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { reprintModule } from '../packages/ir/test/llvm/reprint.js';
import { read } from '../packages/ir/test/llvm/support.js';
import { describeWith, describeWithLlvm, runTool, tryTool } from '../test/support/llvm.js';
import { corpusSample, full, publicFiles, shared } from './support.js';

async function expectRoundTrip(content) {
  const input = { name: 'input.ll', content };
  const result = await runPipeline({ plugins: [], passes: '', input, verifyEach: true });
  expect(result.diagnostics).toEqual([]);
  expect(result.output === content, 'the output is the input').toBe(true);
}

function expectReprintEqual(text) {
  // LLVM lists a block's predecessors in the order in which it met their uses.
  const normal = (it) => runTool('opt-22', ['-S'], it).stdout.replace(/ *; preds = .*/g, '');
  expect(normal(reprintModule(read(text))) === normal(text), 'LLVM reads both as equal').toBe(true);
}

const files = [...publicFiles('', '.ll'), ...corpusSample('.ll')];

describe('LLVM IR prints back and verifies', () => {
  it.each(files)('$title', ({ path }) => expectRoundTrip(readFileSync(path, 'utf8')));
});

describeWithLlvm('LLVM IR reprinted from its decoded fields', () => {
  const sample = files.filter(({ program }) => full || program !== 'basic');
  it.for(sample)('$title', ({ path }, { skip }) => {
    const text = readFileSync(path, 'utf8');
    if (tryTool('opt-22', ['-disable-output'], text).status !== 0) skip('LLVM 22 refuses the file');
    expectReprintEqual(text);
  });
});

describeWith(['clang-22', 'opt-22'], 'LLVM IR with debug information', () => {
  it.each(['-O0', '-O2'])('from clang %s', async (level) => {
    const flags =
      '-target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -cl-std=CL2.0 -g -S -emit-llvm -o -';
    const source = join(shared, 'corpus/kernels/tiles.cl');
    const text = runTool('clang-22', [...flags.split(' '), level, source]).stdout;
    expect(text).toContain('#dbg_');
    await expectRoundTrip(text);
    expectReprintEqual(text);
  });
});

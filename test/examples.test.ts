// The example plugins' output, as LLVM's tools take it. The manual's test runs their commands.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPipeline } from '@gpuc/ir';
import hazards from '@gpuc/pass-hazards';
import registers from '@gpuc/pass-registers';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { expect, it } from 'vitest';
import countCalls from '../examples/count-calls.mjs';
import traceBlocks from '../examples/trace-blocks.mjs';
import { describeWithLlvm, runTool } from './support/llvm.js';

const read = (name) => readFileSync(join(import.meta.dirname, '../examples', name), 'utf8');
const plugins = [amdgpu, waitcnt, hazards, registers, traceBlocks, countCalls];

async function run(passes, name, content, more = {}) {
  const result = await runPipeline({
    plugins,
    passes,
    input: { name, content },
    verifyEach: true,
    ...more,
  });
  expect(result.diagnostics).toEqual([]);
  return result;
}

it('instruments both formats in under 60 lines', () => {
  expect(read('trace-blocks.mjs').split('\n').length).toBeLessThan(60);
});

describeWithLlvm('the example plugins', () => {
  const CHIP = ['-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx942'];
  const target = { cpu: 'gfx942' };
  const search = read('kernels/search.ll');
  const markers = (text) => text.match(/s_mov_b32 m0, \d+\s+s_nop 0\s+s_ttracedata/g).length;

  it('marks each block of assembly, and the descriptor follows', async () => {
    const source = runTool('llc-22', CHIP, search).stdout;
    const { output, module } = await run(
      'trace-blocks,waitcnt,hazards,check-kernel',
      'k.s',
      source,
    );
    const { stdout } = runTool('llvm-mc-22', ['-triple=amdgcn-amd-amdhsa', CHIP[1]], output);
    expect(markers(stdout)).toBe(module.functions[0].blocks.length);
    const declared = (text) => Number(/next_free_sgpr (\d+)/.exec(text)[1]);
    const highest = Math.max(...Array.from(stdout.matchAll(/s(\d+), m0/g), ([, n]) => Number(n)));
    expect(highest).toBeGreaterThanOrEqual(declared(source));
    expect(declared(stdout)).toBe(highest + 1);
  });

  it('marks each block of MIR', async () => {
    const { output, module } = await run('trace-blocks', 'k.ll', search, { target });
    const resume = ['-x=mir', '-start-before=si-insert-waitcnts', '-verify-machineinstrs'];
    const { stdout } = runTool('llc-22', [...CHIP, ...resume], output);
    expect(markers(stdout)).toBe(module.functions[0].blocks.length);
  });

  it('counts calls in LLVM IR', async () => {
    const { output } = await run('count-calls', 'k.ll', search);
    const { stdout } = runTool('opt-22', ['-S', '-passes=verify,always-inline'], output);
    expect(stdout).toMatch(
      /define amdgpu_kernel [^}]*atomicrmw add ptr addrspace\(1\) @calls.0, i64 1/,
    );
  });
});

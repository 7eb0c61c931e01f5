import { readFileSync } from 'node:fs';
import { simulateWaits } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { run } from './support.js';

function compile(name, cpu, ...flags) {
  const source = readFileSync(new URL(`llvm-faults/${name}.ll`, import.meta.url), 'utf8');
  return runTool(
    'llc-22',
    ['-mtriple=amdgcn-amd-amdhsa', `-mcpu=${cpu}`, ...flags, '-o', '-'],
    source,
  ).stdout;
}

function ourMir(name, cpu) {
  return run('waitcnt', compile(name, cpu, '-stop-before=si-insert-waitcnts'), {
    name: 'test.mir',
    cpu,
  });
}

describeWithLlvm('inputs on which LLVM 22 waits wrongly', () => {
  it.each([
    ['lds-dma-is-not-lgkm', 'gfx950', 'error missing-wait'],
    ['write-back-counts-on-vmcnt', 'gfx942', 'warning write-back'],
    ['barrier-after-back-edge', 'gfx942', 'warning barrier-lds'],
    ['barrier-after-back-edge', 'gfx1100', 'warning barrier-lds'],
    ['barrier-after-back-edge', 'gfx1200', 'warning barrier-lds'],
  ])('%s on %s', async (name, cpu, finding) => {
    const assembly = compile(name, cpu);
    expect(simulateWaits(assembly, cpu)).not.toEqual([]);
    const { diagnostics } = await run('check-waits', assembly, { cpu });
    expect(diagnostics.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual([finding]);
    const mended = await run('waitcnt<strict>', assembly, { cpu });
    expect(simulateWaits(mended.output, cpu)).toEqual([]);
    expect(simulateWaits((await ourMir(name, cpu)).output, cpu)).toEqual([]);
  });

  it('waits once ahead of repeated guards', async () => {
    const { output } = await ourMir('repeated-wait-in-guards', 'gfx942');
    const waits = output.match(/S_WAITCNT 3952|S_CBRANCH_EXECZ|GLOBAL_STORE/g);
    expect(waits[0]).toBe('S_WAITCNT 3952');
    expect(waits.slice(1).join(' ')).toBe(
      'S_CBRANCH_EXECZ GLOBAL_STORE S_CBRANCH_EXECZ GLOBAL_STORE',
    );
  });
});

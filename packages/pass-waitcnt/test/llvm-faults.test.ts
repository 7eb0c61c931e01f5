import { readFileSync } from 'node:fs';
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

/** The opcodes of our MIR, with each wait's immediate, on one line. */
async function ourWaits(name, cpu) {
  const mir = compile(name, cpu, '-stop-before=si-insert-waitcnts');
  const { module } = await run('waitcnt', mir, { name: 'test.mir', cpu });
  const instructions = module.functions[0].blocks.flatMap((block) => block.instructions);
  return instructions
    .map(({ opcode, text }) => (opcode.startsWith('S_WAIT') ? text : opcode))
    .join(' ');
}

describeWithLlvm('inputs on which LLVM 22 waits wrongly', () => {
  it.each([
    [
      'lds-dma-is-not-lgkm',
      'gfx950',
      'error missing-wait',
      /GLOBAL_LOAD_LDS_DWORD .*S_WAITCNT 49279 GLOBAL_STORE/,
    ],
    [
      'write-back-counts-on-vmcnt',
      'gfx942',
      'warning write-back',
      /BUFFER_WBL2 S_WAITCNT 3952 GLOBAL_STORE/,
    ],
    [
      'barrier-after-back-edge',
      'gfx942',
      'warning barrier-lds',
      /(S_WAITCNT 49279 S_BARRIER .*){2}/,
    ],
    [
      'barrier-after-back-edge',
      'gfx1100',
      'warning barrier-lds',
      /(S_WAITCNT 64519 S_BARRIER .*){2}/,
    ],
    [
      'barrier-after-back-edge',
      'gfx1200',
      'warning barrier-lds',
      /(S_WAIT_DSCNT 0 S_BARRIER_SIGNAL.*){2}/,
    ],
  ])('%s on %s', async (name, cpu, finding, waits) => {
    const assembly = compile(name, cpu);
    const { diagnostics } = await run('check-waits', assembly, { cpu });
    expect(diagnostics.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual([finding]);
    const mended = await run('waitcnt<strict>', assembly, { cpu });
    expect((await run('check-waits', mended.output, { cpu })).diagnostics).toEqual([]);
    expect(await ourWaits(name, cpu)).toMatch(waits);
  });

  it('waits once ahead of repeated guards', async () => {
    const waits = await ourWaits('repeated-wait-in-guards', 'gfx942');
    expect(waits.match(/S_WAITCNT 3952/g)).toHaveLength(1);
    expect(waits).toMatch(/S_WAITCNT 3952 S_CBRANCH_EXECZ .*GLOBAL_STORE.*GLOBAL_STORE/);
  });
});

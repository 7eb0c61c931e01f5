import { readFileSync } from 'node:fs';
import { simulateWaits } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { run } from '../packages/pass-waitcnt/test/support.js';
import { mendMirForLlc } from '../packages/target-amdgpu/src/lowering/mend-mir.js';
import { describeWithLlvm, runTool } from '../test/support/llvm.js';
import { corpusSample } from './support.js';

/** LLVM 22 counts LDS DMA on lgkmcnt, and does not count a cache write-back at all. */
const FAULTY_CHIPS = ['gfx90a', 'gfx942', 'gfx950'];
const FAULTS = [
  'error missing-wait mfma_from_direct_to_lds_loads',
  'warning write-back histogram_with_many_back_edges',
];
/** The kernel's body is also there as a function to be called, whose addresses are not known. */
const UNPROVEN = 'warning lds-dma mfma_from_direct_to_lds_loads';
/** LLVM folds part of the global address into the DMA's offset, which moves its place in LDS too. */
const MISPLACED = { gfx90a: ['error lds-dma mfma_from_direct_to_lds_loads'] };

const isFaulty = ({ chip, program }) => program === 'tiles' && FAULTY_CHIPS.includes(chip);

describe("check on LLVM's assembly", () => {
  it.each(corpusSample('.s'))('$title', async (file) => {
    const { diagnostics } = await run('check-waits', readFileSync(file.path, 'utf8'), {});
    const kinds = diagnostics.map(({ severity, rule, data }) =>
      [severity, rule, String(data?.function).replace('__clang_ocl_kern_imp_', '')].join(' '),
    );
    expect(new Set(kinds)).toEqual(
      new Set(isFaulty(file) ? [...FAULTS, UNPROVEN, ...(MISPLACED[file.chip] ?? [])] : []),
    );
  });
});

describeWithLlvm("modelled stalls beside LLVM's", () => {
  const total = { ours: 0, llvm: 0 };

  it.each(corpusSample('.nowait.mir'))('$title', async (file) => {
    const text = readFileSync(file.path, 'utf8');
    const flags = [`-mcpu=${file.chip}`, '-run-pass=si-insert-waitcnts', '-x', 'mir', '-o', '-'];
    const { stdout } = runTool('llc-22', flags, mendMirForLlc(text));
    if (isFaulty(file)) return expect(simulateWaits(stdout, file.chip)).not.toEqual([]);
    const options = { name: 'test.mir', cpu: file.chip };
    const ours = (await run('waitcnt', text, options)).statistics['modelled stall cycles after'];
    const llvm = (await run('waitcnt', stdout, options)).statistics['modelled stall cycles before'];
    total.ours += ours;
    total.llvm += llvm;
    expect(ours).toBeLessThanOrEqual(llvm);
  });

  it('are fewer in total', () => {
    process.stderr.write(`modelled stall cycles: ${total.ours}, LLVM ${total.llvm}\n`);
    expect(total.ours).toBeLessThan(total.llvm);
  });
});

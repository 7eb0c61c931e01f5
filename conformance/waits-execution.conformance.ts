// The wait simulator's verdict on LLVM's waits and on gpuc's, over real kernels.
import { readFileSync } from 'node:fs';
import { runPipeline } from '@gpuc/ir';
import uniformity from '@gpuc/pass-uniformity';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { createRandom, loosenEachWait, removeWaits, simulateWaits } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { mendMirForLlc } from '../packages/target-amdgpu/src/lowering/mend-mir.js';
import { runTool } from '../test/support/llvm.js';
import { corpusSample, full } from './support.js';

const MAIN_JOB = 'uniformity,waitcnt';
/** LLVM 22 counts a load into LDS on lgkmcnt, so its waits here are too weak. */
const FAULTY = { function: 'mfma_from_direct_to_lds_loads', chips: ['gfx90a', 'gfx942', 'gfx950'] };

const plugins = [amdgpu, uniformity, waitcnt];
const run = (passes, name, content, cpu) =>
  runPipeline({ plugins, passes, input: { name, content }, target: { cpu } });

async function outputOf(...args: Parameters<typeof run>) {
  const { status, diagnostics, output } = await run(...args);
  expect(diagnostics.filter((d) => d.severity === 'error' || d.incomplete)).toEqual([]);
  expect(status).toBe(0);
  return output as string;
}

function hazardsIn(text, chip, kinds = ['register', 'flat']) {
  return simulateWaits(text, chip).filter(({ kind }) => kinds.includes(kind));
}

function assemble(text, chip) {
  runTool('llvm-mc-22', ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, '-filetype=null'], text);
}

/** Each function of a compiler's assembly, as a file of its own. */
function functionsOf(assembly) {
  return assembly.match(/^\t\.type\t.*,@function\n[^]*?^\.Lfunc_end\d+:\n/gm);
}

/** The function with one count raised by one, or if that is harmless, without that wait at all. */
function faultyVersion({ text, line }, chip) {
  const isFaulty = (version) => hazardsIn(version, chip).length > 0;
  if (isFaulty(text)) return text;
  const deleted = text
    .split('\n')
    .with(line - 1, '')
    .join('\n');
  return isFaulty(deleted) ? deleted : undefined;
}

/**
 * The simulator knows no addresses, so it takes any two accesses to one array to overlap. The faulty
 * function's arrays have eight rows of 256 bytes. A DMA fills the row at m0, and each of up to four
 * waves reads two rows, one further on than the wave before.
 */
function isOnOtherRows(mir, { kind, function: name, line, cause }) {
  if (kind !== 'lds-dma' || name !== FAULTY.function) return false;
  const lines = mir.split('\n');
  const read = /DS_READ2ST64_B32\w* [^,]+, (\d+), (\d+),/.exec(lines[line - 1]);
  const setting = lines.slice(0, cause).findLast((text) => text.includes('$m0 = '));
  const m0 = /\$m0 = S_MOVK?_[BI]32 (\d+)$/.exec(setting);
  if (!read || !m0 || !/LOAD_LDS_DWORD [^,]+, 0,/.test(lines[cause - 1])) return false;
  const row = (Number(m0[1]) / 256) % 8;
  return row < Number(read[1]) || row > Number(read[2]) + 3;
}

describe('the main job on MIR', () => {
  it.each(corpusSample('.nowait.mir'))('$title', async ({ path, chip }) => {
    const output = await outputOf(MAIN_JOB, path, readFileSync(path), chip);
    const hazards = hazardsIn(output, chip, ['register', 'flat', 'lds-dma']);
    expect(hazards.filter((hazard) => !isOnOtherRows(output, hazard))).toEqual([]);
    expect((await outputOf('waitcnt', path, output, chip)) === output).toBe(true);
    const resume = ['-x=mir', '-start-after=si-insert-waitcnts', '-verify-machineinstrs'];
    const finished = runTool('llc-22', [`-mcpu=${chip}`, ...resume], mendMirForLlc(output)).stdout;
    expect(hazardsIn(finished, chip)).toEqual([]);
  });
});

describe.each(corpusSample('.s'))('$title', ({ path, chip, program }) => {
  const source = () => readFileSync(path, 'utf8');

  it("has no hazard with LLVM's waits, but for the known fault", () => {
    const faulty = new Set(hazardsIn(source(), chip).map((hazard) => hazard.function));
    const known = program === 'tiles' && FAULTY.chips.includes(chip);
    expect([...faulty]).toEqual(
      known ? [FAULTY.function, `__clang_ocl_kern_imp_${FAULTY.function}`] : [],
    );
  });

  it.each([
    ['as it is', (text) => text],
    ['with its waits deleted', removeWaits],
  ])('has none after the main job, %s', async (_, prepare) => {
    const output = await outputOf(MAIN_JOB, path, prepare(source()), chip);
    expect(hazardsIn(output, chip)).toEqual([]);
    expect((await outputOf('waitcnt', path, output, chip)) === output).toBe(true);
    assemble(output, chip);
  });

  it('has each hazard from a loosened wait reported and mended', async () => {
    const random = createRandom(1);
    const sample = (all, size) => (full ? all : random.shuffle(all).slice(0, size));
    const right = functionsOf(source()).filter((text) => hazardsIn(text, chip).length === 0);
    const failures = [];
    const count = { tried: 0, hazards: 0, restored: 0 };
    for (const func of sample(right, 6)) {
      for (const loosened of sample([...loosenEachWait(func, chip)], 8)) {
        count.tried++;
        const text = faultyVersion(loosened, chip);
        if (text === undefined) continue;
        count.hazards++;
        const reported = (await run('check-waits', 'f.s', text, chip)).status === 1;
        const { output = text } = await run('waitcnt', 'f.s', text, chip);
        // The original is known to be right, which saves most second simulations.
        if (output === func) count.restored++;
        const mended = output === func || hazardsIn(output, chip).length === 0;
        if (!reported || !mended)
          failures.push({ func: func.split('\n')[0], line: loosened.line, reported, mended });
      }
    }
    if (full) console.log(`${chip}/${program}: ${JSON.stringify(count)}`);
    expect(failures).toEqual([]);
    expect(count.hazards).toBeGreaterThan(0);
  });
});

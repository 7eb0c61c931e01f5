// Generated assembly beside the object that llvm-mc makes of it: both must give the same findings.
// GPUC_SEEDS=FIRST..END chooses the programs. This suite needs no shared folder.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runPipeline } from '@gpuc/ir';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu from '@gpuc/target-amdgpu';
import { generateAssembly } from '@gpuc/testkit';
import { afterAll, expect, it } from 'vitest';
import { findChip } from '../packages/target-amdgpu/src/isa/chips.js';
import { tryTool } from '../test/support/llvm.js';
import { full } from './support.js';

const [first, end] = (process.env.GPUC_SEEDS ?? (full ? '0..5000' : '0..120'))
  .split('..')
  .map(Number);
const folder = mkdtempSync(join(tmpdir(), 'gpuc-objects-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Source folds the findings of one line, so each distinct message counts once. */
async function findingsOf(name, content) {
  const request = { plugins: [amdgpu, waitcnt], passes: 'check-waits', emit: 'none' };
  const { status, diagnostics } = await runPipeline({ ...request, input: { name, content } });
  const isWhole = status !== 2 && !diagnostics.some(({ incomplete }) => incomplete);
  return {
    status,
    isWhole,
    messages: [...new Set(diagnostics.map(({ message }) => message))].sort(),
  };
}

it(`seeds ${first}..${end}`, async () => {
  const counts = { compared: 0, withFindings: 0, sourceIncomplete: 0, objectIncomplete: 0 };
  const differences = [];
  const path = join(folder, 'k.o');
  for (let seed = first; seed < end; seed++) {
    const { text, chip } = generateAssembly({ seed });
    if (!findChip(chip).hasDisassembler) continue;
    const flags = ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`, '-filetype=obj', '-o', path];
    if (tryTool('llvm-mc-22', flags, text).status !== 0) continue;
    const [source, object] = [
      await findingsOf('k.s', text),
      await findingsOf('k.o', readFileSync(path)),
    ];
    if (!source.isWhole) counts.sourceIncomplete++;
    else if (!object.isWhole) counts.objectIncomplete++;
    if (!source.isWhole || !object.isWhole) continue;
    counts.compared++;
    if (source.messages.length > 0) counts.withFindings++;
    if (source.messages.join() !== object.messages.join())
      differences.push({ seed, source, object });
  }
  console.log(JSON.stringify(counts));
  expect(differences).toEqual([]);
  expect(counts.withFindings).toBeGreaterThan(counts.compared / 5);
  expect(counts.objectIncomplete).toBeLessThan(5 + counts.compared * 0.05);
});

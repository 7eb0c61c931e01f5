import { compareSsaRuns, generateMemoryBlock, runSsaBlock } from '@gpuc/testkit';
import { expect, it } from 'vitest';
import { run } from './support.js';

const SEEDS = process.env.GPUC_FULL === '1' ? 30_000 : 2000;

it(`keeps registers and memory on ${SEEDS} generated blocks`, { timeout: 3_600_000 }, async () => {
  const opcodes = new Set();
  let promoted = 0;
  for (let seed = 0; seed < SEEDS; seed++) {
    const { mir, chip, generation, inputs } = generateMemoryBlock(seed);
    const { output, diagnostics, passes, module } = await run(mir, chip);
    expect(diagnostics, `seed ${seed}`).toEqual([]);
    if (output === mir) continue;
    const [before, after] = [mir, output].map((text) => runSsaBlock(text, generation, inputs));
    expect(compareSsaRuns(before, after), `seed ${seed}`).toBeUndefined();
    for (const opcode of module.opcodes) opcodes.add(opcode);
    promoted += passes[0].statistics['offsets promoted'] ?? 0;
  }
  // The generator writes none of these, so each kind of merge has been run.
  const merged = `DS_READ2_B32 DS_WRITE2ST64_B32_gfx9 DS_WRITE2_B64_gfx9 S_LOAD_DWORDX4_IMM_ec
    S_LOAD_DWORDX3_IMM GLOBAL_STORE_DWORDX4 FLAT_LOAD_DWORDX4 BUFFER_STORE_DWORDX4_OFFSET
    TBUFFER_LOAD_FORMAT_XYZ_OFFSET IMAGE_LOAD_V4_V1_gfx12`;
  expect(merged.split(/\s+/).filter((opcode) => !opcodes.has(opcode))).toEqual([]);
  expect(promoted).toBeGreaterThan(SEEDS / 4);
});

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { compileWithIgc } from '../../../test/support/igc.js';
import { describeWith } from '../../../test/support/llvm.js';
import { rewrite } from './support.js';

const template = readFileSync(new URL('igc-kernel.ll', import.meta.url), 'utf8');
const BUFFER = 'i8 addrspace(2490368)* %buffer, i32 %offset';
const ACCESSES = {
  load: `%x = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p2490368i8(${BUFFER}, i32 4, i1 false)`,
  store: `call void @llvm.genx.GenISA.storeraw.indexed.p2490368i8.i32(${BUFFER}, i32 %id, i32 4, i1 false)\n%x = add i32 %id, 1`,
  atomic: `%x = call i32 @llvm.genx.GenISA.intatomicraw.i32.p2490368i8(${BUFFER}, i32 %id, i32 0)`,
};

/** How often the vISA looks for the first active lane: once in a check, and in each loop of IGC's. */
async function searches(kind, unroll) {
  const input = await rewrite(
    template.replace('; ACCESS', ACCESSES[kind]),
    `resloop<unroll=${unroll}>`,
  );
  const dumps = compileWithIgc('kernel.bc', execFileSync('opt-14', ['-o', '-'], { input }));
  const { text } = dumps.find(({ name }) => name.endsWith('.visaasm'));
  return text.match(/^\s*fbl /gm).length;
}

describeWith(['ocloc', 'opt-14'], 'real IGC', () => {
  it.each(Object.keys(ACCESSES))(
    'builds a loop of its own for a divergent %s',
    async (kind) => {
      expect(await searches(kind, 0)).toBeGreaterThan(0);
    },
    60_000,
  );

  it.each([
    ['load', 4],
    ['store', 1],
    ['atomic', 4],
  ])(
    'adds no loop to a rewritten %s with %i checks',
    async (kind, unroll) => {
      expect(await searches(kind, unroll)).toBe(unroll);
    },
    60_000,
  );
});

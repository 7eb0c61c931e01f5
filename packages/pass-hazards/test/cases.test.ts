import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm } from '../../../test/support/llvm.js';
import { findings, run } from './support.js';

const folder = new URL('cases/', import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), 'utf8');
const code = (text) =>
  text
    .split('\n')
    .map((line) => line.replace(/;.*/, '').trim())
    .filter(Boolean);

/** The lines that mending adds or changes, for the cases without a mended twin. */
const CURES = {
  'gfx1010-vmem-then-salu-write.s': ['s_waitcnt_depctr depctr_vm_vsrc(0)'],
  'gfx1100-trans-use.s': ['s_waitcnt_depctr depctr_va_vdst(0)'],
  'gfx1100-wmma-chain.s': ['v_nop'],
  'gfx1200-sgpr-reread.s': ['s_wait_alu depctr_sa_sdst(0)'],
  'gfx1250-wmma-overwrite.s': ['v_nop', 'v_nop', 'v_nop'],
  'gfx900-readlane-to-vmem.s': ['s_nop 3'],
  'gfx906-dpp.s': ['s_nop 1'],
  'gfx908-mfma-to-accread.s': ['s_nop 15', 's_nop 1'],
  'gfx90a-dgemm-to-store.s': ['s_nop 6'],
  'gfx942-mfma-back-edge.s': ['s_nop 3'],
  'gfx942-mfma-short-arm.s': ['s_nop 4'],
  'gfx942-store-data.s': ['s_nop 0'],
  'gfx942-trans-use.s': ['s_nop 0'],
  'gfx950-f8-mfma-passes.s': ['s_nop 11'],
  'gfx950-permlane-swap.s': ['s_nop 1'],
};

describe.each(readdirSync(folder).filter((name) => /(?<!mended)\.s$/.test(name)))('%s', (name) => {
  const text = read(name);

  it('is flagged at its marked line alone', async () => {
    const marked = text.split('\n').findIndex((line) => line.includes('; HAZARD')) + 1;
    expect((await findings(text)).map((finding) => parseInt(finding))).toEqual([marked]);
  });

  it('is mended with its cure, and is then clean', async () => {
    const { output } = await run('hazards<strict>', text);
    expect(await findings(output)).toEqual([]);
    if (!(name in CURES))
      return expect(code(output)).toEqual(code(read(name.replace(/s$/, 'mended.s'))));
    const added = code(output);
    for (const line of code(text)) if (added.includes(line)) added.splice(added.indexOf(line), 1);
    expect(added).toEqual(CURES[name]);
  });
});

describeWithLlvm('lowering', () => {
  const options = { name: 'test.ll', emit: 'asm' };

  it.each(['waitcnt', 'waitcnt,hazards<strict>'])(
    'sees into inline assembly: %s',
    async (passes) => {
      const { output, status } = await run(passes, read('mfma-in-inline-asm.ll'), options);
      expect(code(output).join('\n')).toMatch(/v_mfma.*\ns_nop 7\nv_accvgpr_read/);
      expect(status).toBe(0);
    },
  );

  it('puts the cure into an object too', async () => {
    const { output } = await run('', read('mfma-in-inline-asm.ll'), { ...options, emit: 'obj' });
    expect(Buffer.from(output).includes(Buffer.from('070080bf', 'hex'))).toBe(true);
  });
});

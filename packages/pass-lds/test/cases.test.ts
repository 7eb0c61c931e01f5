import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { findings, run } from './support.js';

const folder = new URL('cases/', import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), 'utf8');
const sizeIn = (text) => Number(/--work-group-size=(\d+)/.exec(text)?.[1]) || undefined;
const marked = readdirSync(folder).filter((name) => name.endsWith('.s') && name !== 'eight-bugs.s');

it.each(marked)('flags just the marked lines of %s', async (name) => {
  const text = read(name);
  const lines = text.split('\n').flatMap((line, at) => (line.includes('; HAZARD') ? at + 1 : []));
  const found = await findings(text, { size: sizeIn(text) });
  expect(found.map((finding) => parseInt(finding, 10))).toEqual(lines);
});

it('finds the overrun and the race among the eight bugs', async () => {
  const found = await findings(read('eight-bugs.s'), { passes: 'check-lds', size: 128 });
  expect(found).toEqual(['19 error lds-race', '17 warning lds-range']);
});

it('takes waves that load the same data into one buffer for no race', async () => {
  expect(await findings(read('two-dma-buffers-loose-count.mended.s'), { size: 256 })).toEqual([]);
});

it('mends a loose count, and leaves the safe read alone', async () => {
  const { output } = await run(read('two-dma-buffers-loose-count.s'), { passes: 'waitcnt' });
  expect(await findings(output)).toEqual([]);
  expect(output.match(/vmcnt\(\d\)/g)).toContain('vmcnt(0)');
  const safe = read('double-buffer.s');
  expect((await run(safe, { passes: 'waitcnt<strict>' })).output).toBe(safe);
});

describe('in MIR', () => {
  const kernel = (start) => `--- |
  define amdgpu_kernel void @k() { ret void }
...
---
name: k
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr1 = V_AND_B32_e32 63, $vgpr0, implicit $exec
    $vgpr1 = V_LSHLREV_B32_e32 2, $vgpr1, implicit $exec
    $m0 = S_MOV_B32 ${start}
    BUFFER_LOAD_DWORD_LDS_OFFEN $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec, implicit $m0
    $vgpr2 = DS_READ_B32_gfx9 $vgpr1, 0, 0, implicit $exec
    S_ENDPGM 0
...
`;
  it.each([
    [256, false],
    [252, true],
  ])('a DMA to byte %i is awaited: %s', async (start, waits) => {
    const { output } = await run(kernel(start), {
      passes: 'waitcnt',
      name: 'k.mir',
      cpu: 'gfx950',
    });
    expect(output.includes('S_WAITCNT')).toBe(waits);
  });
});

it('names the indexing in a finding on an indexed move', async () => {
  const { diagnostics } = await run(read('gpr-idx.s').replace('dword v200', 'dword v11'));
  expect(diagnostics.map(({ rule }) => rule)).toEqual(['missing-wait']);
  expect(diagnostics[0].notes[0].message).toMatch(/s_set_gpr_idx_on.* from 0 to 1/);
});

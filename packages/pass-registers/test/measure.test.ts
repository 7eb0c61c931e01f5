import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { costsCapability, definePass } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { visitCode } from './liveness-support.js';
import { measure, runOn } from './measure-support.js';

const GEMM = readFileSync(
  join(import.meta.dirname, '../../../examples/kernels/tile-gemm.s'),
  'utf8',
);

function kernel({ code = 's_nop 0', vgprs = 8, sgprs = 8, lds = 0, more = '' }) {
  return `k: ${code.replaceAll(' / ', '\n')}
s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr ${vgprs}
.amdhsa_next_free_sgpr ${sgprs}
.amdhsa_group_segment_fixed_size ${lds}
${more}
.end_amdhsa_kernel\n`;
}

async function figuresOf(cpu, fields, workGroupSize = [256]) {
  const more = /^gfx9[045][a20]$/.test(cpu) && cpu !== 'gfx900' ? '.amdhsa_accum_offset 4' : '';
  const text = kernel({ more, ...fields });
  const [{ figures }] = await measure('measure-registers', 'k.s', text, { cpu, workGroupSize });
  return figures;
}

describe('occupancy', () => {
  it.each([
    ['gfx942', { vgprs: 64 }, 8, 'hardware', undefined],
    ['gfx942', { vgprs: 100, code: 'v_mov_b32 v99, 0' }, 4, 'vgprs', '4 fewer VGPRs give 5 waves'],
    ['gfx942', { vgprs: 65 }, 7, 'vgprs', '1 fewer VGPR (declared, but not used) gives 8 waves'],
    ['gfx942', { sgprs: 95, code: 's_mov_b32 s94, 0' }, 7, 'sgprs', '1 fewer SGPR gives 8 waves'],
    [
      'gfx1100',
      { vgprs: 97, code: 'v_mov_b32 v96, 0', more: '.amdhsa_wavefront_size32 1' },
      12,
      'vgprs',
      '1 fewer VGPR gives 16 waves',
    ],
    // llc says 3 and 5 for these two, since it does not round.
    ['gfx942', { lds: 21845 }, 2, 'lds', '341 fewer bytes of LDS give 3 waves'],
    ['gfx950', { lds: 32768 }, 4, 'lds', '768 fewer bytes of LDS give 5 waves'],
    ['gfx942', { lds: 70000 }, 0, 'lds', '4464 fewer bytes of LDS give 1 wave'],
    [
      'gfx900',
      { lds: 16384, vgprs: 64, code: 'v_mov_b32 v63, 0' },
      4,
      'lds',
      '3584 fewer bytes of LDS and 16 fewer VGPRs give 5 waves',
    ],
  ])('on %s with %j', async (cpu, fields, occupancy, limitedBy, nextStep) => {
    const figures = await figuresOf(cpu, fields);
    expect([figures.occupancy, figures.limitedBy, figures.nextStep?.text]).toEqual([
      occupancy,
      limitedBy,
      nextStep,
    ]);
  });

  it('holds whole work-groups', async () => {
    expect(await figuresOf('gfx900', {}, [1024])).toMatchObject({
      occupancy: 8,
      limitedBy: 'work-group',
    });
  });

  it('parts a shared file into VGPRs and AGPRs', async () => {
    const code = 'v_accvgpr_write_b32 a59, v2 / v_accvgpr_read_b32 v1, a59';
    expect(await figuresOf('gfx942', { vgprs: 64, code })).toMatchObject({
      vgprs: { declared: 4, used: 3, peak: 1 },
      agprs: { declared: 60, used: 60, peak: 1, peakLocation: { line: 2 } },
    });
  });

  it('keeps apart functions that have one name', async () => {
    const text = [1, 99]
      .map((n) => `.section .text.${n},"ax"\nv_mov_b32 v${n}, 0\ns_endpgm\n`)
      .join('');
    const measured = await measure('measure-registers', 'k.s', text, { cpu: 'gfx942' });
    expect(measured.map(({ figures }) => figures.occupancy)).toEqual([8, 4]);
  });

  it('takes the padding of an empty section for no kernel', async () => {
    const [{ figures }] = await measure('measure-registers', 'k.s', 's_code_end\n', {
      cpu: 'gfx1030',
    });
    expect(figures.isKernel).toBe(false);
  });

  it('counts what MIR uses, with its callees', async () => {
    const func = (name, code) => `---\nname: ${name}\nbody: |\n  bb.0:\n    ${code}\n...\n`;
    const text =
      func('k', '$sgpr30_sgpr31 = SI_CALL $sgpr16_sgpr17, @f, csr_amdgpu\n    S_ENDPGM 0') +
      func('f', '$vgpr99 = V_MOV_B32_e32 0, implicit $exec\n    SI_RETURN');
    const [{ figures }] = await measure('measure-registers', 'k.mir', text, { cpu: 'gfx942' });
    expect(figures.occupancy).toBe(4);
  });
});

describe('cycles', () => {
  const statisticsOf = async (...request) => (await runOn(...request)).passes[0].statistics;

  it('gives the stalls of --stats by wait, and what trimming saves', async () => {
    const [{ figures, columns }] = await measure('measure-cycles,measure-padding', 'k.s', GEMM);
    const stalls = columns[0].cells.map(({ at, value, causes }) => [
      at.text,
      value,
      causes[0].opcode,
    ]);
    expect(stalls).toContainEqual(['s_waitcnt vmcnt(0)', 4 * 299, 'global_load_dwordx2']);
    expect(await statisticsOf('waitcnt', 'k.s', GEMM)).toMatchObject({
      'modelled stall cycles before': stalls.reduce((sum, [, value]) => sum + value, 0),
    });
    expect(await statisticsOf('hazards<trim>', 'k.s', GEMM)).toMatchObject({
      'wait states trimmed': figures.trimSaves,
    });
  });

  it('gives what relaxing saves', async () => {
    const code =
      'ds_read_b32 v1, v0 / s_waitcnt lgkmcnt(0) / v_mov_b32 v2, 0 / v_mov_b32 v3, 0 / v_mov_b32 v4, v1';
    const request = ['k.s', kernel({ code }), { cpu: 'gfx1030' }];
    const [{ figures }] = await measure('measure-cycles', ...request);
    expect(figures).toMatchObject({ stallCycles: 31, relaxSaves: 2 });
    expect(await statisticsOf('waitcnt<relax>', ...request)).toMatchObject({
      'modelled stall cycles after': 29,
    });
  });

  it('times a loop by the matrix unit, which hides the other instructions', async () => {
    const mfma = (at) =>
      `v_mfma_f32_32x32x8_f16 a[${at}:${at + 15}], v[0:1], v[2:3], a[${at}:${at + 15}]`;
    const code = `.La: ${mfma(0)} / v_mov_b32 v4, 0 / ${mfma(16)} / s_cbranch_scc1 .La`;
    const [{ loops }] = await measure('measure-cycles', 'k.s', kernel({ code }), { cpu: 'gfx942' });
    // Two instructions of eight passes take 64 cycles, but the first trip finds the unit free.
    expect(loops[0].figures).toMatchObject({
      mix: { matrix: 2, valu: 1, branch: 1 },
      cycles: 58,
      matrixShare: 1,
    });
  });

  it("takes a loop's share of the slowest path, however many ways lead on from it", async () => {
    const loop = '.La: v_nop / s_cbranch_scc1 .La';
    const ending = (at) =>
      `s_cbranch_vccz .Lb${at} / ${'v_nop / '.repeat(40)}s_endpgm / .Lb${at}: v_nop`;
    const code = [loop, ...[0, 1, 2, 3].map(ending)].join(' / ');
    const [{ loops }] = await measure('measure-cycles', 'k.s', kernel({ code }), {
      cpu: 'gfx1030',
    });
    // Four trips of two cycles; then three ways passed by, at two cycles each, and the fourth taken.
    expect(loops[0].figures.share).toBeCloseTo(8 / (8 + 3 * 2 + 42), 3);
  });

  it.each([
    ['', true],
    ['S_WAITCNT 0', false],
  ])("says whether MIR with '%s' is still to get its waits", async (wait, isLacking) => {
    const code = [
      '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec',
      wait,
      '$vgpr1 = V_MOV_B32_e32 $vgpr0, implicit $exec',
      'S_ENDPGM 0',
    ];
    const text = `---\nname: k\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n    ${code.join('\n    ')}\n...\n`;
    const [{ summary }] = await measure('measure-cycles', 'k.mir', text, { cpu: 'gfx942' });
    expect(summary[0].text.includes('still to be inserted')).toBe(isLacking);
  });

  it.each([
    ['k.s', 'v_add_f32 v0, v1, v2', 4, 4],
    ['k.s', 'v_add_f32 v0, 1.5, v2', 8, 4],
    ['k.s', 'v_rcp_f32_e64 v0, v1', 8, 16],
    ['k.s', 'ds_read_b32 v0, v1', 8, 32],
    ['k.mir', '$vgpr0 = V_MOV_B32_e32 1065353216, implicit $exec', 4, 4],
    ['k.mir', '$sgpr0 = S_MOV_B32 1000', 8, 4],
    ['k.mir', '$vgpr0 = IMPLICIT_DEF', 0, 0],
    ['k.mir', '$vgpr0 = COPY $vgpr1', undefined, 4],
  ])('gives the size and latency, in %s, of %s', async (name, text, size, latency) => {
    const content =
      name === 'k.s' ? `k: ${text}\n` : `---\nname: k\nbody: |\n  bb.0:\n    ${text}\n...\n`;
    const found = [];
    await visitCode(name, content, 'gfx942', (at, context) => {
      const costs = context.capability(costsCapability);
      found.push(costs.sizeOf(at), costs.latencyOf(at));
    });
    expect(found).toEqual([size, latency]);
  });
});

it.each([
  [{ columns: [{ name: 'a', title: 'a', combine: 'mean', cells: [] }] }, "a column needs a 'name'"],
  [
    { columns: [{ name: 'a', title: 'a', combine: 'max', cells: [{ at: 999, value: 1 }] }] },
    "by their 'id'",
  ],
  [{ columns: [{ name: 'a', title: 'a', combine: 'max', cells: [{ at: 0 }] }] }, 'no number'],
  [
    {
      columns: [
        { name: 'a', title: 'a', combine: 'max', cells: [{ at: 0, value: 1, weight: '' }] },
      ],
    },
    "'weight'",
  ],
  [{ figures: { occupancy: 1 } }, "there is already a figure 'occupancy'"],
  [{ summary: ['text'] }, "needs a 'label'"],
])('refuses the measurements %j', async (measurements, message) => {
  const run = (_, context) => context.result({ measurements });
  const pass = definePass({ name: 'own', summary: '', levels: ['machine'], measures: true, run });
  const measuring = measure('own,measure-registers', 'k.s', GEMM, {}, [
    { apiVersion: 1, passes: [pass] },
  ]);
  await expect(measuring).rejects.toThrow(new RegExp(`^pass 'own' .*${message}`));
});

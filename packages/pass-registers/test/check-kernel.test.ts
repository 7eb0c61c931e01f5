import { runPipeline } from '@gpuc/ir';
import registers from '@gpuc/pass-registers';
import amdgpu from '@gpuc/target-amdgpu';
import { describe, expect, it } from 'vitest';

const FIELDS = {
  user_sgpr_kernarg_segment_ptr: 1,
  kernarg_size: 16,
  next_free_vgpr: 16,
  next_free_sgpr: 16,
  accum_offset: 16,
};

async function diagnose(content, cpu) {
  const input = { name: 'k.s', content };
  const plugins = [amdgpu, registers];
  const result = await runPipeline({ plugins, input, passes: 'check-kernel', target: { cpu } });
  return result.diagnostics;
}

/** The code's statements are separated by ` / `, and the first is on line 1. */
function source(code, fields, after = '') {
  const descriptor = Object.entries({ ...FIELDS, ...fields })
    .map(([name, value]) => `.amdhsa_${name} ${value}\n`)
    .join('');
  const lines = code.replaceAll(' / ', '\n');
  return `k: ${lines}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n${descriptor}.end_amdhsa_kernel\n${after}`;
}

async function check(code, { cpu = 'gfx942', after, ...fields } = {}) {
  const diagnostics = await diagnose(source(code, fields, after), cpu);
  return diagnostics.map(({ rule, location }) => `${location.line} ${rule}`);
}

function cases(rows) {
  it.each(rows)('%s %j', async (code, fields, expected) => {
    expect(await check(code, fields)).toEqual(expected);
  });
}

describe('registers', () => {
  cases([
    ['v_mov_b32 v15, 0', {}, []],
    ['v_mov_b32 v16, 0', {}, ['1 register-range']],
    ['v_mov_b32 v14, 0', { next_free_vgpr: 13 }, ['1 register-count']],
    ['ds_read_b128 v[14:17], v0', {}, ['1 register-range']],
    ['v_mov_b32 v16, 0', { next_free_vgpr: 32 }, ['1 register-overlap']],
    ['v_accvgpr_write_b32 a15, 0', { next_free_vgpr: 32 }, []],
    ['v_accvgpr_write_b32 a16, 0', { next_free_vgpr: 32 }, ['1 register-range']],
    ['v_accvgpr_write_b32 a15, 0', { cpu: 'gfx908' }, []],
    ['v_accvgpr_write_b32 a16, 0', { cpu: 'gfx908' }, ['1 register-range']],
    ['s_mov_b32 s16, 0', {}, ['1 register-count']],
    ['s_mov_b32 s32, 0', {}, ['1 register-range']],
    ['s_mov_b32 s90, 0', { cpu: 'gfx1100' }, []],
    ['s_mov_b32 m0, 1 / v_movreld_b32 v4, v0', { cpu: 'gfx1100' }, []],
    ['s_set_vgpr_msb 64 / v_mov_b32 v1, 0', { cpu: 'gfx1250' }, ['2 register-range']],
    ['v_mov_b32 v20, 0 / v_mov_b32 v21, 0', {}, ['1 register-range']],
    ['v_mov_b32 v20, 0 ; gpuc-ignore: register-range / v_mov_b32 v21, 0', {}, ['2 register-range']],
  ]);
});

describe('arguments', () => {
  const load = (base, offset) => `s_load_dword s8, ${base}, ${offset}`;
  cases([
    [load('s[0:1]', 12), {}, []],
    [load('s[0:1]', 16), {}, ['1 argument-range']],
    [load('s[0:1]', 16), { kernarg_size: 0 }, []],
    [load('s[0:1]', 4), { cpu: 'gfx700' }, ['1 argument-range']],
    [load('s[0:1]', 16), { user_sgpr_dispatch_ptr: 1 }, []],
    [load('s[2:3]', 16), { user_sgpr_dispatch_ptr: 1 }, ['1 argument-range']],
    ['s_load_dwordx4 s[8:11], s[0:1], 4', {}, []],
    [`s_mov_b64 s[4:5], s[0:1] / ${load('s[4:5]', 16)}`, {}, ['2 argument-range']],
    [`s_add_u32 s0, s0, 8 / s_addc_u32 s1, s1, 0 / ${load('s[0:1]', 8)}`, {}, ['3 argument-range']],
    [`s_load_dwordx2 s[0:1], s[0:1], 0 / ${load('s[0:1]', 64)}`, {}, []],
    [`s_cbranch_execz .La / s_mov_b32 s0, 0 / .La: ${load('s[0:1]', 64)}`, {}, []],
  ]);
});

describe('scratch', () => {
  const spill = 'scratch_store_dword off, v0, off';
  const buffer = 's_add_u32 s0, s0, s6 / buffer_store_dword v0, off, s[0:3], 0';
  const old = { cpu: 'gfx900', user_sgpr_private_segment_buffer: 1 };
  cases([
    [spill, {}, ['1 no-scratch']],
    [spill, { private_segment_fixed_size: 4 }, ['1 no-scratch']],
    [spill, { private_segment_fixed_size: 4, enable_private_segment: 1 }, []],
    [spill, { uses_dynamic_stack: 1, enable_private_segment: 1 }, []],
    [
      spill,
      { private_segment_fixed_size: 'later', enable_private_segment: 1, after: '.set later, 4' },
      [],
    ],
    [buffer, old, ['2 no-scratch']],
    [buffer, { ...old, private_segment_fixed_size: 4 }, []],
    [`s_mov_b32 s2, -1 / ${buffer}`, old, []],
  ]);
});

describe('metadata', () => {
  const stating = (entry) => ({
    after: `.amdgpu_metadata\namdhsa.kernels:\n  - .symbol: k.kd\n    ${entry}\n.end_amdgpu_metadata\n`,
  });
  const mismatch = ['1 metadata-mismatch'];
  cases([
    ['s_nop 0', stating('.kernarg_segment_size: 16'), []],
    ['s_nop 0', stating('.kernarg_segment_size: 24'), mismatch],
    ['s_nop 0', stating('.group_segment_fixed_size: 8'), mismatch],
    ['s_nop 0', stating('.private_segment_fixed_size: 8'), mismatch],
    ['s_nop 0', stating('.wavefront_size: 32'), mismatch],
    ['s_nop 0', stating('.vgpr_count: 13'), []],
    ['s_nop 0', stating('.vgpr_count: 17'), mismatch],
  ]);
});

describe('unwritten registers', () => {
  const store = 'ds_write_b32 v0, v2';
  const at = (line) => [`${line} unwritten-register`];
  cases([
    [store, {}, at(1)],
    [store, { cpu: 'gfx900', system_vgpr_workitem_id: 2 }, []],
    [store, { system_vgpr_workitem_id: 2 }, at(1)],
    ['v_add_f32 v2, v0, v5', {}, []],
    ...[
      ['v_mov_b32 v2, 0', []],
      ['s_nop 0', at(5)],
    ].map(([between, expected]) => [
      `s_call_b64 s[4:5], .La / ${between} / s_call_b64 s[4:5], .La / s_endpgm / .La: ${store} / s_setpc_b64 s[4:5]`,
      {},
      expected,
    ]),
    [`s_nop 0 / v_add_f32 v3, v0, v5 / v_mul_f32 v2, v3, v0 / ${store}`, {}, at(2)],
    [`v_add_f32 v2, v0, v5 / v_mov_b32 v2, 0 / ${store}`, {}, []],
    [`s_cbranch_execz .La / v_mov_b32 v2, 0 / .La: ${store}`, {}, []],
    [`.La: v_add_f32 v2, v2, v0 / s_cbranch_execz .La / ${store}`, {}, at(1)],
    [`v_mov_b32 v2, s2 / ${store}`, {}, []],
    [`v_mov_b32 v2, s3 / ${store}`, {}, at(1)],
    [`v_mov_b32 v2, s3 / ${store}`, { system_sgpr_workgroup_id_y: 1 }, []],
    ...[
      ['s2', []],
      ['s9', at(1)],
    ].map(([index, expected]) => [
      `s_set_gpr_idx_on ${index}, gpr_idx(SRC0) / s_set_gpr_idx_off / v_mov_b32 v2, m0 / ${store}`,
      {},
      expected,
    ]),
    ['s_barrier_signal_isfirst -1 / s_cbranch_scc1 .La / .La:', { cpu: 'gfx1201' }, []],
    [`v_xor_b32 v2, v2, v2 / ${store}`, {}, []],
    [`v_writelane_b32 v2, s0, 0 / ${store}`, {}, []],
    [`v_mov_b32 v4, 0 / v_mad_u64_u32 v[2:3], vcc, v0, v0, v[4:5] / ${store}`, {}, []],
    [
      'v_mov_b32 v4, 0 / v_mad_u64_u32 v[2:3], vcc, v0, v0, v[4:5] / ds_write_b32 v0, v3',
      {},
      at(2),
    ],
    ['s_cmp_eq_u32 s9, 0 / s_cbranch_scc1 .La / s_nop 0 / .La:', {}, at(1)],
    ['s_and_saveexec_b64 s[4:5], vcc', {}, at(1)],
    ['global_load_dword v2, v[0:1], off', {}, at(1)],
    ['global_load_dword v2, v[0:1], s[0:1]', { cpu: 'gfx900' }, []],
    [`s_swappc_b64 s[4:5], s[0:1] / ${store}`, {}, []],
  ]);

  it('names the register, and shows where its value is used', async () => {
    const [finding] = await diagnose(source(`v_add_f32 v2, v0, v11 / ${store}`), 'gfx942');
    expect(finding.message).toMatch(/^v11 is read before .* reaches memory$/);
    expect(finding.notes[0].location.line).toBe(2);
  });
});

it('passes over code without a descriptor', async () => {
  expect(await diagnose('ds_write_b32 v200, v201\ns_endpgm\n', 'gfx942')).toEqual([]);
});

import { describe, expect, it } from 'vitest';
import { describeWith, runTool } from '../../../../test/support/llvm.js';
import { folderWith, formatNamed, lines, llvmMc, read } from '../asm/support.js';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const METADATA = `
.macro describe size
  .amdgpu_metadata
---
amdhsa.version: [ 1, 2 ]
amdhsa.kernels:
  - .name: k
    .symbol: 'k.kd'   // the descriptor
    .sgpr_count: 0x18
    .vgpr_count: 17   ; as declared
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 512
    .private_segment_fixed_size: 0
    .uses_dynamic_stack: false
    .reqd_workgroup_size: [ \\size, 2, 1 ]
    .max_flat_workgroup_size: 128
    .wavefront_size: 64
    .args:
    - { .size: 8, .offset: 0, .value_kind: global_buffer }
    - .size: 4
      .offset: 8
      .value_kind: by_value
...
  .end_amdgpu_metadata
.endm
describe 64
`;
const PLAIN_METADATA = METADATA.replace(/^(\.macro|\.endm|describe).*/gm, '').replace(
  '\\size',
  '64',
);

const kernel = (fields) =>
  lines(
    '.text\n.globl k\n.p2align 8\nk: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k',
    ...Object.entries(fields).map(([name, value]) => `.amdhsa_${name} ${value}`),
    '.end_amdhsa_kernel',
  );

function objectOf(text, cpu) {
  const path = join(folderWith({}), 'k.o');
  llvmMc(text, cpu, '-filetype=obj', '-o', path);
  return formatNamed('code-object').read(path, readFileSync(path), {}).functions[0];
}

const EXPECTED = {
  fields: new Map(
    Object.entries({
      sgpr_count: 24,
      vgpr_count: 17,
      kernarg_segment_size: 12,
      kernarg_segment_align: 8,
      group_segment_fixed_size: 512,
      private_segment_fixed_size: 0,
      uses_dynamic_stack: 0,
      max_flat_workgroup_size: 128,
      wavefront_size: 64,
    }),
  ),
  workGroupSize: [64, 2, 1],
  arguments: [
    { offset: 0, size: 8, kind: 'global_buffer' },
    { offset: 8, size: 4, kind: 'by_value' },
  ],
};
const COUNTS = { next_free_vgpr: 17, next_free_sgpr: 19 };

describe("a kernel's metadata in source", () => {
  it.each([
    ['in a macro', METADATA],
    ['written out', PLAIN_METADATA],
    ['with CRLF', PLAIN_METADATA.replaceAll('\n', '\r\n')],
  ])('is read %s', (_, text) => {
    expect(read(kernel(COUNTS) + text).functions[0].metadata).toEqual(EXPECTED);
  });

  it('is absent if it is no YAML', () => {
    const text = kernel(COUNTS) + PLAIN_METADATA.replace('[ 1, 2 ]', '[ 1, 2');
    expect(read(text).functions[0].metadata).toBeUndefined();
  });
});

describeWith(['llvm-mc-22', 'llvm-objdump-22'], 'a kernel in a code object', () => {
  it('has the metadata of its source', () => {
    expect(objectOf(kernel(COUNTS) + METADATA, 'gfx906').metadata).toEqual(EXPECTED);
  });

  it.each([
    ['gfx803', { user_sgpr_private_segment_buffer: 1, user_sgpr_flat_scratch_init: 1 }],
    ['gfx90a', { accum_offset: 12, tg_split: 1, system_sgpr_private_segment_wavefront_offset: 1 }],
    ['gfx942', { accum_offset: 8, user_sgpr_kernarg_preload_length: 2, enable_private_segment: 1 }],
    ['gfx1030', { wavefront_size32: 0, memory_ordered: 0, shared_vgpr_count: 2 }],
    ['gfx1100', { wavefront_size32: 1, workgroup_processor_mode: 0, uses_dynamic_stack: 1 }],
    ['gfx1200', { round_robin_scheduling: 1, system_sgpr_workgroup_id_z: 1 }],
    ['gfx1250', { user_sgpr_kernarg_preload_length: 2, user_sgpr_kernarg_preload_offset: 1 }],
  ])('has the descriptor of its source on %s', (cpu, own) => {
    const stated = {
      ...own,
      group_segment_fixed_size: 512,
      kernarg_size: 12,
      user_sgpr_kernarg_segment_ptr: 1,
      system_vgpr_workitem_id: 2,
    };
    const wave = own.wavefront_size32 === 0 ? ['-mattr=+wavefrontsize64'] : [];
    const path = join(folderWith({}), 'k.o');
    llvmMc(kernel({ ...stated, ...COUNTS }), cpu, ...wave, '-filetype=obj', '-o', path);
    const module = formatNamed('code-object').read(path, readFileSync(path), {});
    const fields = Object.fromEntries(module.functions[0].descriptor);
    expect(fields).toMatchObject(stated);
    const { stdout } = runTool('llvm-objdump-22', ['-D', '-j', '.rodata', path]);
    const listed = [...stdout.matchAll(/\.amdhsa_(\w+) (\d+)/g)]
      .filter(([, name]) => name in fields)
      .map(([, name, value]) => [name, Number(value)]);
    expect(listed.length).toBeGreaterThan(20);
    expect(fields).toMatchObject(Object.fromEntries(listed));
  });
});

describeWith(['llvm-mc-22'], 'an unlinked object', () => {
  const CALL =
    's_getpc_b64 s[4:5]\ns_add_u32 s4, s4, .Lfar@rel32@lo+4\ns_addc_u32 s5, s5, .Lfar@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]';
  it.each(['s_branch .Lfar', CALL])('follows a relocation to a local label: %s', (way) => {
    const cold = '.section .cold,"ax"\ns_endpgm\n.Lfar: v_mov_b32 v2, v1\ns_endpgm';
    const [{ successors }] = objectOf(`k:\n${way}\ns_endpgm\n${cold}`, 'gfx906').blocks;
    expect(successors.map(({ first }) => first.text)).toEqual(['v_mov_b32_e32 v2, v1']);
  });
});

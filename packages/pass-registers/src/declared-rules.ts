import type { Rule, RuleExample } from '@gpuc/ir';

/** A kernel with this code, and with these fields in its descriptor. */
function kernel(code: string, vgprs: number, ...fields: readonly string[]): string {
  const all = [`next_free_vgpr ${vgprs}`, 'next_free_sgpr 8', ...fields];
  const descriptor = all.map((field) => `  .amdhsa_${field}\n`).join('');
  return `k:\n${code}\ns_endpgm\n.rodata\n.amdhsa_kernel k\n${descriptor}.end_amdhsa_kernel\n`;
}

function example(faulty: string, mended: string): RuleExample {
  return { extension: '.s', cpu: 'gfx1100', faulty, mended };
}

function metadata(ldsBytes: number): string {
  const entry = `  - .symbol: k.kd\n    .group_segment_fixed_size: ${ldsBytes}\n`;
  return `.amdgpu_metadata\namdhsa.kernels:\n${entry}.end_amdgpu_metadata\n`;
}

const POINTER = 'user_sgpr_kernarg_segment_ptr 1';
const LOAD = 's_load_b64 s[4:5], s[0:1], 8';
const SPILL = 'scratch_store_b32 off, v0, off';
const WITH_LDS = kernel('s_nop 0', 8, 'group_segment_fixed_size 1024');

export const rules: readonly Rule[] = [
  {
    name: 'register-range',
    level: 'error',
    summary: 'A register lies past those that the kernel is given',
    help: 'The hardware allocates what the descriptor asks for, so this register does not hold what is written to it. Raise `.amdhsa_next_free_vgpr` or `.amdhsa_next_free_sgpr`, or use a lower register.',
    example: example(kernel('v_mov_b32 v40, 0', 16), kernel('v_mov_b32 v40, 0', 41)),
  },
  {
    name: 'register-count',
    level: 'warning',
    summary: 'A register lies past the declared count, but within the block that is allocated',
    help: 'Registers are allocated in blocks, so this one exists by luck, and an SGPR may be one of those that hold `vcc`. Raise the count in the descriptor.',
    example: example(kernel('v_mov_b32 v2, 0', 2), kernel('v_mov_b32 v2, 0', 3)),
  },
  {
    name: 'register-overlap',
    level: 'warning',
    summary: 'A VGPR lies at or past the offset where the AGPRs begin',
    help: 'From gfx90a both kinds share one file, so this VGPR takes the place of an AGPR. Raise `.amdhsa_accum_offset` past the highest VGPR.',
    example: {
      extension: '.s',
      cpu: 'gfx942',
      faulty: kernel('v_mov_b32 v9, 0', 16, 'accum_offset 8'),
      mended: kernel('v_mov_b32 v9, 0', 16, 'accum_offset 12'),
    },
  },
  {
    name: 'argument-range',
    level: 'error',
    summary: "A load reads outside the kernel's arguments",
    help: 'The runtime need only provide as many bytes as the kernel declares. Correct the offset, or raise `.amdhsa_kernarg_size` and `.kernarg_segment_size`.',
    example: example(
      kernel(LOAD, 8, POINTER, 'kernarg_size 8'),
      kernel(LOAD, 8, POINTER, 'kernarg_size 16'),
    ),
  },
  {
    name: 'no-scratch',
    level: 'error',
    summary: 'A kernel that has no scratch memory uses some',
    help: "The access faults, or lands in another wave's memory. Set `.amdhsa_private_segment_fixed_size` and, on chips that have it, `.amdhsa_enable_private_segment`.",
    example: example(
      kernel(SPILL, 8),
      kernel(SPILL, 8, 'private_segment_fixed_size 4', 'enable_private_segment 1'),
    ),
  },
  {
    name: 'metadata-mismatch',
    level: 'warning',
    summary: "A kernel's metadata disagrees with its descriptor",
    help: 'The hardware and the loader go by the descriptor, while runtimes and profilers also read the metadata. Make the two agree.',
    example: example(WITH_LDS + metadata(512), WITH_LDS + metadata(1024)),
  },
  {
    name: 'unwritten-register',
    level: 'warning',
    summary:
      'The value of a register that no path has written reaches memory, an address or a branch',
    help: 'The register holds whatever an earlier wave left there. Write it first, or have the descriptor ask for the value that it should start with. If any value will do, as in padding, suppress the finding.',
    example: example(
      kernel(
        'scratch_store_b32 off, v1, off',
        8,
        'private_segment_fixed_size 4',
        'enable_private_segment 1',
      ),
      kernel(SPILL, 8, 'private_segment_fixed_size 4', 'enable_private_segment 1'),
    ),
  },
];

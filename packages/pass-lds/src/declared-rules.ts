import type { Rule, RuleExample } from '@gpuc/ir';

/** A line that starts with `-` is only in the faulty program, and one with `+` only in the mended one. */
function example(...lines: string[]): RuleExample {
  const without = (sign: string): string =>
    lines
      .filter((line) => !line.startsWith(sign))
      .map((line) => `${line.replace(/^[+-]/, '')}\n`)
      .join('');
  return { extension: '.s', cpu: 'gfx942', faulty: without('+'), mended: without('-') };
}

export const rules: readonly Rule[] = [
  {
    name: 'lds-race',
    level: 'error',
    summary: 'Two waves touch one byte of LDS, one of them writes it, and no barrier lies between',
    help: 'Either access may come first, so the result depends on timing. Wait for the earlier access, then pass a barrier. Atomics, and writes of the same value, do not race. If the kernel does not require a work-group size and `--work-group-size` gives none, or two writes meet past the declared LDS, the finding is a warning that says what it assumes.',
    example: example(
      'k:',
      'v_lshlrev_b32 v1, 2, v0',
      'v_xor_b32 v2, 0x100, v1',
      'ds_write_b32 v1, v0',
      's_waitcnt lgkmcnt(0)',
      '+s_barrier',
      'ds_read_b32 v3, v2',
      's_endpgm',
      '.amdgpu_metadata',
      'amdhsa.version: [1, 2]',
      'amdhsa.kernels:',
      '  - { .name: k, .symbol: k.kd, .reqd_workgroup_size: [128, 1, 1] }',
      '.end_amdgpu_metadata',
    ),
  },
  {
    name: 'barrier-divergence',
    level: 'warning',
    summary: 'Some waves of a work-group reach a barrier, and others end without it',
    help: 'A barrier does not wait for a wave that has ended, so nothing hangs. But if a wave skips one barrier and reaches a later one, the two count as the same, and no longer order what they were meant to. Move the barrier out of the branch. If the waves are meant to end early, suppress the finding.',
    example: example(
      'v_lshlrev_b32 v1, 2, v0',
      'v_readfirstlane_b32 s4, v0',
      'ds_write_b32 v1, v0',
      's_waitcnt lgkmcnt(0)',
      '+s_barrier',
      's_cmp_lg_u32 s4, 0',
      's_cbranch_scc1 .Ldone',
      '-s_barrier',
      'ds_read_b32 v2, v1 offset:256',
      '.Ldone:',
      's_endpgm',
    ),
  },
  {
    name: 'lds-range',
    level: 'warning',
    summary: 'An access lies past the LDS that the kernel declares',
    help: "Beyond the work-group's allocation, a write is dropped and a read gives 0. Raise the kernel's `group_segment_fixed_size`. If the launch adds dynamic LDS, suppress the finding.",
    example: example(
      'k:',
      'ds_read_b32 v1, v0 offset:1024',
      's_endpgm',
      '.rodata',
      '.p2align 6',
      '.amdhsa_kernel k',
      '-.amdhsa_group_segment_fixed_size 1024',
      '+.amdhsa_group_segment_fixed_size 4096',
      '.amdhsa_next_free_vgpr 4',
      '.amdhsa_next_free_sgpr 4',
      '.amdhsa_accum_offset 4',
      '.end_amdhsa_kernel',
    ),
  },
  {
    name: 'lds-bank-conflict',
    level: 'off',
    summary: 'Lanes that LDS serves together want different dwords of one bank',
    help: 'A bank gives one dword in a cycle, so the access is repeated. Pad the rows of the tile, or swizzle its columns by xor with the row.',
    example: example(
      '-v_lshlrev_b32 v1, 7, v0',
      '+v_lshlrev_b32 v1, 2, v0',
      'ds_read_b32 v2, v1',
      's_endpgm',
    ),
  },
  {
    name: 'lds-undecided',
    level: 'note',
    summary: 'An LDS access is neither proved free of races nor shown to have one',
    help: 'Its address, its lanes or the path to it depend on something that is not known, or what it meets may be meant: an atomic, a write of the same value, or an access that a flag in LDS orders. The remark says which.',
  },
];

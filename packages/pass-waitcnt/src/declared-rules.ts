import type { Rule } from '@gpuc/ir';

/** The rules that hold on any target. A target declares those that it adds. */
export const rules: readonly Rule[] = [
  {
    name: 'missing-wait',
    level: 'error',
    summary: 'A register is used while an operation on it may be in flight',
    help: 'The hardware does not wait for a load by itself, so the instruction may see the old value, or its own result may be overwritten later. The same holds for a register that is overwritten while an export, a GDS access, a gfx6 store or a gfx1250 address translation still reads it. Add the wait that the message names, or tighten the one before.',
    mendedBy: 'waitcnt',
    example: {
      extension: '.s',
      cpu: 'gfx942',
      faulty: 'global_load_dword v2, v[0:1], off\nv_add_f32 v3, v2, v2\ns_endpgm\n',
      mended:
        'global_load_dword v2, v[0:1], off\ns_waitcnt vmcnt(0)\nv_add_f32 v3, v2, v2\ns_endpgm\n',
    },
  },
  {
    name: 'flat-wait',
    level: 'warning',
    summary: 'A wait is enough only if flat addresses never reach LDS, or always do',
    help: 'A flat access counts on two counters, and its address decides which of them tells when it is done. Wait for both, or use a global or an LDS instruction.',
    mendedBy: 'waitcnt<strict>',
    example: {
      extension: '.s',
      cpu: 'gfx942',
      faulty: 'flat_load_dword v2, v[0:1]\ns_waitcnt vmcnt(0)\nv_add_f32 v3, v2, v2\ns_endpgm\n',
      mended:
        'flat_load_dword v2, v[0:1]\ns_waitcnt vmcnt(0) lgkmcnt(0)\nv_add_f32 v3, v2, v2\ns_endpgm\n',
    },
  },
  {
    name: 'unknown-code',
    level: 'warning',
    incomplete: true,
    summary: 'An instruction, a data word or a jump could not be analysed',
    help: 'A hazard may hide there, so the file does not count as clean. Write the instruction by its name, or make the jump one that can be followed. Once you have checked the place yourself, suppress the finding.',
    example: {
      extension: '.s',
      cpu: 'gfx942',
      faulty: 'v_mov_b32 v1, 0\n.long 0xffffffff\ns_endpgm\n',
      mended: 'v_mov_b32 v1, 0\ns_nop 0\ns_endpgm\n',
    },
  },
];

export const unrepairedRule: Rule = {
  name: 'unrepaired',
  level: 'error',
  summary: 'A wait is needed where none can be written',
  help: 'The place is in an included file, in a macro whose uses need different waits, or in code whose size must not change. The message says which. Add the wait by hand.',
};

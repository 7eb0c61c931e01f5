import type { Rule, RuleExample } from '@gpuc/ir';

/** In `code`, a line that starts with `+` is in the mended program alone. */
function example(cpu: string, ...code: string[]): RuleExample {
  const text = `${code.join('\n')}\n`;
  const faulty = text.replace(/^\+.*\n/gm, '');
  return { extension: '.s', cpu, faulty, mended: text.replace(/^\+/gm, '') };
}

/** For what an author sometimes means. */
const WARNING = { level: 'warning', mendedBy: 'waitcnt<strict>' } as const;

/** What the target reports itself, and the rules that it adds to those of the passes. */
export const rules: readonly Rule[] = [
  {
    name: 'call-boundary',
    level: 'error',
    mendedBy: 'waitcnt',
    summary: 'An operation may be in flight across a call or a return',
    help: 'By the calling convention, a callable function waits for all but stores on entry, and again before it returns. It is only a warning where the return may be a tail call through a register.',
    example: example(
      'gfx942',
      '.type load, @function',
      'load:',
      's_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)',
      'global_load_dword v0, v[0:1], off',
      '+s_waitcnt vmcnt(0)',
      's_setpc_b64 s[30:31]',
    ),
  },
  {
    name: 'vccz',
    level: 'error',
    mendedBy: 'waitcnt',
    summary: 'A branch tests vccz while it may not match vcc',
    help: 'Through gfx9, a write of half of vcc does not update vccz. On gfx6 and gfx7 a scalar load can corrupt it. Writing the whole of vcc sets it right.',
    example: example(
      'gfx900',
      's_mov_b32 vcc_lo, s0',
      '+s_mov_b64 vcc, vcc',
      's_cbranch_vccz done',
      'v_mov_b32 v0, 0',
      'done:',
      's_endpgm',
    ),
  },
  {
    name: 'lds-dma',
    ...WARNING,
    summary: 'An LDS access may overlap an unfinished LDS DMA',
    help: 'A load straight to LDS counts as a vector memory access, and LDS instructions do not wait for it. Wait for it first, or suppress the finding where the two use different buffers.',
    example: example(
      'gfx942',
      'buffer_load_dword v0, s[0:3], 0 offen lds',
      '+s_waitcnt vmcnt(0)',
      'ds_read_b32 v1, v2',
      's_endpgm',
    ),
  },
  {
    name: 'barrier-lds',
    ...WARNING,
    summary: 'An LDS store or LDS DMA is unfinished at a barrier',
    help: 'A barrier does not wait for memory, so another wave may pass it and read the old data. Wait for the store first, unless no wave reads it before the next barrier.',
    example: example(
      'gfx942',
      'ds_write_b32 v0, v1',
      '+s_waitcnt lgkmcnt(0)',
      's_barrier',
      's_endpgm',
    ),
  },
  {
    name: 'barrier-drain',
    ...WARNING,
    summary: "An operation is unfinished at a barrier, on a chip that can't back off",
    help: 'From gfx6 to gfx908, LLVM waits for every counter before a barrier, since a wave that has reached one cannot leave it to handle a memory exception.',
    example: example(
      'gfx906',
      'global_load_dword v2, v[0:1], off',
      '+s_waitcnt vmcnt(0)',
      's_barrier',
      's_endpgm',
    ),
  },
  {
    name: 'write-back',
    ...WARNING,
    summary: 'A store follows an unfinished cache write-back',
    help: 'A store that publishes data may become visible before the data does. Wait for the write-back first.',
    example: example(
      'gfx942',
      'buffer_wbl2 sc1',
      '+s_waitcnt vmcnt(0)',
      'global_store_dword v[0:1], v2, off sc1',
      's_endpgm',
    ),
  },
  {
    name: 'cache-invalidate',
    ...WARNING,
    summary: 'A cache is invalidated while an access may be in flight',
    help: '`buffer_wbinvl1`, `buffer_gl0_inv` and `buffer_gl1_inv` order nothing by themselves, so later loads may see data from before the access. Wait until vmcnt is zero first.',
    example: example(
      'gfx906',
      'global_load_dword v2, v[0:1], off glc',
      '+s_waitcnt vmcnt(0)',
      'buffer_wbinvl1',
      's_endpgm',
    ),
  },
  {
    name: 'gs-done',
    ...WARNING,
    summary: '`GS_DONE` is sent while a memory access may be in flight',
    help: 'Before gfx11, the next stage may then read what the geometry shader has not yet written. Wait until vmcnt is zero first.',
    example: example(
      'gfx900',
      'buffer_store_dword v0, off, s[0:3], 0',
      '+s_waitcnt vmcnt(0)',
      's_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)',
      's_endpgm',
    ),
  },
  {
    name: 'gds-order',
    ...WARNING,
    summary: 'Global wave sync, an ordered count or a GS register operation overlaps other code',
    help: 'Such an operation must not start while a GDS access is in flight, and must be waited for at once.',
    example: example(
      'gfx900',
      'ds_gws_barrier v0 gds',
      '+s_waitcnt lgkmcnt(0)',
      'v_mov_b32 v1, 0',
      's_endpgm',
    ),
  },
  {
    name: 'disputed-wait',
    ...WARNING,
    summary: 'The sources disagree on whether a wait is needed',
    help: "LLVM 22, its later versions and Mesa differ on the order of some exports and messages, and on gfx1250's address translation. The message says who asks for the wait. Adding it is right by all of them.",
    example: example(
      'gfx1250',
      'global_prefetch_b8 v[0:1], off',
      '+s_wait_xcnt 0',
      'v_mov_b32 v0, 0',
      's_endpgm',
    ),
  },
  {
    name: 'scalar-store-flush',
    ...WARNING,
    summary: 'The program ends with no `s_dcache_wb` after a scalar store',
    help: 'The store may then never leave the scalar cache.',
    example: example('gfx900', 's_store_dword s0, s[2:3], 0', '+s_dcache_wb', 's_endpgm'),
  },
  {
    name: 'scalar-load-order',
    level: 'off',
    mendedBy: 'waitcnt<scalar-loads>',
    summary: 'A store may overtake a scalar load of the same address',
    help: "Scalar and vector accesses are not ordered with each other. The rule is off by default, since assembly can't show that the load is of memory that never changes.",
    example: example(
      'gfx942',
      's_load_dword s4, s[0:1], 0',
      '+s_waitcnt lgkmcnt(0)',
      'global_store_dword v0, v1, s[0:1]',
      's_endpgm',
    ),
  },
  {
    name: 'descriptor',
    level: 'error',
    fatal: true,
    summary: "A lowered kernel's descriptor would not match its code",
    help: 'Nothing is written. The message names the field.',
  },
  {
    name: 'unknown-mnemonic',
    level: 'error',
    incomplete: true,
    summary: 'A mnemonic is neither an instruction of the chip nor a macro',
    help: "Look for a misspelling, the wrong `--mcpu`, or a macro whose `.include` is missing. The analysis goes on, and takes the instruction for an ordinary one of its family. If that is right, as for an instruction that is newer than LLVM 22's, suppress the finding.",
    example: {
      extension: '.s',
      cpu: 'gfx90a',
      faulty: 'v_add_nc_u32 v0, v1, v2\ns_endpgm\n',
      mended: 'v_add_u32 v0, v1, v2\ns_endpgm\n',
    },
  },
  {
    name: 'invalid-operand',
    level: 'error',
    incomplete: true,
    summary: 'The assembler would refuse an operand or a modifier',
    help: 'The message says what was expected. The analysis goes on with the registers as they are written, so it may miss a hazard of the instruction that was meant.',
    example: {
      extension: '.s',
      cpu: 'gfx90a',
      faulty: 'global_store_dwordx4 v[2:3], v4, off\ns_endpgm\n',
      mended: 'global_store_dwordx4 v[2:3], v[4:7], off\ns_endpgm\n',
    },
  },
];

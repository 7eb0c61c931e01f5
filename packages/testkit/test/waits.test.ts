import { generateWaitProgram, loosenEachWait, removeWaits, simulateWaits } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';

/** Takes instructions joined by `|`, and gives each hazard as `kind cause->line`. */
function hazards(chip, program) {
  const found = simulateWaits(program.replaceAll(' | ', '\n'), chip);
  return [...new Set(found.map(({ kind, cause, line }) => `${kind} ${cause}->${line}`))].join(', ');
}

const load = (n) => `global_load_dword v${n}, v[40:41], off`;
const read = (n) => `ds_read_b32 v${n}, v43`;
const use = (n) => `v_mov_b32 v42, v${n}`;
const store = 'global_store_dword v[40:41], v9, off';
const flat = 'flat_load_dword v0, v[40:41]';
const sample = 'image_sample_lz v0, v9, s[0:7], s[8:11] dmask:0x1';
const scalar = (n) => `s_load_dword s${n}, s[0:1], 0`;
const dma = 'global_load_lds_dword v[40:41], off';
const reads = (count) => Array(count).fill(read(9)).join(' | ');

describe('the wait simulator', () => {
  // prettier-ignore
  it.each([
    ['a younger load', 'gfx900', `${load(0)} | ${load(1)} | s_waitcnt vmcnt(1) | ${use(0)} | ${use(1)}`, 'register 2->5'],
    ['a store behind a load', 'gfx900', `${load(0)} | ${store} | s_waitcnt vmcnt(1) | ${use(0)}`, ''],
    ['a store on its own counter', 'gfx1030', `${load(0)} | ${store} | s_waitcnt vmcnt(1) | ${use(0)}`, 'register 1->4'],
    ['unordered scalar loads', 'gfx900', `${scalar(4)} | ${scalar(5)} | s_waitcnt lgkmcnt(1) | s_mov_b32 s6, s4`, 'register 1->4'],
    ['a scalar load behind an LDS read', 'gfx900', `${read(0)} | ${scalar(5)} | s_waitcnt lgkmcnt(1) | ${use(0)}`, 'register 1->4'],
    ['LDS order beside a scalar load', 'gfx900', `${read(0)} | ${scalar(5)} | ${read(1)} | s_waitcnt lgkmcnt(1) | ${use(0)}`, ''],
    ['an overwrite', 'gfx900', `${load(0)} | v_mov_b32 v0, 0`, 'register 1->2'],
    ['loads that write in order', 'gfx1100', `${load(0)} | ${load(0)}`, ''],
    ['loads that may not', 'gfx1201', `${load(0)} | ${load(0)}`, 'register 1->2'],
    ['a sample over a load', 'gfx1030', `${load(0)} | ${sample}`, 'register 1->2'],
    ['samples on their own counter', 'gfx1201', `${sample} | s_wait_loadcnt 0 | ${use(0)}`, 'register 1->3'],
    ['half a flat wait', 'gfx1030', `${flat} | s_waitcnt vmcnt(0) | ${use(0)}`, 'flat 1->3'],
    ['no flat wait', 'gfx1030', `${flat} | ${use(0)}`, 'register 1->2'],
    ['an unordered flat load', 'gfx900', `${flat} | ${load(1)} | s_waitcnt vmcnt(1) lgkmcnt(0) | ${use(0)}`, 'flat 1->4'],
    ['a full counter', 'gfx942', `${read(0)} | ${reads(15)} | ${use(0)}`, ''],
    ['a nearly full counter', 'gfx942', `${read(0)} | ${reads(14)} | ${use(0)}`, 'register 1->16'],
    ['an all-ones count', 'gfx900', `${read(0)} | ${reads(15)} | s_waitcnt lgkmcnt(15) | ${use(0)}`, 'register 1->18'],
    ['an encoded wait', 'gfx1100', `${load(0)} | ${read(1)} | s_waitcnt 0x03f7 | ${use(0)} | ${use(1)}`, 'register 2->5'],
    ['a combined wait', 'gfx1201', `${load(0)} | ${read(1)} | s_wait_loadcnt_dscnt 0x100 | ${use(0)} | ${use(1)}`, 'register 1->4'],
    ['an export', 'gfx900', `exp mrt0 v0, v0, v0, v0 | ${use(0)} | v_mov_b32 v0, 0 | s_mov_b64 exec, 0`, 'register 1->3, register 1->4'],
    ['store data', 'gfx600', 'buffer_store_dword v0, v1, s[0:3], 0 offen | v_mov_b32 v1, 0 | v_mov_b32 v0, 0', 'register 1->3'],
    ['an untranslated address', 'gfx1250', `${store} | v_mov_b32 v40, 0 | s_wait_xcnt 0 | v_mov_b32 v41, 0`, 'register 1->2'],
    ['a load into LDS', 'gfx942', `${dma} | s_waitcnt lgkmcnt(0) | ${read(0)} | s_waitcnt vmcnt(0) | ${read(1)}`, 'lds-dma 1->3'],
    ['a barrier', 'gfx942', 'ds_write_b32 v0, v1 | s_barrier', 'barrier 1->2'],
    ['a write-back', 'gfx942', `buffer_wbl2 sc1 | ${store}`, 'write-back 1->2'],
    ['a back edge', 'gfx900', `top: | ${use(0)} | ${load(0)} | s_cbranch_scc1 top | s_endpgm`, 'register 3->2'],
    ['the shorter path', 'gfx900', `${load(0)} | s_cbranch_scc1 a | ${load(1)} | a: | s_waitcnt vmcnt(1) | ${use(0)}`, 'register 1->6'],
    ['a shorter path found later', 'gfx900', `${load(0)} | s_cbranch_scc1 b | ${load(1)} | a: | s_waitcnt vmcnt(1) | ${use(0)} | s_endpgm | b: | s_branch c | c: | s_branch a`, 'register 1->6'],
    ['a path that its branches rule out', 'gfx900', `${load(0)} | s_cmp_lg_u32 s1, 0 | s_cbranch_scc0 a | s_waitcnt 0 | a: | s_add_i32 s2, s1, -1 | s_cmp_lt_i32 s2, 0 | s_cbranch_scc1 b | ${use(0)} | b:`, ''],
    ['a path that they allow', 'gfx900', `${load(0)} | s_cmp_lg_u32 s1, 0 | s_cbranch_scc0 a | s_waitcnt 0 | a: | s_add_i32 s2, s1, 1 | s_cmp_lt_i32 s2, 0 | s_cbranch_scc1 b | ${use(0)} | b:`, 'register 1->9'],
    ['entry to a function', 'gfx900', `${use(0)} | s_waitcnt 0 | s_setpc_b64 s[30:31]`, 'register undefined->1'],
    ['a return', 'gfx900', `s_waitcnt 0 | ${load(0)} | ${store} | s_setpc_b64 s[30:31]`, 'register 2->4'],
    ['a call', 'gfx900', `${load(0)} | s_swappc_b64 s[30:31], s[4:5] | ${use(0)}`, ''],
  ])('judges %s', (_, chip, program, expected) => {
    expect(hazards(chip, program)).toBe(expected);
  });

  it('lets alias scopes in MIR keep an LDS read apart from a load into LDS', () => {
    const program = (scopes) => `--- |
  !0 = distinct !{!0}
  !1 = distinct !{!1, !0}
  !2 = !{!1}
...
---
machineFunctionInfo: { isEntryFunction: true }
body: |
  bb.0:
    GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, 0 :: (load (s32), addrspace 1), (store (s32), !alias.scope !2, addrspace 3)
    $vgpr2 = DS_READ_B32_gfx9 $vgpr3, 0, 0 :: (load (s32), ${scopes}, addrspace 3)`;
    expect(hazards('gfx942', program('!noalias !2'))).toBe('');
    expect(hazards('gfx942', program('!alias.scope !2'))).toBe('lds-dma 10->11');
  });
});

describe('changing waits', () => {
  const loosened = (chip, text) => [...loosenEachWait(text, chip)].map((each) => each.text);

  it('loosens one count at a time, in the spelling found', () => {
    expect(loosened('gfx900', '\ts_waitcnt vmcnt(0) lgkmcnt(2) ; x')).toEqual([
      '\ts_waitcnt vmcnt(1) lgkmcnt(2) ; x',
      '\ts_waitcnt vmcnt(0) lgkmcnt(3) ; x',
    ]);
    expect(loosened('gfx900', `S_WAITCNT ${0x0f7f}`)).toEqual([`S_WAITCNT ${0x4f70}`]);
    expect(loosened('gfx1030', 's_waitcnt_vscnt null, 0x0')).toEqual(['s_waitcnt_vscnt null, 1']);
  });

  it('removes only the waits on counters', () => {
    expect(removeWaits('s_waitcnt 0\ns_wait_alu 0xfffe\nS_WAIT_DSCNT 1')).toBe(
      '\ns_wait_alu 0xfffe\n',
    );
  });
});

describeWithLlvm('generated wait programs', () => {
  const chips = [
    'gfx600',
    'gfx803',
    'gfx90a',
    'gfx942',
    'gfx1030',
    'gfx1100',
    'gfx1201',
    'gfx1250',
  ];
  const shapes = ['contiguous', 'nested', 'discontiguous', 'irreducible'] as const;

  it.each(chips)("are valid on %s, and clean with LLVM's waits", (chip) => {
    const seed = chips.indexOf(chip);
    const options = { seed, chip, backEdges: 16, shape: shapes[seed % 4] };
    const assembly = generateWaitProgram({ ...options, format: 'asm' });
    runTool('llvm-mc-22', ['-triple=amdgcn-amd-amdhsa', `-mcpu=${chip}`], assembly);

    const mir = generateWaitProgram({ ...options, format: 'mir' });
    const pass = ['-run-pass=si-insert-waitcnts', '-verify-machineinstrs'];
    const { stdout } = runTool('llc-22', ['-x=mir', `-mcpu=${chip}`, ...pass], mir);
    const found = simulateWaits(stdout, chip).filter(({ kind }) => kind === 'register');
    expect(simulateWaits(mir, chip)).not.toEqual([]);
    expect(found).toEqual([]);
  });
});

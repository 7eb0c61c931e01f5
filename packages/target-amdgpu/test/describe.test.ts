import { describe, expect, it } from 'vitest';
import { VGPR_BASE } from '../src/isa/registers.js';
import { describeAll } from './described.js';

const assembly = (cpu, text) => describeAll('k.s', `k:\n${text}\ns_endpgm\n`, { cpu });
const mir = (cpu, text) =>
  describeAll('f.mir', `---\nname: f\nbody: |\n  bb.0:\n    ${text}\n    S_ENDPGM 0\n...\n`, {
    cpu,
  });

/** `writes <- reads`, with `?` and the partial writes after the writes. */
function registers({ reads, writes, partial }) {
  return `${writes}${partial && ` ? ${partial}`} <- ${reads.replace(/ ?mode/, '')}`
    .trim()
    .replace('  ', ' ');
}

describe('registers in assembly', () => {
  it.each([
    ['gfx900', 's_addc_u32 s0, s1, 0', 's0 scc <- s1 scc'],
    ['gfx900', 's_mul_i32 s0, s1, s2', 's0 <- s1 s2'],
    ['gfx900', 's_addk_i32 s0, 1', 's0 scc <- s0'],
    ['gfx900', 's_cmp_eq_u32 s0, 1', 'scc <- s0'],
    ['gfx900', 's_and_saveexec_b64 s[0:1], vcc', 'exec s[0:1] scc <- exec vcc'],
    ['gfx900', 'v_cmp_eq_u32 v0, v1', 'vcc <- exec v0 v1'],
    ['gfx900', 'v_cmpx_eq_u32 vcc, v0, v1', 'exec vcc <- exec v0 v1'],
    ['gfx1030', 'v_cmpx_eq_u32 s0, v1', 'exec_lo <- exec_lo s0 v1'],
    ['gfx1030', 'v_cndmask_b32 v0, v1, v2', 'v0 <- exec_lo v1 v2 vcc_lo'],
    ['gfx803', 'v_add_u32 v0, vcc, v1, v2', 'v0 vcc <- exec v1 v2'],
    ['gfx900', 'v_add_u32 v0, s1, v2', 'v0 <- exec s1 v2'],
    ['gfx900', 'v_addc_co_u32 v0, s[0:1], v1, v2, s[2:3]', 's[0:1] v0 <- exec s[2:3] v1 v2'],
    ['gfx1100', 'v_mad_u64_u32 v[0:1], null, v2, v3, 0', 'v[0:1] <- exec_lo v2 v3'],
    ['gfx900', 'v_div_fmas_f32 v0, v1, v2, v3', 'v0 <- exec v1 v2 v3 vcc'],
    ['gfx906', 'v_fmac_f32 v0, v1, v2', 'v0 <- exec v0 v1 v2'],
    ['gfx900', 'v_swap_b32 v0, v1', 'v0 v1 <- exec v0 v1'],
    ['gfx900', 'v_readlane_b32 s0, v1, 3', 's0 <- v1'],
    ['gfx1100', 'v_mov_b16 v0.h, v1.l', 'v0 ? v0 <- exec_lo v1'],
    [
      'gfx1100',
      'v_dual_fmac_f32 v0, v1, v2 :: v_dual_cndmask_b32 v3, v4, v5',
      'v0 v3 <- exec_lo v0 v1 v2 v4 v5 vcc_lo',
    ],
    ['gfx803', 'v_movreld_b32 v250, v1', 'v[250:255] ? v[250:255] <- exec m0 v1'],
    ['gfx803', 'ds_read_b32 v0, v1', 'v0 <- exec m0 v1'],
    ['gfx900', 'ds_read_u16_d16_hi v0, v1', 'v0 ? v0 <- exec v1'],
    ['gfx900', 'ds_add_u32 v0, v1 gds', '<- exec m0 v0 v1'],
    ['gfx900', 'buffer_atomic_add v0, off, s[0:3], 0', '<- exec s[0:3] v0'],
    ['gfx900', 'buffer_atomic_add v0, off, s[0:3], 0 glc', 'v0 <- exec s[0:3] v0'],
    ['gfx942', 'global_atomic_add v0, v[2:3], v1, off sc0', 'v0 <- exec v1 v[2:3]'],
    ['gfx942', 'global_atomic_add v[2:3], v1, off sc1', '<- exec v1 v[2:3]'],
    [
      'gfx1201',
      'global_atomic_add_u32 v0, v[2:3], v1, off th:TH_ATOMIC_RETURN',
      'v0 <- exec_lo v1 v[2:3]',
    ],
    ['gfx90a', 'global_load_dword v[10:11], off lds', '<- exec m0 v[10:11]'],
    ['gfx942', 'buffer_load_dword v1, s[0:3], 0 offen lds', '<- exec m0 s[0:3] v1'],
    [
      'gfx1030',
      'image_load v[0:3], [v4, v9], s[0:7] dmask:0xf dim:SQ_RSRC_IMG_2D',
      'v[0:3] <- exec_lo s[0:7] v4 v9',
    ],
    ['gfx1201', 's_barrier_signal_isfirst -1', 'scc <- scc'],
    ['gfx1100', 's_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)', 's0 <-'],
  ])('%s: %s', async (cpu, text, expected) => {
    expect(registers((await assembly(cpu, text))[0])).toBe(expected);
  });

  it('indexes operands from s_set_gpr_idx_on until it is turned off, across blocks', async () => {
    const move = 'v_mov_b32 v250, v252';
    const found = await assembly(
      'gfx900',
      `s_set_gpr_idx_on s0, gpr_idx(SRC0)\ns_cbranch_scc1 .La\n.La:\n${move}\ns_set_gpr_idx_off\n${move}`,
    );
    expect([found[2], found[4]].map(registers)).toEqual([
      'v250 <- exec m0 v[252:255]',
      'v250 <- exec v252',
    ]);
  });
});

describe('registers in MIR', () => {
  it.each([
    [
      'gfx1030',
      'V_CMP_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit $exec',
      'vcc_lo <- exec_lo v0',
    ],
    [
      'gfx900',
      '$vgpr0 = GLOBAL_LOAD_SHORT_D16 $vgpr2_vgpr3, 0, 0, $vgpr0, implicit $exec',
      'v0 ? v0 <- exec v[2:3]',
    ],
    [
      'gfx900',
      '$vgpr0 = SCRATCH_LOAD_DWORD_SADDR $sgpr32, 0, 0, implicit $exec, implicit-def $vgpr0_vgpr1',
      'v0 <- exec s32',
    ],
    [
      'gfx1100',
      '$vgpr1_hi16 = V_MOV_B16_t16_e64 0, $vgpr2_lo16, 0, implicit $exec',
      'v1 ? v1 <- exec_lo v2',
    ],
    ['gfx900', '$sgpr0 = S_CMOV_B32 1, implicit $scc', 's0 ? s0 <- scc'],
    ['gfx900', 'INLINEASM &"v_mov_b32 $0, $1", 1, 10, def $vgpr0, 9, $sgpr1', 'v0 <- s1'],
    ['gfx900', '$vgpr0 = IMPLICIT_DEF', '<-'],
  ])('%s: %s', async (cpu, text, expected) => {
    expect(registers((await mir(cpu, text))[0])).toBe(expected);
  });

  it("takes a call's clobbers from its register mask", async () => {
    const [{ description }] = await mir(
      'gfx900',
      '$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0',
    );
    const clobbered = (register) =>
      description.clobbers.some(
        (range) => register >= range >> 12 && register < (range >> 12) + (range & 0xfff),
      );
    expect([4, 33, VGPR_BASE + 39, VGPR_BASE + 40].map(clobbered)).toEqual([
      true,
      false,
      true,
      false,
    ]);
  });

  it('finds the gds bit, and does not take an offset for it', async () => {
    const gds = async (text) => (await mir('gfx900', text))[0].description.info.gds;
    expect(await gds('$vgpr0 = DS_READ_B32 $vgpr1, 0, -1, implicit $m0, implicit $exec')).toBe(
      true,
    );
    expect(await gds('$vgpr0 = DS_READ_B32 $vgpr1, 4, 0, implicit $m0, implicit $exec')).toBe(
      false,
    );
    expect(await gds('$vgpr0 = DS_BPERMUTE_B32 $vgpr1, $vgpr2, 4, implicit $exec')).toBe(false);
  });

  it('does not know an instruction with a register that it does not know', async () => {
    expect((await mir('gfx900', '$novel = S_MOV_B32 0'))[0].description.known).toBe(false);
  });
});

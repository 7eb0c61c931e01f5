import type { Rule, RuleExample } from '@gpuc/ir';
import { HAZARD_LEVELS, type HazardRuleName } from './isa/hazards/row.js';
import { example } from './rule-example.js';

const STRICT = 'Shipped kernels break this rule, which may be a latent fault or slack in the rule.';
const MFMA = 'v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]';
const EXPERT_MODE = 's_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2';
const LOADS = ['s_load_dword s4, s[0:1], 0', '+s_nop 0', 's_load_dword s0, s[2:3], 0'];

function ending(cpu: string, ...code: string[]): RuleExample {
  return example(cpu, ...code, 's_endpgm');
}

/** Each rule's summary, help and example. */
const TEXTS: Readonly<Record<HazardRuleName, readonly [string, string, RuleExample]>> = {
  'setreg-hazard': [
    'A hardware register is used too soon after it is set',
    "Through gfx950, `s_setreg` takes 2 wait states to land, whatever the field (AMD's guides and LLVM). On gfx1250, LLVM puts an `s_nop` between a write of MODE and `s_set_vgpr_msb`, and a full `s_wait_alu` before a read of the wave's state.",
    ending(
      'gfx942',
      's_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0',
      '+s_nop 1',
      's_getreg_b32 s1, hwreg(HW_REG_MODE)',
    ),
  ],
  'lane-hazard': [
    'A lane select, a lane or vcc is read too soon after a VALU instruction writes it',
    "The lane select of `v_readlane` and `v_writelane`, and the vcc of `v_div_fmas`, need 4 wait states. On gfx942 and gfx950, the VGPR that a lane is read from needs 1. AMD's guides and LLVM agree.",
    ending('gfx942', 'v_add_u32 v1, v0, v0', '+s_nop 0', 'v_readfirstlane_b32 s0, v1'),
  ],
  'exec-hazard': [
    'Work across lanes comes too soon after a VALU instruction writes exec',
    "DPP, matrix instructions, lane accesses and lane swaps need 4 or 5 wait states after `v_cmpx`, and so does a read of vccz or execz as data (AMD's guides). From gfx10 on, LLVM and Mesa put a VALU instruction between `v_cmpx` and `v_permlane`, and on gfx10.1 a wait between a read of exec and `v_cmpx`.",
    ending('gfx900', 'v_cmpx_eq_u32 vcc, v0, v1', '+s_nop 4', 'v_mov_b32_dpp v2, v3 row_shr:1'),
  ],
  'scalar-address-hazard': [
    'A memory instruction reads an SGPR too soon after it is written',
    "Through gfx950, a vector memory instruction needs 5 wait states after a VALU instruction writes its descriptor, base or offset (AMD's guides and LLVM). On gfx6, a scalar load needs 4.",
    ending(
      'gfx900',
      'v_readfirstlane_b32 s4, v0',
      '+s_nop 4',
      'buffer_load_dword v2, v1, s[0:3], s4 offen',
    ),
  ],
  'store-data-hazard': [
    "A wide store's data is overwritten too soon",
    "A store or an atomic with more than 64 bits of data reads it late. A VALU instruction may overwrite it after 1 wait state, or 2 on gfx942 and gfx950. AMD's guides and LLVM agree.",
    ending('gfx942', 'global_store_dwordx4 v0, v[4:7], s[0:1]', '+s_nop 1', 'v_mov_b32 v5, 0'),
  ],
  'm0-hazard': [
    'm0 is used straight after a scalar instruction writes it',
    "Messages, GDS, `s_movrel`, interpolation and LDS accesses by thread id need 1 wait state. AMD's guides and LLVM agree.",
    ending('gfx900', 's_mov_b32 m0, s2', '+s_nop 0', 's_movrels_b32 s0, s4'),
  ],
  'forwarding-hazard': [
    'A VALU result is used before the hardware can forward it',
    "This concerns transcendental instructions, writes to a part of a register, dot products, and on gfx11 in wave64 two results from either side of a change of exec. Through gfx950 the cure is `s_nop` (AMD's guides); on gfx11 it is a wait on `va_vdst` (LLVM and Mesa), and on gfx1250 `v_nop` (LLVM).",
    ending('gfx942', 'v_exp_f32 v1, v0', '+s_nop 0', 'v_add_f32 v2, v1, v2'),
  ],
  'matrix-hazard': [
    'A register is used too soon before or after a matrix instruction',
    "The hardware does not wait for an MFMA, so the distance grows with its passes (AMD's guides; LLVM for gfx908). After a WMMA only VALU instructions count, so the cure is `v_nop`.",
    ending('gfx942', MFMA, '+s_nop 6', 'global_store_dword v4, v8, s[0:1]'),
  ],
  'replay-hazard': [
    'With XNACK on, a run of memory instructions could not be replayed',
    "A page fault runs adjacent accesses of one kind again from the first. So none may overwrite another's source, and none may store once one has loaded. Any other instruction ends the run. This rests on LLVM.",
    ending('gfx90a:xnack+', ...LOADS),
  ],
  'sgpr-hazard': [
    'An SGPR is rewritten while another unit still depends on it',
    "On gfx10.1, a memory instruction may not have read it yet. On gfx11 in wave64 and on gfx12, a register that the vector unit has read may be read again with its old value. `s_nop` does not help. This rests on LLVM and Mesa. On gfx1200 and gfx1201 it is a warning, since the copy and fill kernels of AMD's runtime do without the wait.",
    ending(
      'gfx1010',
      'global_store_dword v0, v1, s[0:1]',
      '+s_waitcnt_depctr depctr_vm_vsrc(0)',
      's_mov_b32 s0, 4',
    ),
  ],
  'lds-load-hazard': [
    'A parameter or direct load from LDS overwrites a VGPR that is still in use',
    'From gfx11 on, these loads overtake other instructions unless their own fields, or a wait before them, say otherwise. This rests on LLVM and Mesa.',
    ending(
      'gfx1100',
      'v_mov_b32 v2, v1',
      '+s_waitcnt_depctr depctr_va_vdst(0)',
      'lds_param_load v1, attr0.x wait_vdst:15',
    ),
  ],
  'sequence-hazard': [
    'The chip mishandles this sequence of instructions',
    'LLVM works around each of these: on gfx10.1, LDS and vector memory accesses on either side of a branch, a buffer access after a long image instruction, and a branch offset of 0x3f; on gfx10, `s_denorm_mode` after a float atomic; on gfx11.5, exports at the wrong priority; on gfx1250, an asynchronous barrier arrival; and on gfx90a, a 64-bit shift by the last allocated VGPR.',
    ending('gfx1030', 'global_atomic_fmax v0, v1, s[0:1]', '+s_nop 2', 's_denorm_mode 0'),
  ],
  'expert-mode-hazard': [
    'In expert scheduling mode, a VALU and a memory instruction share a VGPR with no wait between',
    'In this mode of gfx12 the hardware does not order the two. Wait on `va_vdst` before the memory instruction, or on `vm_vsrc` before overwriting its source. This rests on LLVM. A pair that is far apart is a `disputed-hazard`.',
    ending(
      'gfx1201',
      EXPERT_MODE,
      'v_lshlrev_b32 v1, 2, v0',
      '+s_wait_alu depctr_va_vdst(0)',
      'global_load_b32 v2, v1, s[0:1]',
    ),
  ],
  'matrix-result-hazard': [
    "A VALU instruction uses an MFMA's result too soon",
    `AMD's guides and LLVM agree on the distance. ${STRICT} Stalls, which the count leaves out, may make up for it.`,
    ending('gfx942', MFMA, '+s_nop 6', 'v_add_f32 v12, v8, v12'),
  ],
  'scalar-operand-hazard': [
    'A VALU instruction reads an SGPR too soon after another writes it',
    `AMD's guides and LLVM ask for 2 wait states on gfx942 and gfx950. ${STRICT}`,
    ending('gfx942', 'v_readfirstlane_b32 s0, v0', '+s_nop 1', 'v_add_u32 v1, s0, v1'),
  ],
  'shuffle-hazard': [
    'DPP or a lane swap reads a VGPR too soon after a VALU instruction writes it',
    `AMD's guides and LLVM ask for 2 wait states. ${STRICT}`,
    ending('gfx906', 'v_add_f32 v1, v0, v0', '+s_nop 1', 'v_add_f32_dpp v2, v1, v0 row_shr:1'),
  ],
  'lds-dma-hazard': [
    'A transfer between memory and LDS comes straight after a write of m0',
    `AMD's guides and LLVM ask for 1 wait state on gfx9. ${STRICT}`,
    ending('gfx942', 's_mov_b32 m0, s2', '+s_nop 0', 'global_load_lds_dword v0, s[0:1]'),
  ],
  'call-hazard': [
    'A hazard is left open at a call or a return',
    "The other function may use the register at once. Mesa settles an MFMA's result before it leaves, which LLVM does not; on gfx12, LLVM waits for writes of SGPRs.",
    ending('gfx942', MFMA, '+s_nop 5', 's_swappc_b64 s[30:31], s[4:5]'),
  ],
  'disputed-hazard': [
    'Two instructions are closer than one source allows, though another allows it',
    'The finding says whose word it rests on. LLVM 22 writes such code, or shipped kernels have it. The commonest are a write to half of a VGPR on gfx942, the input of an MFMA that an earlier one may stall, and on gfx1250 a write of MODE and distant pairs in expert mode.',
    ending(
      'gfx950',
      'buffer_store_dwordx4 v[4:7], v0, s[0:3], s9 offen',
      '+s_nop 0',
      'v_mov_b32 v4, 0',
    ),
  ],
  'unknown-hazard': [
    'No rule covers this pair, in a mode that needs one',
    'In expert scheduling mode, nothing says whether a load may write a VGPR before an earlier VALU instruction does. The file does not count as clean until there is a wait between them.',
    ending(
      'gfx1201',
      EXPERT_MODE,
      'v_mov_b32 v2, 0',
      '+s_wait_alu depctr_va_vdst(0)',
      'global_load_b32 v2, v1, s[0:1]',
    ),
  ],
  'possible-replay-hazard': [
    'A run of memory instructions could not be replayed, should XNACK be on',
    'This is `replay-hazard` for code that does not say whether XNACK is on, for which LLVM assumes that it may be. If it never is, put `:xnack-` in the target.',
    ending('gfx90a', ...LOADS),
  ],
  'llvm-only-hazard': [
    'Two instructions are closer than LLVM would put them',
    "AMD's guides and Mesa ask for less, and many shipped kernels give less: before a mask or a carry-in, after packed arithmetic, for DPP's other operands, between m0 and a buffer load into LDS, after a `v_cmpx` whose exec is written again, and in a few rarer cases. Turn it on to be as careful as LLVM.",
    ending('gfx942', 'v_cmp_eq_u32 vcc, v0, v1', '+s_nop 1', 'v_cndmask_b32 v2, v0, v1, vcc'),
  ],
  'unconfirmed-hazard': [
    "Two instructions are closer than one guide or Mesa allows, as they often are in LLVM's output",
    'The finding says whose word it rests on. No fault is known to come of it.',
    ending('gfx900', 'v_cmp_eq_u32 vcc, v0, v1', '+s_nop 0', 'v_mov_b32 v2, vcc_lo'),
  ],
};

/** The rules by which the rows of `isa/hazards` are reported. */
export const hazardRules: readonly Rule[] = (Object.keys(TEXTS) as HazardRuleName[]).map((name) => {
  const [summary, help, programs] = TEXTS[name];
  const level = HAZARD_LEVELS[name];
  const mendedBy = level === 'error' ? 'hazards' : 'hazards<strict>';
  const rule: Rule = { name, level, summary, help, example: programs, mendedBy };
  return name === 'unknown-hazard' ? { ...rule, incomplete: true } : rule;
});

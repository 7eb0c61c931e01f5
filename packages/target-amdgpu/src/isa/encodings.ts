import type { Chip } from './chips.js';

const SCALAR_MEMORY =
  /^s_(?:load|store|buffer|scratch|atomic|dcache|mem(?:real)?time|atc_probe|gl1_inv|prefetch|get_waveid)/;
/** Scalar opcodes whose immediate is a field of their one word. */
const SCALAR_SHORT =
  /^s_(?:c?movk|cmpk|addk|mulk|[gs]etreg_b32|call|c?branch|subvector|nop|wait|clause|delay|sleep$|sethalt|setkill|setprio|send|trap|endpgm|[id][ne]cperflevel|ttracedata|set_gpr_idx_mode|round_mode|denorm_mode|version|inst_prefetch|set_inst_prefetch|barrier_(?:wait|leave)|set_vgpr_msb|singleuse|monitor_sleep)/;

const names = (list: string): RegExp => new RegExp(`^v_(?:${list.trim().split(/\s+/).join('|')})$`);

/** Vector opcodes with a one-word encoding on every chip that has them. */
const VECTOR_SHORT = names(`
  cmps?x?_\\w+ nop illegal clrexcp pipeflush mov_b(?:16|32|64) movrel\\w+ swap\\w*_b\\d+
  readfirstlane_b32 accvgpr_mov_b32 permlane(?:64|\\d+_swap)_b32 screen_partition_4se_b32 prng_b32
  cvt_(?!pk|sr_|scale)\\w+ cvt_pk_f(?:16|32)_[fb][fp]8 sat_pk4?_\\w+ not_b\\d+ bfrev_b32 ffb[hl]_\\w+
  (?:fract|trunc|ceil|rndne|floor|exp|log|rcp|rsq|sqrt|sin|cos|tanh|frexp|clz|ctz|cls)_\\w+
  cndmask_b32 (?:add|sub|subrev|mul|min|max)(?:_num)?_f(?:16|32) (?:min|max)_[iu]32
  (?:mul|mac|fmac|min|max)_(?:legacy|dx9_zero)_f32 mul(?:_hi)?_[iu]32_[iu]24 (?:and|or|xor|xnor)_b32
  (?:lshl|lshr|ashr)(?:rev)?_[bi]32 f?mac_f(?:16|32|64) pk_fmac_f16 dot\\dc_\\w+ dot2acc_\\w+
  (?:addc|subb|subbrev)(?:_co)?_u32 (?:add|sub|subrev)(?:_nc|_co_ci)?_u32 ldexp_f16`);

/** Opcodes that have a one-word encoding only in some generations: first, last, names. */
const VECTOR_SHORT_IN: readonly (readonly [number, number, RegExp])[] = [
  [6, 7, names('(?:read|write)lane_b32 bfm_b32 bcnt_\\w+ mbcnt_\\w+ ldexp_f32 cvt_pk\\w+')],
  [6, 7, names('(?:add|sub|subrev)_i32')],
  [6, 9, names('(?:add|sub|subrev)_co_u32 (?:add|sub|subrev|mul_lo)_u16 (?:min|max)_[iu]16')],
  [6, 9, names('(?:lshl|lshr|ashr)rev_[bi]16')],
  [10, 12, names('cvt_pk_?rtz_f16_f32')],
  [12, 12, names('(?:add|mul)_f64 (?:min|max)_num_f64 lshlrev_b64 (?:add_nc|sub_nc|mul)_u64')],
];
const WITH_CONSTANT = /^v_(?:dual_)?(?:mad|fma)[am]k_|^s_fma[am]k_|^s_setreg_imm32/;

/** What decides the size of an instruction, besides its operands and modifiers. */
export interface Encoding {
  readonly family:
    'scalar' | 'scalar-memory' | 'vector' | 'interpolation' | 'vector-memory' | 'other';
  /** The bytes that it takes whatever its operands, if that is so. */
  readonly fixedSize: number | undefined;
  /** The form that the mnemonic's ending asks for. */
  readonly forced: 'short' | 'long' | 'sdwa' | undefined;
  /** It has a one-word form, which the assembler picks if the operands fit. */
  readonly hasShortForm: boolean;
  /** It always carries a literal, as `v_fmaak_f32` does. */
  readonly hasConstant: boolean;
  /** Its one-word form has seven bits for a register, since the eighth picks a half. */
  readonly hasNarrowRegisters: boolean;
}

const encodings = new WeakMap<Chip, Map<string, Encoding>>();

/** Whether an opcode takes one word on every chip, whatever its operands. */
export function isAlwaysOneWord(opcode: string): boolean {
  return SCALAR_SHORT.test(opcode);
}

export function encodingOf(opcode: string, chip: Chip): Encoding {
  let known = encodings.get(chip);
  if (known === undefined) encodings.set(chip, (known = new Map<string, Encoding>()));
  let encoding = known.get(opcode);
  if (encoding === undefined) known.set(opcode, (encoding = describe(opcode, chip)));
  return encoding;
}

function describe(opcode: string, chip: Chip): Encoding {
  const name = opcode.replace(/(?:_e32|_e64|_dpp|_sdwa)+$/, '');
  const family = familyOf(name);
  return {
    family,
    fixedSize: fixedSizeOf(name, family, chip),
    forced: forcedForm(opcode),
    hasShortForm: hasShortForm(name, family, chip),
    hasConstant: WITH_CONSTANT.test(name),
    hasNarrowRegisters: chip.generation >= 11 && /_[fiub]16/.test(name),
  };
}

function familyOf(name: string): Encoding['family'] {
  if (SCALAR_MEMORY.test(name)) return 'scalar-memory';
  if (name.startsWith('s_')) return 'scalar';
  if (name.startsWith('v_interp')) return 'interpolation';
  if (name.startsWith('v_')) return name.startsWith('v_wmma_scale') ? 'other' : 'vector';
  return /^(?:t?buffer|flat|global|scratch|image|cluster|tensor)_/.test(name)
    ? 'vector-memory'
    : 'other';
}

function fixedSizeOf(
  name: string,
  family: Encoding['family'],
  { generation }: Chip,
): number | undefined {
  if (isAlwaysOneWord(name) || /^l?ds_(?:param|direct)_load/.test(name)) return 4;
  if (/^ds_|^exp(?:ort)?$/.test(name)) return 8;
  if (name.startsWith('v_mfma_scale')) return 16;
  if (family === 'scalar-memory' && generation >= 8) return 8;
  return family === 'vector-memory' && generation >= 12 ? 12 : undefined;
}

function forcedForm(opcode: string): Encoding['forced'] {
  if (opcode.endsWith('_sdwa')) return 'sdwa';
  if (opcode.includes('_e64')) return 'long';
  return opcode.endsWith('_e32') ? 'short' : undefined;
}

function hasShortForm(name: string, family: Encoding['family'], chip: Chip): boolean {
  const { generation } = chip;
  if (family === 'interpolation') return generation < 11 && name.endsWith('_f32');
  if (family !== 'vector' || (name === 'v_mul_legacy_f32' && chip.alignsVectorTuples)) return false;
  return (
    VECTOR_SHORT.test(name) ||
    VECTOR_SHORT_IN.some(
      ([from, to, list]) => generation >= from && generation <= to && list.test(name),
    )
  );
}

/** The form that one of MIR's opcodes stands for, which its endings tell. */
export function formOfMirOpcode(opcode: string): {
  readonly size: number | undefined;
  readonly takesLiteral: boolean;
} {
  const isLong = opcode.includes('_e64');
  if (opcode.includes('_dpp')) return { size: isLong ? 12 : 8, takesLiteral: false };
  if (opcode.includes('_sdwa')) return { size: 8, takesLiteral: false };
  if (opcode.startsWith('V_DUAL_'))
    return { size: opcode.includes('_e96') ? 12 : 8, takesLiteral: true };
  const size = isLong || opcode.endsWith('_ci') ? 8 : opcode.includes('_e32') ? 4 : undefined;
  return { size, takesLiteral: !opcode.startsWith('V_BITOP3') };
}

/** Whether one of MIR's opcodes carries a constant, in either half if it is dual. */
export function carriesConstant(opcode: string): boolean {
  return /_(MAD|FMA)[AM]K_|^S_SETREG_IMM32/.test(opcode);
}

/** MIR's vector opcodes that are not one instruction yet. */
export function standsForSeveral(opcode: string): boolean {
  return /_PSEUDO|_INDIRECT_|_SET_INACTIVE|^SI_/.test(opcode);
}

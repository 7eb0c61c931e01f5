import type { Chip } from '../../isa/chips.js';
import type { Decoded } from '../syntax/operands.js';
import type { AsmImmediate, AsmOperand } from '../types.js';
import type { CodeInstruction } from './instruction.js';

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
  [12, 12, names('(?:add|mul)_f64 (?:min|max)_num_f64 lshlrev_b64')],
];
const WITH_CONSTANT = /^v_(?:dual_)?(?:mad|fma)[am]k_|^s_fma[am]k_|^s_setreg_imm32/;
const DPP = /^(?:quad_perm|row_\w+|wave_\w+|dpp8|bank_mask|bound_ctrl)$/;
const SDWA = /^(?:dst_sel|dst_unused|src[01]_sel)$/;
const INLINE_FLOATS = [0.5, 1, 2, 4];
const INLINE_BITS = {
  16: [0x3800, 0x3c00, 0x4000, 0x4400],
  32: [0x3f000000, 0x3f800000, 0x40000000, 0x40800000],
};
const INVERSE_TWO_PI = { 16: 0x3118, 32: 0x3e22f983 };

/** The bytes that an instruction takes, as LLVM would encode it; undefined if that can't be told. */
export function sizeOf(instruction: CodeInstruction, chip: Chip | undefined): number | undefined {
  if (instruction.encoded !== undefined) return instruction.encoded.size;
  const { opcode } = instruction;
  if (SCALAR_SHORT.test(opcode)) return 4;
  if (chip === undefined || opcode.startsWith('.')) return undefined;
  const { generation } = chip;
  const { decoded } = instruction;
  if (SCALAR_MEMORY.test(opcode)) return scalarMemorySize(decoded, generation);
  if (opcode.startsWith('s_')) return withLiteral(4, decoded, chip);
  if (opcode.startsWith('v_')) return vectorSize(decoded, chip);
  if (/^l?ds_(?:param|direct)_load/.test(opcode)) return 4;
  if (/^ds_|^exp(?:ort)?$/.test(opcode)) return 8;
  if (!/^(?:t?buffer|flat|global|scratch|image|cluster|tensor)_/.test(opcode)) return undefined;
  if (generation >= 12) return 12;
  const addresses = decoded.operands.find((operand) => operand.kind === 'list')?.registers.length;
  return 8 + 4 * Math.ceil(((addresses ?? 1) - 1) / 4);
}

function scalarMemorySize({ operands }: Decoded, generation: number): number {
  if (generation >= 8) return 8;
  const offset = operands.at(-1);
  return offset?.kind === 'immediate' && offset.value > 255 ? 8 : 4;
}

function vectorSize(decoded: Decoded, chip: Chip): number | undefined {
  const { opcode, modifiers } = decoded;
  const name = opcode.replace(/(?:_e32|_e64|_dpp|_sdwa)+$/, '');
  if (name.startsWith('v_mfma_scale')) return 16;
  if (name.startsWith('v_wmma_scale')) return undefined;
  if (opcode.endsWith('_sdwa') || modifiers.some((m) => SDWA.test(m.name))) return 8;
  if (modifiers.some((m) => DPP.test(m.name))) {
    return chip.generation < 11 ||
      (!opcode.includes('_e64') && fitsOneWord(name, decoded, chip, true))
      ? 8
      : 12;
  }
  if (decoded.dual !== undefined) {
    return chip.counters === 'gfx1250' ? undefined : withLiteral(8, decoded, chip);
  }
  if (name.startsWith('v_interp')) {
    const short = chip.generation < 11 && name.endsWith('_f32') && !opcode.endsWith('_e64');
    return short && !decoded.wrapped && modifiers.length === 0 ? 4 : 8;
  }
  const short =
    opcode.endsWith('_e32') ||
    WITH_CONSTANT.test(name) ||
    (!opcode.endsWith('_e64') && fitsOneWord(name, decoded, chip, false));
  return withLiteral(short ? 4 : 8, decoded, chip);
}

function fitsOneWord(name: string, decoded: Decoded, chip: Chip, dpp: boolean): boolean {
  const { generation, alignsVectorTuples } = chip;
  const { operands, modifiers, wrapped } = decoded;
  const hasShortForm =
    VECTOR_SHORT.test(name) ||
    VECTOR_SHORT_IN.some(
      ([from, to, list]) => generation >= from && generation <= to && list.test(name),
    );
  if (!hasShortForm || (name === 'v_mul_legacy_f32' && alignsVectorTuples)) return false;
  if ((wrapped && !dpp) || modifiers.some((m) => !DPP.test(m.name) && m.name !== 'fi'))
    return false;
  if (/^v_(?:read|write)lane/.test(name)) return true;
  const rest = [...operands];
  if (!name.startsWith('v_cmp')) rest.shift();
  // The short forms can name no mask but vcc, and may leave it out.
  if (rest.length > 2 && isMask(rest[0])) rest.shift();
  if (rest.length > 2 && isMask(rest[2])) rest.pop();
  if (generation >= 11 && /_[fiub]16/.test(name) && operands.some(isHighRegister)) return false;
  return (
    rest.length < 2 || (rest.length === 2 && rest[1].kind === 'register' && rest[1].file === 'v')
  );
}

function isMask(operand: AsmOperand): boolean {
  return operand.kind === 'special' && (operand.name === 'vcc' || operand.name === 'vcc_lo');
}

/** From gfx11, one word has only seven bits for a 16-bit register. */
function isHighRegister(operand: AsmOperand): boolean {
  return operand.kind === 'register' && operand.file === 'v' && operand.first >= 128;
}

function withLiteral(size: number, decoded: Decoded, chip: Chip): number | undefined {
  const { opcode, operands, dual, literal } = decoded;
  if (literal || WITH_CONSTANT.test(opcode) || WITH_CONSTANT.test(dual?.opcode ?? '')) {
    return size + 4;
  }
  // Before gfx10 two words leave no room for a literal.
  if (size === 8 && chip.generation < 10) return size;
  const width = widthOfSources(opcode);
  const takesWord = [...operands, ...(dual?.operands ?? [])].some(
    (operand) =>
      operand.kind === 'symbol' ||
      (operand.kind === 'immediate' && !isInline(operand, width, chip)),
  );
  if (!takesWord) return size;
  // This chip also has literals of two words.
  return chip.counters === 'gfx1250' && width === 64 ? undefined : size + 4;
}

function widthOfSources(opcode: string): 16 | 32 | 64 {
  const bits = /(16|32|64)$/.exec(opcode.replace(/_e(?:32|64)$/, ''))?.[1];
  if (bits === '64') return 64;
  return bits === '16' && opcode.startsWith('v_') ? 16 : 32;
}

function isInline({ value, float }: AsmImmediate, width: 16 | 32 | 64, chip: Chip): boolean {
  const hasInverse = chip.generation >= 8;
  if (float) {
    if (Object.is(value, 0) || INLINE_FLOATS.includes(Math.abs(value))) return true;
    return hasInverse && Math.fround(value) === Math.fround(1 / (2 * Math.PI));
  }
  if (value >= -16 && value <= 64) return true;
  if (width === 64) return false;
  const bits = value < 0 ? value + 2 ** width : value;
  if (bits >= 2 ** width - 16 && bits < 2 ** width) return true;
  if (bits >= 2 ** width) return false;
  const magnitude = bits % 2 ** (width - 1);
  return INLINE_BITS[width].includes(magnitude) || (hasInverse && bits === INVERSE_TWO_PI[width]);
}

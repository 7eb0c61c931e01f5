/** The opcodes that reach other registers, or less of a register, than their operands show. */
import type { OpcodeInfo } from './opcodes/index.js';

const MAY_BE_HALF = /^v_(?!pk_|cmp|cvt_pk|s_)/;
const MERGED_RESULT =
  /^v_(\w+_mix(lo|hi)|cvt_(scale\w+_)?(pk_|sr_|sr_pk_)(fp8|bf8|fp4)|cvt_(scalef32|sr)_b?f16_)/;
const PART_RESULT = /^v_(cvt_scale\w+_b?f16_|sat_pk|wmma_b?f16|ashr_pk)/;

/** Whether an opcode's result fills only part of its register, on some chip or other. */
export function writesPartOfRegister({ name, d16 }: OpcodeInfo): boolean {
  if (d16 || name.includes('_load_block')) return true;
  const firstType = /_(b?f|[biu])(\d+)/.exec(name)?.[2];
  return (
    (firstType === '16' && MAY_BE_HALF.test(name)) ||
    PART_RESULT.test(name) ||
    MERGED_RESULT.test(name)
  );
}

/** These merge their result into the register's old value, which MIR lists as an input and assembly does not. */
export function mergesIntoResult({ name }: OpcodeInfo): boolean {
  return MERGED_RESULT.test(name);
}

/** From an opcode with its endings. Lanes that DPP leaves out keep their old values. */
export function isSpelledAsDpp(opcode: string): boolean {
  return opcode.includes('_dpp');
}

/** These may keep their destination's old value, though MIR does not list it as an input. */
export function hasUntiedResult({ name }: OpcodeInfo): boolean {
  return /^(s_cmovk?|v_pk_fmac)_|_tfe_/.test(name);
}

/** Whether m0 is added to the number of a register that it names. */
export function isRelativeMove({ name }: OpcodeInfo): boolean {
  return /movrel|swaprel/.test(name);
}

/** The same, or one of LLVM's stand-ins for such a move. */
export function isIndexedMove(info: OpcodeInfo): boolean {
  return isRelativeMove(info) || info.name.includes('indirect');
}

/** These also give back the ray's origin and direction, transformed. */
export function transformsRay({ name }: OpcodeInfo): boolean {
  return /^image_bvh(8|_dual)_/.test(name);
}

export function isSpelledAsSdwa(opcode: string): boolean {
  return opcode.includes('_sdwa');
}

/** Whether a modifier is one of DPP's. */
export function isDppControl(modifier: string): boolean {
  return /^(quad_perm|row_\w+|wave_(shl|shr|rol|ror)|dpp8|bank_mask)$/.test(modifier);
}

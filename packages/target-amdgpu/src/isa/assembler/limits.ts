// What the assembler asks of operands beyond what the table says of each alone.
import { findChip, type Chip } from '../chips.js';
import {
  instructionTable,
  type Form,
  type InstructionTable,
  type Operand,
} from '../table/index.js';

const ON_CONSTANT_BUS = new Set(['vop1', 'vop2', 'vopc', 'vop3', 'vop3p', 'sdwa']);

/** How many different scalar registers and literals a vector instruction may read. */
export function constantBusLimit(
  { encoding, mnemonic }: Form,
  { generation, counters }: Chip,
): number {
  if (!ON_CONSTANT_BUS.has(encoding)) return Infinity;
  if (counters === 'gfx1250') return 2;
  return generation < 10 || /^v_(?:lshl|lshr|ashr)(?:rev)?_[bi]64$/.test(mnemonic) ? 1 : 2;
}

/** The registers that take a place on the constant bus though no operand names them. */
export function impliedScalars({ implicitReads, operands }: Form): string[] {
  const isSpelled = operands.some(({ fixed, access }) => fixed !== undefined && access === 'read');
  return implicitReads.filter((name) => name === 'm0' || (name === 'vcc' && !isSpelled));
}

/** `v_writelane_b32` gets its lane from m0 by another way. */
export function readsM0Freely({ mnemonic }: Form): boolean {
  return mnemonic === 'v_writelane_b32';
}

/** `lds_direct` must be the hardware's first source. */
export function takesLdsDirect({ mnemonic, encoding }: Form, { role }: Operand): boolean {
  return role === 'src0' && encoding !== 'sdwa' && !/(?<!bf)rev_/.test(mnemonic);
}

/** Before gfx10 an image has no `dim`, and its address is as wide as that of any. */
export function addressWidthsWithoutDimension({ mnemonic }: Form, least: number): number[] {
  const later = relativesOfOldChips().at(-1)?.forms(mnemonic).at(0)?.addressWidths;
  const most = Math.max(4, ...(later ?? [16]));
  const widths = Array.from({ length: most - least + 1 }, (_, more) => least + more);
  return most > 4 ? [...widths, most > 8 ? 16 : 8] : widths;
}

/** The values of `dmask` that a gather or an atomic takes. Undefined for other instructions. */
export function channelMasks({ encoding, mnemonic, classes }: Form): readonly number[] | undefined {
  if (classes.includes('gather4') && mnemonic.includes('gather4')) return [1, 2, 4, 8];
  if (encoding !== 'image' || !mnemonic.includes('atomic')) return undefined;
  return mnemonic.includes('cmpswap') ? [3, 15] : [1, 3];
}

/** A symbol for the linker stands only for a whole literal, with no `neg`, `abs` or `sext`. */
export function takesSymbol(operand: Operand, { hasWideLiterals }: Chip): boolean {
  const { constants, negBit, sextBit, literalType = '' } = operand;
  if (literalType.endsWith('16') || (literalType.endsWith('64') && !hasWideLiterals)) return false;
  return constants === 'literal' && negBit < 0 && sextBit < 0;
}

/** Whether source may leave the operand out. */
export function isOptional({ mnemonic, encoding }: Form, operand: Operand, chip: Chip): boolean {
  if (operand.fixed !== undefined) {
    if (chip.generation < 10 && (encoding === 'sdwa' || encoding === 'dpp')) return false;
    return (
      operand.isLaneMask && /^v_(?:cndmask|cmp|(?:add|sub|subrev)_co(?:_ci)?_u32)/.test(mnemonic)
    );
  }
  return mnemonic === 's_endpgm' || (encoding === 'smem' && operand.role === 'offset');
}

/** These have no spelling with whole VGPRs, and take halves whatever the features. */
export function needsHalves({ mnemonic }: Form): boolean {
  return mnemonic === 'v_mov_b16' || mnemonic === 'v_swap_b16';
}

/** From gfx12 a flat atomic's cache policy must agree with its having a result. */
export function returnsByPolicy({ encoding, classes, modifiers }: Form): boolean {
  return (
    encoding === 'flat' && classes.includes('atomic') && modifiers.some((m) => m.name === 'th')
  );
}

/** A wide accumulator is the result itself or apart from it. */
export function forbidsPartialOverlap({ mnemonic, operands }: Form): boolean {
  return /^v_mfma(?!.*f8f6f4)/.test(mnemonic) && (operands[0].registers?.width ?? 0) > 4;
}

/** Two VGPRs whose numbers differ by a multiple of this share a port, in a dual instruction. */
export const DUAL_SOURCE_BANKS = 4;

/** From gfx12 the second of two moves reads through another port. LLVM spares gfx1250's dots too. */
export function dualSourcesMayClash(x: Form, y: Form, { generation, hasLongDual }: Chip): boolean {
  if (hasLongDual && [x, y].some(({ mnemonic }) => mnemonic.includes('dot2acc'))) return false;
  return generation < 12 || x.mnemonic !== 'v_dual_mov_b32' || y.mnemonic !== x.mnemonic;
}

/** The place among the hardware's sources: the last operand of `v_fmamk` is the third. */
export function dualSourcePlace({ mnemonic, operands }: Form, at: number): number {
  if (mnemonic.includes('fmamk') && at > 1) return 2;
  return operands[at].access === 'read' ? at - 1 : -1;
}

const DIMENSIONS = '1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY'.split(' ');

/** The number of an image's `dim:`; -1 if there is none such. */
export function dimensionOf(argument: string): number {
  return DIMENSIONS.indexOf(argument.replace(/^SQ_RSRC_IMG_/, ''));
}

/** The most parts of an image address in brackets, and whether the last may be a tuple. */
export function addressListLimit(form: Form, chip: Chip): { parts: number; endsInTuple: boolean } {
  const { generation } = chip;
  if (generation === 10) return { parts: 13, endsInTuple: false };
  const hasSampler = form.operands.some(({ role }) => role === 'ssamp');
  return { parts: generation >= 12 && hasSampler ? 4 : 5, endsInTuple: true };
}

/** From gfx12 each register of an image's address has a field of its own, and is written apart. */
export function needsAddressList({ encoding }: Form, { role }: Operand, chip: Chip): boolean {
  return chip.generation >= 12 && encoding === 'image' && role === 'vaddr';
}

const MATRIX_FORMATS = ['FP8', 'BF8', 'FP6', 'BF6', 'FP4'];

/** The number of a format such as `MATRIX_FMT_FP6`. */
export function matrixFormatOf(argument: string): number {
  return MATRIX_FORMATS.indexOf(argument.replace(/^MATRIX_FMT_/, ''));
}

/** Between them, these have nearly every mnemonic of gfx6 and gfx7. */
export function relativesOfOldChips(): InstructionTable[] {
  return ['gfx803', 'gfx1010'].flatMap((name) => {
    const chip = findChip(name);
    return (chip && instructionTable(chip)) ?? [];
  });
}

const ONLY_ON_OLD_CHIPS =
  /^(?:v_cmpsx?_(?:f|tru|[ou]|n?(?:lt|eq|le|gt|lg|ge))_f(?:32|64)|v_(?:(?:log|rcp|rsq)_clamp_f32|(?:rcp|rsq)_clamp_f64|(?:rcp|rsq|min|max)_legacy_f32|(?:lshl|lshr)_b(?:32|64)|ashr_i(?:32|64)|(?:add|sub|subrev)_i32|mov_fed_b32)|s_(?:mov_(?:fed|regrd)_b32|getreg_regrd_b32)|buffer_wbinvl1_sc|(?:buffer|image)_atomic_rsub(?:_x2)?)(?:_e32|_e64)?$/;

export function isOnlyOnOldChips(opcode: string): boolean {
  return ONLY_ON_OLD_CHIPS.test(opcode);
}

/** Whether an instruction's validity turns on the very numbers of its vector registers. */
export function comparesVectorRegisters(opcode: string): boolean {
  return /^(?:v_dual|v_mfma|ds_gws)/.test(opcode);
}

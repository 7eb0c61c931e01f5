/** The parts of the MODE register that change what later instructions do to registers. */
import type { Chip } from './chips.js';
import type { OpcodeInfo } from './opcodes/index.js';

export const MODE_REGISTER_ID = 1;
/** While set, m0 is added to the numbers of vector registers. gfx8 and gfx9. */
export const GPR_INDEX_BIT = 27;
/** While set, vector instructions are skipped. Through gfx9. */
export const VSKIP_BIT = 28;
/** While set, a gfx1250 wave runs on past untranslated accesses. It is clear when a wave starts. */
export const MULTI_GROUP_REPLAY_BIT = 25;

/** An instruction names vector registers within one bank. */
export const BANK_SIZE = 256;
export const BANK_COUNT = 4;

/** The operands that each have a bank of their own, in the order of `s_set_vgpr_msb`'s two-bit fields. */
export const BankField = { src0: 0, src1: 1, src2: 2, dst: 3 } as const;
export type BankField = (typeof BankField)[keyof typeof BankField];

/** By `BankField`: the lower of its two bits in MODE, which has the destination first. */
export const BANK_BITS_IN_MODE: readonly number[] = [14, 16, 18, 12];

/** How an instruction may change those parts. */
export type ModeChange =
  'set-register' | 'set-vskip' | 'set-banks' | 'indexing-on' | 'indexing-off' | 'indexing-operands';

const MODE_CHANGES: ReadonlyMap<string, ModeChange> = new Map([
  ['s_setreg_b32', 'set-register'],
  ['s_setreg_b32_mode', 'set-register'],
  ['s_setreg_imm32_b32', 'set-register'],
  ['s_setreg_imm32_b32_mode', 'set-register'],
  ['s_setvskip', 'set-vskip'],
  ['s_set_vgpr_msb', 'set-banks'],
  ['s_set_gpr_idx_on', 'indexing-on'],
  ['s_set_gpr_idx_off', 'indexing-off'],
  ['s_set_gpr_idx_mode', 'indexing-operands'],
]);

export function modeChangeOf({ name }: OpcodeInfo): ModeChange | undefined {
  return MODE_CHANGES.get(name);
}

/** Takes an opcode in either spelling, and spares a module's opcodes from being classified. */
export function modeChangeOfOpcode(opcode: string): ModeChange | undefined {
  return MODE_CHANGES.get(opcode.toLowerCase());
}

export function readsHardwareRegister({ name }: OpcodeInfo): boolean {
  return name === 's_getreg_b32' || name === 's_getreg_b32_const';
}

/** Without a chip, these say whether any chip has it. */
export function hasVskip(chip: Chip | undefined): boolean {
  return (chip?.generation ?? 9) <= 9;
}

export function hasGprIndexing(chip: Chip | undefined): boolean {
  return chip === undefined || chip.generation === 8 || chip.generation === 9;
}

export function hasVgprBanks(chip: Chip | undefined): boolean {
  return chip?.counters === 'gfx1250';
}

/**
 * On this chip, a constant written to any part of MODE also sets the banks, from its bits 12 to 19.
 * A register may do the same: LLVM 22 assumes not, and a change proposed for it says so.
 */
export function setsBanksWithAnyField(chip: Chip | undefined): boolean {
  return chip?.name === 'gfx1250';
}

/** VSKIP skips every instruction but the scalar ones. */
export function isSkippedByVskip({ unit }: OpcodeInfo): boolean {
  return unit !== 'salu' && unit !== 'smem' && unit !== 'control' && unit !== 'meta';
}

const INPUT_FIELDS: readonly BankField[] = [BankField.src0, BankField.src1, BankField.src2];

/**
 * The field that picks the bank of an assembly operand, given how many operands are results.
 * Undefined for the scales of a matrix product, which are always in the first bank.
 */
export function bankFieldOf(
  { name, unit, operation, ldsDma, class: kind }: OpcodeInfo,
  position: number,
  results: number,
): BankField | undefined {
  if (unit === 'valu' && name.includes('_ld_scale')) return undefined;
  // A swap's second result, a buffer's data and the LDS address of a load are encoded as such.
  const isSwap = results === 2 && (kind === 'permute' || name.startsWith('v_swap'));
  const hasOneDestination = isSwap || unit === 'buffer' || (ldsDma && operation === 'load');
  const input = position - (hasOneDestination ? 1 : results);
  if (input < 0) return BankField.dst;
  // These stores have no address, yet their data keeps its place.
  return INPUT_FIELDS.at(operation === 'store' && name.includes('_addtid') ? input + 1 : input);
}

/** A run of bits in a hardware register, as `s_setreg` and `s_getreg` name it. */
export interface RegisterField {
  readonly id: number;
  readonly offset: number;
  readonly size: number;
}

export function decodeRegisterField(immediate: number): RegisterField {
  return { id: immediate & 63, offset: (immediate >> 6) & 31, size: ((immediate >> 11) & 31) + 1 };
}

/** For a name such as `HW_REG_MODE`; other registers need not be told apart. */
export function isModeRegisterName(name: string): boolean {
  return name === 'HW_REG_MODE' || name === 'HW_REG_WAVE_MODE';
}

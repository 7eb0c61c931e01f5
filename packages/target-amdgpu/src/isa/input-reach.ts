// How far an input of an ALU opcode reaches into its result.
import type { OpcodeInfo } from './opcodes/index.js';

export type InputReach =
  /** Every word of every input bears on the whole result. */
  | 'every-word'
  /** A word of the result depends on the same word of each input. */
  | 'same-word'
  /** A word of the result depends on that word of each input, and on the lower ones. */
  | 'lower-words'
  /** Every input bears on the result, but one of its words may not. */
  | 'some-word'
  /** One input may mask or replace another, as in a select, an `and` or a write of one lane. */
  | 'some-input';

/** The first pattern that matches decides. */
const REACHES: readonly (readonly [RegExp, InputReach])[] = [
  [/^v_(dual_)?cndmask|^s_(cselect|cmov|bitset|pack)|^v_(writelane|permlane|swap)/, 'some-input'],
  [/^[sv]_(dual_)?(n?and|n?or)(n[12]|3)?_(?!saveexec)|^v_(lshl_or|bitop3)_/, 'some-input'],
  [/^v_(bfi|perm|align(bit|byte)|pack|pk_mov|cvt_pk\w*|cvt_sr\w*|cvt_scale\w*)_/, 'some-input'],
  [/^[sv]_(mov|not|xn?or)_b64/, 'same-word'],
  [/^[sv]_(lshl_add|add|sub|mad|mul)_(\w+_)?[iu]64/, 'lower-words'],
  [/_f64|^v_(s?mfmac?|s?wmmac?)_|^v_cmp|^s_cmp/, 'every-word'],
];

const reaches = new WeakMap<OpcodeInfo, InputReach>();

export function inputReachOf(info: OpcodeInfo): InputReach {
  let reach = reaches.get(info);
  if (reach === undefined) {
    reach = REACHES.find(([pattern]) => pattern.test(info.name))?.[1] ?? 'some-word';
    reaches.set(info, reach);
  }
  return reach;
}

/** Whether it reads what it writes only to keep bits, or a case, that a kernel has no use for. */
export function replacesUsedBits({ name }: OpcodeInfo): boolean {
  return name === 's_set_gpr_idx_on' || name.startsWith('s_barrier_signal_isfirst');
}

/** Whether the result is a constant when both inputs are the same register. */
export function cancelsItself({ name }: OpcodeInfo): boolean {
  return /^[sv]_(xn?or|sub\w*|andn2|cmpx?_\w+)_[biu]\d+$/.test(name);
}

/** Whether the result is a constant when an input is zero. */
export function isZeroedByZero({ name }: OpcodeInfo): boolean {
  return /^[sv]_(and|mul(_\w+)?)_[biu]\d+$/.test(name);
}

/** Whether it reads memory at an address in two SGPRs, into the registers of its first operand. */
export function isPlainScalarLoad({ unit, operation, name }: OpcodeInfo): boolean {
  return unit === 'smem' && operation === 'load' && name.startsWith('s_load_');
}

/** How many bytes such a load reads, if that is less than a register holds. */
export function narrowLoadBytes({ name }: OpcodeInfo): number | undefined {
  return name.endsWith('16') && !name.endsWith('x16') ? 2 : /_[iu]8$/.test(name) ? 1 : undefined;
}

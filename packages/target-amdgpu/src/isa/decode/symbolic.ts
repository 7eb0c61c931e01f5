// Immediates of 16 bits that assembly spells with names: counters, delays, messages, swizzles.
import type { Chip } from '../chips.js';
import { countersOf, type BitField } from '../counters.js';
import { SKIP_NAMES, skipOfDelay } from '../hints.js';
import type { Form } from '../table/index.js';
import type { UnpackedTable } from '../table/unpack.js';
import { countBits, hex } from './bits.js';

/** Undefined if the operand is a plain number. */
export function symbolicText(
  { mnemonic }: Form,
  samples: readonly (string | null)[],
  value: number,
  chip: Chip,
  table: UnpackedTable,
): string | undefined {
  if (mnemonic === 's_waitcnt') return waitText(value, chip);
  if (mnemonic === 's_delay_alu') return delayText(value);
  if (samples[0]?.startsWith('depctr')) return dependencyText(value, samples[0]);
  if (samples[0]?.startsWith('hwreg')) return hardwareRegisterText(value, table);
  if (mnemonic.startsWith('s_sendmsg')) return messageText(value, table);
  if (mnemonic === 's_version') return versionText(value, table);
  if (mnemonic === 's_set_gpr_idx_mode') return table.symbols('indexModes')[value] ?? hex(value);
  return undefined;
}

type Count = readonly [name: string, bits: readonly BitField[]];

/** A count with all its bits set waits for nothing, and is shown only if all are so. */
function countsText(counts: readonly Count[], value: number): string {
  const read = (bits: readonly BitField[], from: number): number =>
    bits.reduceRight((high, [low, width]) => (high << width) | ((from >> low) & ~(-1 << width)), 0);
  const waiting = counts.filter(([, bits]) => read(bits, value) !== read(bits, -1));
  const shown = waiting.length > 0 ? waiting : counts;
  return shown.map(([name, bits]) => `${name}(${read(bits, value)})`).join(' ');
}

function waitText(value: number, chip: Chip): string {
  // gfx12 still decodes the instruction, though it has other counters.
  const counters = countersOf(chip.generation >= 12 ? { ...chip, counters: 'gfx11' } : chip);
  const fields = counters.filter(({ bits }) => bits.length > 0);
  return countsText(
    fields.map(({ name, bits }) => [name, bits]),
    value,
  );
}

const DEPENDENCIES: readonly Count[] = [
  ['depctr_hold_cnt', [[7, 1]]],
  ['depctr_sa_sdst', [[0, 1]]],
  ['depctr_va_vdst', [[12, 4]]],
  ['depctr_va_sdst', [[9, 3]]],
  ['depctr_va_ssrc', [[8, 1]]],
  ['depctr_va_vcc', [[1, 1]]],
  ['depctr_vm_vsrc', [[2, 3]]],
];

/** `all` is the text of 0, which names each counter that the chip has. */
function dependencyText(value: number, all: string): string {
  const counts = DEPENDENCIES.filter(([name]) => all.includes(name));
  const used = counts.reduce((mask, [, [[low, width]]]) => mask | (~(-1 << width) << low), 0);
  return (value & ~used) === 0 ? countsText(counts, value) : hex(value);
}

const DELAYS = `NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2
  TRANS32_DEP_3 FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3`.split(/\s+/);

function delayText(value: number): string {
  const fields = [
    ['instid0', DELAYS, value & 15],
    ['instskip', SKIP_NAMES, skipOfDelay(value)],
    ['instid1', DELAYS, (value >> 7) & 15],
  ] as const;
  if (fields.some(([, names, index]) => index >= names.length)) return hex(value);
  const shown = fields.filter(([, , index]) => index > 0);
  return shown.map(([field, names, index]) => `${field}(${names[index]})`).join(' | ') || '0';
}

function hardwareRegisterText(value: number, table: UnpackedTable): string {
  const [offset, width] = [(value >> 6) & 31, (value >> 11) + 1];
  const whole = table.symbols('hardwareRegisters')[value & 63] ?? '';
  return offset === 0 && width === 32 ? whole : `${whole.slice(0, -1)}, ${offset}, ${width})`;
}

function messageText(value: number, table: UnpackedTable): string {
  const messages = table.symbols('messages');
  const low = messages[value % messages.length];
  return low?.includes('MSG') ? low : (messages[value] ?? `${value}`);
}

const VERSION_FLAGS = ['UC_VERSION_W64_BIT', 'UC_VERSION_W32_BIT', 'UC_VERSION_MDP_BIT'];

function versionText(value: number, table: UnpackedTable): string {
  if ((value & 0x1f00) !== 0) return hex(value);
  const flags = VERSION_FLAGS.filter((_, place) => ((value >> (13 + place)) & 1) === 1);
  const version = table.symbols('versions')[value & 255] ?? '';
  return flags.reduce((left, flag, at) => `${at > 0 ? `(${left})` : left}|${flag}`, version);
}

/** The offset of `ds_swizzle_b32`. */
export function swizzleText(value: number, { generation }: Chip): string {
  if (value >= 0xc000 && generation >= 9) {
    if (value >= 0xe000) return `swizzle(FFT,${value & 31})`;
    return `swizzle(ROTATE,${(value >> 10) & 1},${(value >> 5) & 31})`;
  }
  if (value >> 8 === 0x80) {
    return `swizzle(QUAD_PERM,${[0, 2, 4, 6].map((low) => (value >> low) & 3).join(',')})`;
  }
  if (value >= 0x8000) return `${value}`;
  const [and, or, xor] = [value & 31, (value >> 5) & 31, value >> 10];
  if (and === 31 && or === 0) {
    if (countBits(xor) === 1) return `swizzle(SWAP,${xor})`;
    if (xor > 0 && countBits(xor + 1) === 1) return `swizzle(REVERSE,${xor + 1})`;
  }
  const group = 32 - and;
  if (group > 1 && countBits(group) === 1 && or < group && xor === 0) {
    return `swizzle(BROADCAST,${group},${or})`;
  }
  // Each bit of a lane's number is made 0 or 1, is preserved, or is inverted.
  const [ofZero, ofOne] = [or ^ xor, (and | or) ^ xor];
  const letters = [4, 3, 2, 1, 0].map(
    (at) => '0pi1'[((ofZero >> at) & 1) * 2 + ((ofOne >> at) & 1)],
  );
  return `swizzle(BITMASK_PERM,"${letters.join('')}")`;
}

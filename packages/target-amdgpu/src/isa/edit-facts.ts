import type { Chip } from './chips.js';
import type { OpcodeInfo } from './opcodes/index.js';

/** The constant that a memory instruction adds to its address. */
export interface OffsetField {
  /** The bytes that one step of it stands for. */
  readonly unit: number;
  /** A range that the field holds on every chip of its kind; some hold more. */
  readonly least: number;
  readonly most: number;
}

const SCALAR_WORDS: OffsetField = { unit: 4, least: 0, most: 255 };
const SCALAR_BYTES: OffsetField = { unit: 1, least: 0, most: 2 ** 20 - 1 };
const VECTOR_BYTES: OffsetField = { unit: 1, least: 0, most: 2047 };

export function offsetFieldOf({ unit }: OpcodeInfo, chip: Chip | undefined): OffsetField {
  if (unit !== 'smem') return VECTOR_BYTES;
  return chip !== undefined && chip.generation < 8 ? SCALAR_WORDS : SCALAR_BYTES;
}

/** The number of the hardware register that turns expert scheduling on, and its names. */
export const SCHEDULING_MODE_REGISTER = 26;
export const SCHEDULING_MODE_NAMES = ['HW_REG_WAVE_SCHED_MODE', 'HW_REG_SCHED_MODE'];

export function hasExpertScheduling({ generation }: Chip): boolean {
  return generation >= 12;
}

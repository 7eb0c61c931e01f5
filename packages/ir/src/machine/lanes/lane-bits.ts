// What is known of one lane's bit in each scalar register.
import { ANY_BIT, bitOf, ONE, ZERO } from './mask-steps.js';
import type { BitAssignment, BitSource, MaskStep } from './mask-steps.js';

/** Two sets of registers. `ones` lies within `known`. */
export interface LaneBits {
  readonly known: bigint;
  readonly ones: bigint;
}

type Bit = 0 | 1 | undefined;

const BOTH = [0, 1] as const;

export const NO_BITS: LaneBits = { known: 0n, ones: 0n };

export function readBit({ known, ones }: LaneBits, source: BitSource): Bit {
  if (source < 0) return source === ZERO ? 0 : source === ONE ? 1 : undefined;
  const bit = bitOf(source);
  return (known & bit) === 0n ? undefined : (ones & bit) === 0n ? 0 : 1;
}

export function withBit({ known, ones }: LaneBits, register: number, value: Bit): LaneBits {
  const bit = bitOf(register);
  return {
    known: value === undefined ? known & ~bit : known | bit,
    ones: value === 1 ? ones | bit : ones & ~bit,
  };
}

export function keepOnly({ known, ones }: LaneBits, registers: bigint): LaneBits {
  return { known: known & registers, ones: ones & registers };
}

/** What holds in both. */
export function common(first: LaneBits, second: LaneBits): LaneBits {
  return keepOnly(first, second.known & ~(first.ones ^ second.ones));
}

/** Whether all that `general` says holds in `special` too. */
export function covers(general: LaneBits, special: LaneBits): boolean {
  const { known, ones } = general;
  return (special.ones & known) === ones && (special.known & known) === known;
}

export function areEqual(first: LaneBits, second: LaneBits): boolean {
  return first.known === second.known && first.ones === second.ones;
}

/**
 * The states after a step, each of which knows its bit of `exec`. Where that rests on unknown
 * inputs, each of their values is tried, so that a later use of the same mask is known too. Without
 * `triesConditions` that is done only for a mask of lanes to turn off, as a loop keeps to restore them.
 */
export function runStep(
  bits: LaneBits,
  step: MaskStep,
  exec: number,
  triesConditions: boolean,
): LaneBits[] {
  const own = step.find(({ target }) => target === exec);
  if (own === undefined || evaluate(bits, own) !== undefined) return [assign(bits, step)];
  const open = [own.left, own.right].find(
    (source) =>
      source !== ANY_BIT &&
      readBit(bits, source) === undefined &&
      (triesConditions || evaluate(withBit(bits, source, 1), own) === 0),
  );
  return BOTH.flatMap((value) =>
    open === undefined
      ? withBit(assign(bits, step), exec, value)
      : runStep(withBit(bits, open, value), step, exec, triesConditions),
  );
}

function assign(before: LaneBits, step: MaskStep): LaneBits {
  return step.reduce((bits, each) => withBit(bits, each.target, evaluate(before, each)), before);
}

function evaluate(bits: LaneBits, { tables, left, right }: BitAssignment): Bit {
  // The rows of a truth table that each input leaves possible.
  const rows = rowsFor(readBit(bits, left), 0b1010) & rowsFor(readBit(bits, right), 0b1100);
  if (tables.every((table) => (table & rows) === 0)) return 0;
  return tables.every((table) => (table & rows) === rows) ? 1 : undefined;
}

function rowsFor(bit: Bit, whereOne: number): number {
  return bit === undefined ? 0b1111 : bit === 1 ? whereOne : whereOne ^ 0b1111;
}

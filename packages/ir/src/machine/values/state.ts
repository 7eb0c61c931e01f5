import type { Algebra } from './algebra.js';
import { blankColumn, compacted, valueIn, type Column, type Registers } from './column.js';
import { widthOf } from './demands.js';
import type { Segment } from './slice.js';
import {
  baseOf,
  boundsOf,
  idOf,
  isShared,
  isUniform,
  offsetOf,
  type Origin,
  type Unknown,
  type Value,
} from './value.js';
import { lowBits, mixHash, trailingZeros } from './words.js';

/** The outcomes of the unknown conditions that have been branched on since the last barrier. */
export type Decisions = ReadonlyMap<Value, boolean>;

/** The registers of some waves that are at one place. */
export interface State {
  readonly registers: Registers;
  readonly decisions: Decisions;
  readonly divergence: Divergence | undefined;
}

/** Since the last barrier, a branch may have sent some waves different ways. */
export interface Divergence {
  /** The waves, a bit for each, and the index of the segment at which they all are again. */
  readonly waves: number;
  readonly until: number;
}

/** One that only a barrier ends. */
export const LASTING: Divergence = { waves: 0, until: -1 };

export const NO_DECISIONS: Decisions = new Map();

/** The oldest are forgotten, so that a long chain of branches takes linear time. */
const MOST_DECISIONS = 32;

export function decided(decisions: Decisions, condition: Value, outcome: boolean): Decisions {
  const kept = decisions.size < MOST_DECISIONS ? decisions : [...decisions].slice(1);
  return new Map(kept).set(condition, outcome);
}

/** Whether no waves can have made the first decisions while others made the second. */
export function contradict(a: Decisions, b: Decisions): boolean {
  for (const [condition, outcome] of a)
    if (b.get(condition) === !outcome && isShared(condition)) return true;
  return false;
}

/** The state without the registers that no longer matter. */
export function narrowed(state: State, { demands }: Segment): State {
  const registers = state.registers.within(demands);
  return { registers, decisions: state.decisions, divergence: state.divergence };
}

/** A hash of what is known of the bits on which wanted values depend. States that differ in it are kept apart. */
export function fingerprint(
  algebra: Algebra,
  { registers }: State,
  { demands }: Segment,
  waves: readonly number[],
): number {
  let hash = 0;
  for (let slot = 0; slot < demands.items.length; slot++) {
    const width = widthOf(demands.items[slot] ?? 0);
    const column = width <= 0 ? undefined : registers.at(slot);
    if (column === undefined) continue;
    let previous: Value | undefined;
    for (let at = 0; at < waves.length && at < column.length; at++) {
      const whole = valueIn(column, waves[at]);
      const value = width < 32 ? algebra.binary('and', whole, lowBits(width)) : whole;
      const known = (baseOf(value)?.isFixed ?? true) ? offsetOf(value) : 0;
      if (known !== previous)
        hash = mixHash(hash + at, typeof known === 'number' ? known : ~idOf(known));
      previous = known;
    }
  }
  return hash;
}

/**
 * Gives a state that covers both, which is `current` itself if that covers `incoming`. Where a
 * register differs it gets an unknown of `owner`. Registers and waves that differ by the same amount
 * share that unknown, so values that move in step are still known to.
 */
export function joinStates(
  algebra: Algebra,
  owner: { readonly segment: Segment },
  current: State,
  incoming: State,
  waves: readonly number[],
): State {
  const divergence = joinDivergences(current.divergence, incoming.divergence);
  const merger = new Merger(algebra, owner, divergence !== undefined);
  let registers: Registers | undefined;
  const { items, slots } = current.registers;
  for (let slot = 0; slot < items.length; slot++) {
    const column = items[slot];
    const others = incoming.registers.at(slot);
    if (column === undefined || others === undefined) continue;
    const register = slots.registers[slot];
    const joined = merger.mergeColumns(column, others, register, waves);
    if (joined !== column) (registers ??= current.registers.copy()).set(register, joined);
  }
  const decisions = commonDecisions(current.decisions, incoming.decisions);
  const losesNothing = decisions === current.decisions && divergence === current.divergence;
  if (registers === undefined && losesNothing) return current;
  return { registers: registers ?? current.registers, decisions, divergence };
}

/** Gives `current` itself if the other has made all of its decisions. */
function commonDecisions(current: Decisions, incoming: Decisions): Decisions {
  if (current === incoming || current.size === 0) return current;
  const common = [...current].filter(([condition, outcome]) => incoming.get(condition) === outcome);
  return common.length === current.size ? current : new Map(common);
}

function joinDivergences(
  a: Divergence | undefined,
  b: Divergence | undefined,
): Divergence | undefined {
  return a !== undefined && b !== undefined && a !== b ? LASTING : (a ?? b);
}

class Merger {
  /** The unknown for each current base, by what comes in to replace it. */
  private readonly merged = new Map<Value, Map<Value, Unknown>>();

  constructor(
    private readonly algebra: Algebra,
    private readonly owner: { readonly segment: Segment },
    /** Each wave may have come its own way, so they share no new unknown. */
    private readonly isDiverged: boolean,
  ) {}

  /** Gives `current` itself if it covers both. */
  mergeColumns(
    current: Column,
    incoming: Column,
    register: number,
    waves: readonly number[],
  ): Column {
    if (current === incoming && !this.ownsAny(current)) return current;
    if (current.length === 1 && incoming.length === 1) {
      const value = this.merge(current[0], incoming[0], register);
      return value === current[0] ? current : [value];
    }
    const joined = blankColumn(waves);
    let isChanged = false;
    for (const wave of waves) {
      joined[wave] = this.merge(valueIn(current, wave), valueIn(incoming, wave), register);
      isChanged ||= joined[wave] !== valueIn(current, wave);
    }
    return isChanged ? compacted(joined, waves) : current;
  }

  private ownsAny(column: Column): boolean {
    for (let at = 0; at < column.length; at++)
      if (baseOf(column[at])?.owner === this.owner) return true;
    return false;
  }

  private merge(current: Value, incoming: Value, register: number): Value {
    const { algebra, owner } = this;
    const base = baseOf(current);
    const isOwn = base?.owner === owner;
    if (current === incoming && !isOwn) return current;
    const offset = offsetOf(current);
    const replacement = algebra.binary('subtract', incoming, offset);
    const start = base?.alone ?? 0;
    let unknowns = this.merged.get(start);
    if (unknowns === undefined) this.merged.set(start, (unknowns = new Map<Value, Unknown>()));
    let unknown = unknowns.get(replacement);
    if (unknown === undefined) {
      const uniform = isUniform(start) && isUniform(replacement);
      const shared = !this.isDiverged && isShared(start) && isShared(replacement);
      const bits = ~lowBits(trailingZeros(boundsOf(start).bits | boundsOf(replacement).bits));
      // An unknown of this place can go on standing for one thing, but not for two.
      const stillHolds =
        isOwn &&
        unknowns.size === 0 &&
        base.isUniform === uniform &&
        base.isShared === shared &&
        base.bounds.bits === bits;
      unknown = stillHolds
        ? base
        : algebra.unknown({
            origin: this.originOf(start, replacement, register),
            isUniform: uniform,
            isShared: shared,
            isFixed: false,
            bounds: { min: 0, max: bits >>> 0, bits },
            owner,
          }).base;
      unknowns.set(replacement, unknown);
    }
    return algebra.sum(unknown, offset);
  }

  private originOf(start: Value, replacement: Value, register: number): Origin {
    const inherited = baseOf(start)?.origin ?? baseOf(replacement)?.origin;
    return inherited ?? { instruction: this.owner.segment.first, register, isMerge: true };
  }
}

import type { Algebra } from './algebra.js';
import type { Registers } from './evaluate.js';
import type { Segment } from './slice.js';
import {
  baseOf,
  boundsOf,
  isUniform,
  keyOf,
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
  /** Since the last barrier, a branch may have sent these waves different ways. */
  readonly isDiverged: boolean;
}

export const NO_DECISIONS: Decisions = new Map();

export function contradict(a: Decisions, b: Decisions): boolean {
  for (const [condition, outcome] of a) if (b.get(condition) === !outcome) return true;
  return false;
}

/** The state without the registers that no longer matter. */
export function narrowed(state: State, { demands }: Segment): State {
  const registers: Registers = new Map();
  for (const register of demands.keys()) {
    const column = state.registers.get(register);
    if (column !== undefined) registers.set(register, column);
  }
  return { ...state, registers };
}

/** A hash of what is known of the bits on which wanted values depend. States that differ in it are kept apart. */
export function fingerprint(
  algebra: Algebra,
  { registers }: State,
  { demands }: Segment,
  waves: readonly number[],
): number {
  let hash = 0;
  for (const [register, width] of demands) {
    const column = width <= 0 ? undefined : registers.get(register);
    if (column === undefined) continue;
    for (const wave of waves) {
      const value = width < 32 ? algebra.binary('and', column[wave], lowBits(width)) : column[wave];
      const known = (baseOf(value)?.isFixed ?? true) ? offsetOf(value) : 0;
      hash = mixHash(hash, typeof known === 'number' ? known : ~known.id);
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
  const isDiverged = current.isDiverged || incoming.isDiverged;
  const merger = new Merger(algebra, owner);
  let registers: Registers | undefined;
  for (const [register, column] of current.registers) {
    const others = incoming.registers.get(register);
    let joined: Value[] | undefined;
    for (const wave of others === undefined ? [] : waves) {
      const value = merger.merge(
        column[wave],
        others?.[wave] ?? 0,
        register,
        isDiverged ? wave : -1,
      );
      if (value !== column[wave]) (joined ??= [...column])[wave] = value;
    }
    if (joined !== undefined) (registers ??= new Map(current.registers)).set(register, joined);
  }
  const common = [...current.decisions].filter(
    ([condition, outcome]) => incoming.decisions.get(condition) === outcome,
  );
  const losesNothing =
    common.length === current.decisions.size && isDiverged === current.isDiverged;
  if (registers === undefined && losesNothing) return current;
  return { registers: registers ?? current.registers, decisions: new Map(common), isDiverged };
}

class Merger {
  /** The unknown for each pair of a current base and what comes in to replace it. */
  private readonly merged = new Map<string, Unknown>();
  private readonly kept = new Set<Unknown>();

  constructor(
    private readonly algebra: Algebra,
    private readonly owner: { readonly segment: Segment },
  ) {}

  /** Unless `wave` is -1, the result shares no new unknown with another wave. */
  merge(current: Value, incoming: Value, register: number, wave: number): Value {
    const { algebra, owner } = this;
    const base = baseOf(current);
    const isOwn = base?.owner === owner;
    if (current === incoming && !isOwn) return current;
    const offset = offsetOf(current);
    const replacement = algebra.binary('subtract', incoming, offset);
    const start = base === undefined ? 0 : algebra.sum(base, 0);
    const key = `${keyOf(start)} ${keyOf(replacement)} ${wave}`;
    let unknown = this.merged.get(key);
    if (unknown === undefined) {
      const uniform = isUniform(start) && isUniform(replacement);
      const bits = ~lowBits(trailingZeros(boundsOf(start).bits | boundsOf(replacement).bits));
      const stillHolds = isOwn && base.isUniform === uniform && base.bounds.bits === bits;
      if (stillHolds && !this.kept.has(base)) this.kept.add((unknown = base));
      else {
        const origin = this.originOf(start, replacement, register);
        const bounds = { min: 0, max: bits >>> 0, bits };
        unknown = algebra.unknown({
          origin,
          isUniform: uniform,
          isFixed: false,
          bounds,
          owner,
        }).base;
      }
      this.merged.set(key, unknown);
    }
    return algebra.sum(unknown, offset);
  }

  private originOf(start: Value, replacement: Value, register: number): Origin {
    const inherited = baseOf(start)?.origin ?? baseOf(replacement)?.origin;
    return inherited ?? { instruction: this.owner.segment.first, register, isMerge: true };
  }
}

import type { Segment } from './slice.js';
import type { ValuePool } from './value.js';

/** The work that may go into keeping states apart: so many walks of the slice, and some more. */
const WALKS = 12;
const FREE_WORK = 8000;
/** A walk takes longer with more waves than this, so fewer are made. */
const USUAL_WAVES = 8;
/**
 * The same for the unknowns that are made, which take most of the time and the memory. Where
 * addresses can be computed, there are few. Many mean loaded data and lanes that go their own ways.
 */
const UNKNOWNS_PER_INSTRUCTION = 1.5;
const FREE_UNKNOWNS = 2000;
/** All the work, with that of settling the merged states, as a multiple of the above. */
const WITH_SETTLING = 2.5;

export type Allowance = Pick<Budget, 'isSpent' | 'spend' | 'keyFor'>;

/** For a slice that computes nothing, and so settles at once. */
export const NO_SPLITS: Allowance = {
  isSpent: false,
  spend: () => undefined,
  keyFor: () => 'rest',
};

/** Keeps the work on a kernel linear in its code. All attempts share the limit on unknowns. */
export class Budget {
  private readonly mostWork: number;
  private readonly mostUnknowns: number;
  /** The part of the work that may go into keeping states apart. */
  private readonly splittingShare: number;
  private work = 0;

  constructor(
    segments: readonly Segment[],
    instructions: number,
    waves: number,
    private readonly pool: ValuePool,
    /** How many states are kept apart at one place. */
    private mostStates: number,
  ) {
    this.mostWork = segments.reduce((sum, each) => sum + WALKS * costOf(each), FREE_WORK);
    this.mostUnknowns = FREE_UNKNOWNS + UNKNOWNS_PER_INSTRUCTION * instructions;
    this.splittingShare = Math.min(1, USUAL_WAVES / waves);
  }

  /** The attempt must be given up. */
  get isSpent(): boolean {
    return (
      this.work > WITH_SETTLING * this.mostWork ||
      this.pool.unknowns > WITH_SETTLING * this.mostUnknowns
    );
  }

  /** Starts another attempt. If the last took too long, this one keeps no states apart. */
  restart(): void {
    if (this.isSpent) this.mostStates = 0;
    this.work = 0;
  }

  spend(segment: Segment): void {
    this.work += costOf(segment);
  }

  /** The key for a state with this fingerprint, among those that a place has. */
  keyFor(print: number, states: ReadonlyMap<unknown, unknown>): number | 'rest' {
    const hasRoom =
      this.work < this.splittingShare * this.mostWork &&
      this.pool.unknowns < this.mostUnknowns &&
      states.size < this.mostStates;
    return hasRoom || states.has(print) ? print : 'rest';
  }
}

/** Copying and joining four registers takes about as long as one action. */
function costOf({ actions, demands }: Segment): number {
  return 1 + actions.length + (demands.size >> 2);
}

import type { Segment } from './slice.js';

/** The work that may go into keeping states apart: so many walks of the slice, and some more. */
const WALKS = 12;
const FREE_WORK = 8000;
/** A walk takes longer with more waves than this, so fewer are made. */
const USUAL_WAVES = 8;
/** All the work, with that of settling the merged states, as a multiple of the above. */
const WITH_SETTLING = 2.5;

/** Keeps the work of one attempt at a kernel linear in its code. */
export class Budget {
  private readonly forSplitting: number;
  private readonly forAll: number;
  private spent = 0;

  constructor(
    segments: readonly Segment[],
    waves: number,
    /** How many states are kept apart at one place. */
    private readonly mostStates: number,
  ) {
    const work = segments.reduce((sum, each) => sum + WALKS * costOf(each), FREE_WORK);
    this.forSplitting = work * Math.min(1, USUAL_WAVES / waves);
    this.forAll = work * WITH_SETTLING;
  }

  /** The attempt must be given up. */
  get isSpent(): boolean {
    return this.spent > this.forAll;
  }

  spend(segment: Segment): void {
    this.spent += costOf(segment);
  }

  /** The key for a state with this fingerprint, among those that a place has. */
  keyFor(print: number, states: ReadonlyMap<unknown, unknown>): number | 'rest' {
    const hasRoom = this.spent < this.forSplitting && states.size < this.mostStates;
    return hasRoom || states.has(print) ? print : 'rest';
  }
}

/** Copying and joining four registers takes about as long as one action. */
function costOf({ actions, demands }: Segment): number {
  return 1 + actions.length + (demands.size >> 2);
}

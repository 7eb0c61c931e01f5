/** Follows waves from one barrier to the next: a dataflow analysis that keeps some states apart. */
import type { Allowance } from './budget.js';
import { valueIn, waveMask, type Column } from './column.js';
import type { Evaluator } from './evaluate.js';
import type { Layout } from './layout.js';
import type { Action, Segment } from './slice.js';
import {
  decided,
  fingerprint,
  joinStates,
  LASTING,
  narrowed,
  NO_DECISIONS,
  type Divergence,
  type State,
} from './state.js';
import { boundsOf, isShared } from './value.js';
import { Worklist } from './worklist.js';

/** The wanted values of an action in one of the states that reach it. */
export interface Observation {
  readonly action: Action;
  readonly waves: readonly number[];
  /** The value of each wanted term, and the words of exec. */
  readonly values: readonly Column[];
  readonly exec: readonly Column[];
}

/** Some waves running a segment in one state. */
export interface Visit {
  readonly segment: Segment;
  readonly waves: readonly number[];
  input: State;
  output: State;
  observations: readonly Observation[];
  /** Empty at a barrier and at the end of the program. */
  successors: readonly Visit[];
}

export class PhaseSolver {
  private readonly visits = new Map<number, Map<number | 'rest' | Divergence, Visit>>();
  private readonly divergences = new Map<Visit, Divergence>();
  private readonly worklist = new Worklist<Visit>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly budget: Allowance,
    private readonly layout: Layout,
    /** Goes on past barriers, so that one phase is the whole kernel. */
    private readonly passesBarriers = false,
  ) {}

  /** Gives the visit that the waves start with. */
  enter(segment: Segment, waves: readonly number[], incoming: State): Visit {
    const { algebra } = this.evaluator;
    const place = segment.index * 2 ** 32 + (waveMask(waves) >>> 0);
    const states = this.visits.get(place) ?? new Map<number | 'rest' | Divergence, Visit>();
    this.visits.set(place, states);
    // Waves that meet again may be in any of the states that come here, each in another.
    const key =
      endedDivergence(incoming, segment, waves) ??
      this.budget.keyFor(fingerprint(algebra, incoming, segment, waves), states);
    let visit = states.get(key);
    if (visit === undefined) {
      const input = narrowed(incoming, segment);
      visit = { segment, waves, input, output: input, observations: [], successors: [] };
      states.set(key, visit);
    } else {
      const joined = joinStates(algebra, visit, visit.input, incoming, waves);
      if (joined === visit.input) return visit;
      visit.input = joined;
    }
    this.worklist.add(visit, this.layout.rankOf(segment));
    return visit;
  }

  solve(): void {
    for (let visit; !this.budget.isSpent && (visit = this.worklist.take()) !== undefined;)
      this.walk(visit);
  }

  private walk(visit: Visit): void {
    const { evaluator } = this;
    const { segment, waves, input } = visit;
    const registers = input.registers.copy();
    const observations: Observation[] = [];
    this.budget.spend(segment);
    for (const action of segment.actions) {
      if (action.wanted.length > 0 || action.isOpaque) {
        const values = action.wanted.map((term) =>
          evaluator.columnOf(term, registers, waves, action.instruction),
        );
        const exec = evaluator.execOf(registers);
        observations.push({ action, waves, values, exec });
      }
      evaluator.run(action, registers, waves);
    }
    visit.observations = observations;
    const divergence = endedDivergence(input, segment, waves) ? undefined : input.divergence;
    visit.output = { registers, decisions: input.decisions, divergence };
    if (segment.barrier === undefined) visit.successors = this.branch(visit);
    else if (this.passesBarriers) {
      const state = { registers, decisions: NO_DECISIONS, divergence: LASTING };
      visit.successors = [this.enter(segment.successors[0], waves, state)];
    }
  }

  /** The state after the visit's branch, if each wave may go its own way. */
  private diverged(visit: Visit): State {
    const { segment, waves, output } = visit;
    if (output.divergence !== undefined) return output;
    const until = this.layout.meetingPlaceOf(segment);
    const divergence = this.divergences.get(visit) ?? { waves: waveMask(waves), until };
    this.divergences.set(visit, divergence);
    return { ...output, divergence };
  }

  private branch(visit: Visit): Visit[] {
    const { segment, waves, output } = visit;
    const { successors, condition, block } = segment;
    if (condition === undefined) {
      const state = successors.length > 1 ? this.diverged(visit) : output;
      return successors.map((next) => this.enter(next, waves, state));
    }
    const conditions = this.evaluator.columnOf(condition, output.registers, waves, block.last);
    const outcomes = waves.map((wave) => {
      const value = valueIn(conditions, wave);
      const { min, max } = boundsOf(value);
      return min === max ? min === 1 : output.decisions.get(value);
    });
    const goTogether = waves.length === 1 || (conditions.length === 1 && isShared(conditions[0]));
    const isOpen = outcomes.includes(undefined);
    return [true, false].flatMap((outcome, way) => {
      const going = waves.filter((_, at) => outcomes[at] !== !outcome);
      if (going.length === 0) return [];
      const state = !isOpen
        ? output
        : goTogether
          ? { ...output, decisions: decided(output.decisions, conditions[0], outcome) }
          : this.diverged(visit);
      return this.enter(successors[way], going.length === waves.length ? waves : going, state);
    });
  }
}

function endedDivergence(
  { divergence }: State,
  { index }: Segment,
  waves: readonly number[],
): Divergence | undefined {
  return divergence?.until === index && divergence.waves === waveMask(waves)
    ? divergence
    : undefined;
}

/** The visits that these lead to, themselves included. */
export function visitsFrom(starts: readonly Visit[]): Visit[] {
  const found = new Set(starts);
  for (const visit of found) for (const next of visit.successors) found.add(next);
  return [...found];
}

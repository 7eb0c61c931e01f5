/** Follows waves from one barrier to the next: a dataflow analysis that keeps some states apart. */
import type { Evaluator } from './evaluate.js';
import type { Action, Segment } from './slice.js';
import { fingerprint, joinStates, narrowed, type State } from './state.js';
import { boundsOf, type Value } from './value.js';
import { Worklist } from './worklist.js';

/** The wanted values of an action in one of the states that reach it. */
export interface Observation {
  readonly action: Action;
  readonly waves: readonly number[];
  /** In the order of `waves`: the value of each wanted term, and the words of exec. */
  readonly values: readonly (readonly Value[])[];
  readonly exec: readonly (readonly Value[])[];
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

/** Limits how many states are kept apart at one place, so that the work stays linear in the code. */
export class Splitting {
  private static readonly MOST_STATES = 40;
  private actionsLeft: number;

  constructor(segments: readonly Segment[]) {
    this.actionsLeft = segments.reduce(
      (sum, { actions }) => sum + 16 * (actions.length + 1),
      20_000,
    );
  }

  spend({ actions }: Segment): void {
    this.actionsLeft -= actions.length + 1;
  }

  /** The key for a state with this fingerprint, among those that a place has. */
  keyFor(print: number, states: ReadonlyMap<number | 'rest', unknown>): number | 'rest' {
    const hasRoom = this.actionsLeft > 0 && states.size < Splitting.MOST_STATES;
    return hasRoom || states.has(print) ? print : 'rest';
  }
}

export class PhaseSolver {
  private readonly visits = new Map<string, Map<number | 'rest', Visit>>();
  private readonly worklist = new Worklist<Visit>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly splitting: Splitting,
    /** By segment, its place in reverse postorder. */
    private readonly ranks: ArrayLike<number>,
  ) {}

  /** Gives the visit that the waves start with. */
  enter(segment: Segment, waves: readonly number[], incoming: State): Visit {
    const { algebra } = this.evaluator;
    const place = `${segment.index} ${waves.join()}`;
    const states = this.visits.get(place) ?? new Map<number | 'rest', Visit>();
    this.visits.set(place, states);
    const key = this.splitting.keyFor(fingerprint(algebra, incoming, segment, waves), states);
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
    this.worklist.add(visit, this.ranks[segment.index]);
    return visit;
  }

  solve(): void {
    for (let visit; (visit = this.worklist.take()) !== undefined;) this.walk(visit);
  }

  private walk(visit: Visit): void {
    const { evaluator } = this;
    const { segment, waves, input } = visit;
    const registers = new Map(input.registers);
    const observations: Observation[] = [];
    this.splitting.spend(segment);
    for (const action of segment.actions) {
      if (action.wanted.length > 0 || action.isOpaque) {
        const values = waves.map((wave) =>
          action.wanted.map((term) => evaluator.valueOf(term, registers, wave, action.instruction)),
        );
        const exec = waves.map((wave) => evaluator.execOf(registers, wave));
        observations.push({ action, waves, values, exec });
      }
      evaluator.run(action, registers, waves);
    }
    visit.observations = observations;
    visit.output = { ...input, registers };
    visit.successors = segment.barrier === undefined ? this.branch(visit) : [];
  }

  private branch({ segment, waves, output }: Visit): Visit[] {
    const { successors, condition, block } = segment;
    if (condition === undefined) {
      const state = successors.length > 1 ? { ...output, isDiverged: true } : output;
      return successors.map((next) => this.enter(next, waves, state));
    }
    const conditions = waves.map((wave) =>
      this.evaluator.valueOf(condition, output.registers, wave, block.last),
    );
    const outcomes = conditions.map((value) => {
      const { min, max } = boundsOf(value);
      return min === max ? min === 1 : output.decisions.get(value);
    });
    const isShared = conditions.every((value) => value === conditions[0]);
    const isOpen = outcomes.includes(undefined);
    return [true, false].flatMap((outcome, way) => {
      const going = waves.filter((_, at) => outcomes[at] !== !outcome);
      if (going.length === 0) return [];
      const state = !isOpen
        ? output
        : isShared
          ? { ...output, decisions: new Map(output.decisions).set(conditions[0], outcome) }
          : { ...output, isDiverged: true };
      return this.enter(successors[way], going.length === waves.length ? waves : going, state);
    });
  }
}

/** The visits that these lead to, themselves included. */
export function visitsFrom(starts: readonly Visit[]): Visit[] {
  const found = new Set(starts);
  for (const visit of found) for (const next of visit.successors) found.add(next);
  return [...found];
}

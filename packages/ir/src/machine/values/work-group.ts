/**
 * The value analysis of a whole work-group. A phase is what the waves do between two barriers. Its
 * waves are followed together, so that an unknown which they share sends them all the same way,
 * even where some run another copy of the code. Phases in which the wanted values differ, as on
 * the trips of a loop that swaps buffers, are kept apart up to a limit, and then merged. Where waves may
 * get out of step, or that takes too long, each is followed alone. Failing that, no value is known.
 */
import { Budget, NO_SPLITS, type Allowance } from './budget.js';
import { blankColumn, compacted, valueIn, waveMask, type Registers } from './column.js';
import { Evaluator } from './evaluate.js';
import { Layout } from './layout.js';
import type { Machine } from './machine.js';
import { PhaseSolver, visitsFrom, type Visit } from './phase.js';
import { RegisterMap } from './register-map.js';
import { outlineOf, sliceOf, type Segment, type Wanted } from './slice.js';
import {
  contradict,
  fingerprint,
  joinStates,
  LASTING,
  narrowed,
  NO_DECISIONS,
  type State,
} from './state.js';
import { mixHash } from './words.js';
import { Worklist } from './worklist.js';

/** Waves that start a phase at one place. */
interface Party {
  readonly segment: Segment;
  readonly waves: readonly number[];
}

export interface Phase {
  /** Where its first party starts. */
  readonly segment: Segment;
  readonly parties: readonly Party[];
  state: State;
  /** The first visit of each party. */
  starts: readonly Visit[];
  visits: readonly Visit[];
  next: readonly Phase[];
  /** Some waves may end while others go on to a barrier. */
  mayLoseWaves: boolean;
}

export interface WorkGroupValues {
  readonly evaluator: Evaluator;
  readonly segments: readonly Segment[];
  readonly layout: Layout;
  /** The first is the one that the kernel starts with. */
  readonly phases: readonly Phase[];
  /**
   * False if waves may be at different barriers at one time. There is then one phase, whose visits go
   * on past barriers.
   */
  readonly isInStep: boolean;
}

/** Where some waves may stop: at a barrier, or at the end of the program. */
interface Stop {
  readonly segment: Segment;
  readonly waves: readonly number[];
  readonly state: State;
}

/** With more ways than this for a phase to end, they are not all tried together. */
const MOST_COMBINATIONS = 64;

/** Enough for a loop that is unrolled over several buffers. */
const MOST_STATES = 40;
/** Without the work-items' ids addresses are ranges at best, and few of those lie apart. */
const MOST_STATES_OF_RANGES = 2;
/** So they are not worth following through more blocks than this, with registers to carry in each. */
const MOST_BLOCKS_OF_RANGES = 200;

export function solveWorkGroup(machine: Machine, wanted: Wanted): WorkGroupValues {
  const { func, workGroup } = machine;
  const isHopeless = !workGroup.isShapeKnown && func.blocks.length > MOST_BLOCKS_OF_RANGES;
  const segments = (isHopeless ? outlineOf : sliceOf)(machine, wanted);
  const evaluator = new Evaluator(machine);
  const layout = new Layout(segments);
  const solved = { evaluator, segments, layout };
  if (!isHopeless) {
    const budget = new Budget(
      segments,
      func.instructionIdLimit,
      evaluator.launch.waves,
      evaluator.algebra,
      workGroup.isShapeKnown ? MOST_STATES : MOST_STATES_OF_RANGES,
    );
    const phases = new PhaseFinder(evaluator, budget, layout).from(segments[0]);
    if (phases !== undefined) return { ...solved, phases, isInStep: true };
    budget.restart();
    const phase = followAlone(evaluator, segments, layout, budget);
    if (!budget.isSpent) return { ...solved, phases: [phase], isInStep: false };
  }
  const outline = isHopeless ? segments : outlineOf(machine, wanted);
  return {
    ...solved,
    phases: [followAlone(evaluator, outline, layout, NO_SPLITS)],
    isInStep: false,
  };
}

/** Follows each wave through the whole kernel, whatever the others do, while the budget lasts. */
function followAlone(
  evaluator: Evaluator,
  segments: readonly Segment[],
  layout: Layout,
  budget: Allowance,
): Phase {
  const [segment] = segments;
  const waves = evaluator.allWaves;
  const registers = evaluator.initialRegisters(segment.demands.keys());
  const state = { registers, decisions: NO_DECISIONS, divergence: LASTING };
  const solver = new PhaseSolver(evaluator, budget, layout, true);
  const starts = [solver.enter(segment, waves, state)];
  solver.solve();
  const [parties, visits] = [[{ segment, waves }], visitsFrom(starts)];
  return { segment, parties, state, starts, visits, next: [], mayLoseWaves: true };
}

class PhaseFinder {
  private readonly phases = new Map<string, Map<number | 'rest', Phase>>();
  private readonly worklist = new Worklist<Phase>();
  private isInStep = true;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly budget: Budget,
    private readonly layout: Layout,
  ) {}

  /** Undefined if the waves may get out of step, or the budget does not last. */
  from(entry: Segment): Phase[] | undefined {
    const { evaluator } = this;
    const registers = evaluator.initialRegisters(entry.demands.keys());
    const first = this.enter([{ segment: entry, waves: evaluator.allWaves }], registers);
    for (let phase; this.isInStep && (phase = this.worklist.take()) !== undefined;) this.run(phase);
    if (!this.isInStep) return undefined;
    const reached = new Set([first]);
    for (const phase of reached) for (const next of phase.next) reached.add(next);
    return [...reached];
  }

  private enter(parties: readonly Party[], registers: Registers): Phase {
    const { algebra } = this.evaluator;
    const state: State = { registers, decisions: NO_DECISIONS, divergence: undefined };
    const place = parties
      .map(({ segment, waves }) => `${segment.index}:${waveMask(waves)}`)
      .join(' ');
    const states = this.phases.get(place) ?? new Map<number | 'rest', Phase>();
    this.phases.set(place, states);
    const print = parties.reduce(
      (hash, { segment, waves }) => mixHash(hash, fingerprint(algebra, state, segment, waves)),
      0,
    );
    const key = this.budget.keyFor(print, states);
    let phase = states.get(key);
    if (phase === undefined) {
      const [{ segment }] = parties;
      phase = { segment, parties, state, starts: [], visits: [], next: [], mayLoseWaves: false };
      states.set(key, phase);
    } else {
      const waves = parties.flatMap((party) => party.waves);
      const joined = joinStates(algebra, phase, phase.state, state, waves);
      if (joined === phase.state) return phase;
      phase.state = joined;
    }
    this.worklist.add(phase, this.layout.rankOf(phase.segment));
    return phase;
  }

  private run(phase: Phase): void {
    const solver = new PhaseSolver(this.evaluator, this.budget, this.layout);
    phase.starts = phase.parties.map(({ segment, waves }) =>
      solver.enter(segment, waves, phase.state),
    );
    solver.solve();
    phase.visits = visitsFrom(phase.starts);
    this.isInStep = !this.budget.isSpent && !phase.visits.some(isOpaque);
    if (!this.isInStep) return;
    const last = phase.visits.filter(({ successors }) => successors.length === 0);
    const choices = groupsOf(last).map(({ waves, visits }) => this.stopsOf(waves, visits));
    const endings = this.combinations(choices);
    const mayEnd = (stops: readonly Stop[]): boolean => stops.some((stop) => !stop.segment.barrier);
    const mayWait = (stops: readonly Stop[]): boolean => stops.some((stop) => stop.segment.barrier);
    const loose = choices.filter((stops) => stops.some(({ state }) => state.divergence));
    phase.mayLoseWaves = [...endings, ...loose].some((stops) => mayEnd(stops) && mayWait(stops));
    phase.next = [...new Set(endings.filter(mayWait).map((stops) => this.release(stops)))];
  }

  /** The ways in which waves that can reach the same visits may stop, all of them together. */
  private stopsOf(waves: readonly number[], visits: readonly Visit[]): Stop[] {
    const stops = visits.map(({ segment, output }) => ({ segment, waves, state: output }));
    if (waves.length === 1 || !stops.some(({ state }) => state.divergence)) return stops;
    // Each wave may come its own way, so no state at a barrier may be kept apart from another.
    const merged = new Map<Segment, Stop>();
    for (const stop of stops) {
      const { segment } = stop;
      const incoming = { ...stop.state, divergence: LASTING };
      const earlier = merged.get(segment)?.state;
      const state = earlier
        ? joinStates(this.evaluator.algebra, { segment }, earlier, incoming, waves)
        : incoming;
      merged.set(segment, { segment, waves, state });
    }
    // A wave that ends touches nothing more, so it is enough to follow it where it goes on.
    const waiting = [...merged.values()].filter(({ segment }) => segment.barrier !== undefined);
    const excludesOthers = (stop: Stop): boolean =>
      waiting.every(
        (other) => other === stop || contradict(stop.state.decisions, other.state.decisions),
      );
    this.isInStep &&= waiting.length <= MOST_COMBINATIONS && waiting.every(excludesOthers);
    return [...merged.values()];
  }

  /** One stop for each group of waves, in every way that their decisions allow. */
  private combinations(choices: readonly (readonly Stop[])[]): Stop[][] {
    let endings: Stop[][] = [[]];
    for (const stops of choices) {
      endings = endings.flatMap((chosen) =>
        stops
          .filter(
            (stop) =>
              !chosen.some(({ state }) => contradict(state.decisions, stop.state.decisions)),
          )
          .map((stop) => [...chosen, stop]),
      );
      this.isInStep &&= endings.length <= Math.max(MOST_COMBINATIONS, stops.length);
      if (!this.isInStep) return [];
    }
    return endings;
  }

  /** The phase that follows once the waves that have not ended pass their barriers. */
  private release(stops: readonly Stop[]): Phase {
    const parties = new Map<Segment, number[]>();
    const waiting = stops.filter(({ segment }) => segment.barrier !== undefined);
    for (const { segment, waves } of waiting) {
      const [next] = segment.successors;
      parties.set(
        next,
        [...(parties.get(next) ?? []), ...waves].sort((a, b) => a - b),
      );
    }
    const sorted = [...parties].sort(([, a], [, b]) => a[0] - b[0]);
    return this.enter(
      sorted.map(([segment, waves]) => ({ segment, waves })),
      this.registersAfter(waiting),
    );
  }

  private registersAfter(stops: readonly Stop[]): Registers {
    const parts = stops.map(
      ({ segment, state }) => narrowed(state, segment.successors[0]).registers,
    );
    if (parts.length === 1) return parts[0];
    const registers: Registers = new RegisterMap(parts[0].slots);
    for (const register of new Set(parts.flatMap((part) => part.keys()))) {
      const column = blankColumn(this.evaluator.allWaves);
      const holders: number[] = [];
      stops.forEach(({ waves }, at) => {
        const own = parts[at].get(register);
        if (own === undefined) return;
        for (const wave of waves) column[wave] = valueIn(own, wave);
        holders.push(...waves);
      });
      registers.set(register, compacted(column, holders));
    }
    return registers;
  }
}

function isOpaque({ observations }: Visit): boolean {
  return observations.some(({ action }) => action.isOpaque);
}

/** Groups the waves by the visits that they are in. */
function groupsOf(visits: readonly Visit[]): { waves: number[]; visits: Visit[] }[] {
  const placesByWave = new Map<number, number[]>();
  visits.forEach(({ waves }, place) => {
    for (const wave of waves) {
      const places = placesByWave.get(wave) ?? [];
      places.push(place);
      placesByWave.set(wave, places);
    }
  });
  const groups = new Map<string, { waves: number[]; visits: Visit[] }>();
  for (const [wave, places] of placesByWave) {
    const group = groups.get(places.join()) ?? {
      waves: [],
      visits: places.map((at) => visits[at]),
    };
    group.waves.push(wave);
    groups.set(places.join(), group);
  }
  return [...groups.values()];
}

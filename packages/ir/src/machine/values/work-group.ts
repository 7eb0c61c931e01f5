/**
 * The value analysis of a whole work-group. A phase is what the waves do between two barriers. Its
 * waves are followed together, so that an unknown which they share sends them all the same way,
 * even where some run another copy of the code. Phases in which the wanted values differ, as on
 * the trips of a loop that swaps buffers, are kept apart up to a limit, and then merged.
 */
import { findCycles } from '../../graph/cycles.js';
import { createGraph } from '../../graph/graph.js';
import { Evaluator, type Registers } from './evaluate.js';
import type { Machine } from './machine.js';
import { PhaseSolver, Splitting, visitsFrom, type Visit } from './phase.js';
import { sliceOf, type Segment, type Wanted } from './slice.js';
import {
  contradict,
  fingerprint,
  joinStates,
  narrowed,
  NO_DECISIONS,
  type State,
} from './state.js';
import type { Value } from './value.js';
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
  /** The first is the one that the kernel starts with. */
  readonly phases: readonly Phase[];
  /** False if waves may be in different phases at one time. What each wave computes still holds. */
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

export function solveWorkGroup(machine: Machine, wanted: Wanted): WorkGroupValues {
  return new WorkGroupSolver(machine, sliceOf(machine, wanted)).solve();
}

class WorkGroupSolver {
  private readonly evaluator: Evaluator;
  private readonly splitting: Splitting;
  private readonly ranks: ArrayLike<number>;
  private readonly phases = new Map<string, Map<number | 'rest', Phase>>();
  private readonly worklist = new Worklist<Phase>();
  private isInStep = true;

  constructor(
    machine: Machine,
    private readonly segments: readonly Segment[],
  ) {
    this.evaluator = new Evaluator(machine);
    this.splitting = new Splitting(segments);
    const edges = segments.map(({ successors }) => successors.map(({ index }) => index));
    this.ranks = findCycles(createGraph(edges)).position;
  }

  solve(): WorkGroupValues {
    const { evaluator } = this;
    const [segment] = this.segments;
    const waves = Array.from({ length: evaluator.launch.waves }, (_, wave) => wave);
    const registers = evaluator.initialRegisters(segment.demands.keys());
    const first = this.enter([{ segment, waves }], registers);
    for (let phase; (phase = this.worklist.take()) !== undefined;) this.run(phase);
    const reached = new Set([first]);
    for (const phase of reached) for (const next of phase.next) reached.add(next);
    const phases = [...reached];
    const isOpaque = ({ observations }: Visit): boolean =>
      observations.some(({ action }) => action.isOpaque);
    const isInStep = this.isInStep && !phases.some(({ visits }) => visits.some(isOpaque));
    return { evaluator, phases, isInStep };
  }

  private enter(parties: readonly Party[], registers: Registers): Phase {
    const { algebra } = this.evaluator;
    const state: State = { registers, decisions: NO_DECISIONS, isDiverged: false };
    const place = parties.map(({ segment, waves }) => `${segment.index}:${waves.join()}`).join(' ');
    const states = this.phases.get(place) ?? new Map<number | 'rest', Phase>();
    this.phases.set(place, states);
    const print = parties.reduce(
      (hash, { segment, waves }) => mixHash(hash, fingerprint(algebra, state, segment, waves)),
      0,
    );
    const key = this.splitting.keyFor(print, states);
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
    this.worklist.add(phase, this.ranks[phase.segment.index]);
    return phase;
  }

  private run(phase: Phase): void {
    const solver = new PhaseSolver(this.evaluator, this.splitting, this.ranks);
    phase.starts = phase.parties.map(({ segment, waves }) =>
      solver.enter(segment, waves, phase.state),
    );
    solver.solve();
    phase.visits = visitsFrom(phase.starts);
    const last = phase.visits.filter(({ successors }) => successors.length === 0);
    const choices = groupsOf(last).map(({ waves, visits }) => this.stopsOf(waves, visits));
    const endings = this.combinations(choices);
    const mayEnd = (stops: readonly Stop[]): boolean => stops.some((stop) => !stop.segment.barrier);
    const mayWait = (stops: readonly Stop[]): boolean => stops.some((stop) => stop.segment.barrier);
    const loose = choices.filter((stops) => stops.some(({ state }) => state.isDiverged));
    phase.mayLoseWaves = [...endings, ...loose].some((stops) => mayEnd(stops) && mayWait(stops));
    phase.next = [...new Set(endings.filter(mayWait).map((stops) => this.release(stops)))];
  }

  /** The ways in which waves that can reach the same visits may stop, all of them together. */
  private stopsOf(waves: readonly number[], visits: readonly Visit[]): Stop[] {
    const stops = visits.map(({ segment, output }) => ({ segment, waves, state: output }));
    if (waves.length === 1 || !stops.some(({ state }) => state.isDiverged)) return stops;
    // Each wave may come its own way, so no state at a barrier may be kept apart from another.
    const merged = new Map<Segment, Stop>();
    for (const stop of stops) {
      const { segment } = stop;
      const incoming = { ...stop.state, isDiverged: true };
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
      if (!this.isInStep) break;
    }
    this.isInStep &&= this.phases.size <= 8 * this.segments.length;
    return this.isInStep ? endings : choices.flat().map((stop) => [stop]);
  }

  /** The phase that follows once the waves that have not ended pass their barriers. */
  private release(stops: readonly Stop[]): Phase {
    const parties = new Map<Segment, number[]>();
    const registers = new Map<number, Value[]>();
    for (const { segment, waves, state } of stops) {
      if (segment.barrier === undefined) continue;
      const [next] = segment.successors;
      parties.set(
        next,
        [...(parties.get(next) ?? []), ...waves].sort((a, b) => a - b),
      );
      for (const [register, values] of narrowed(state, next).registers) {
        const column = registers.get(register) ?? values.map((): Value => 0);
        for (const wave of waves) column[wave] = values[wave];
        registers.set(register, column);
      }
    }
    const sorted = [...parties].sort(([, a], [, b]) => a[0] - b[0]);
    return this.enter(
      sorted.map(([segment, waves]) => ({ segment, waves })),
      registers,
    );
  }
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

/**
 * A model of the cycles that one wave spends in waits. Each instruction takes a cycle, a wait only
 * what it stalls, and an operation its kind's latency. Every block runs, once for each trip of the
 * loops around it, and goes on from its latest predecessor, as if every guard were entered.
 */
import {
  NO_WAIT,
  type CycleForest,
  type EventKind,
  type Instruction,
  type WaitCounts,
} from '@gpuc/ir';
import type { Step, StepTable } from '../analysis/step-table.js';
import type { Plan } from '../analysis/walker.js';

const TRIPS = 4;
/** Deeper loops weigh no more, so that sums stay exact. */
const DEEPEST = 10;

/** How often the model runs a block in so many loops. */
export function weightOfDepth(depth: number): number {
  return TRIPS ** Math.min(depth, DEEPEST);
}

export interface Cost {
  stalls: number;
  /** How many waits run. */
  waits: number;
}

/** Follows a run of the model, and may give instructions more than one cycle. */
export interface Probe {
  /** `from` is the block that it goes on from, or -1. Each of its cycles counts `weight` times. */
  enter(block: number, from: number, now: number, weight: number): void;
  /** When the instruction after this one may issue. */
  issue(instruction: Instruction, now: number): number;
  /** A wait at `step` stalls until the operation of `awaited` ends. */
  stall(step: Step, cycles: number, awaited: Step): void;
  leave?(block: number, now: number): void;
}

/** An operation in flight. */
interface Flight {
  readonly step: Step;
  readonly counter: number;
  readonly end: number;
}

type Flights = readonly Flight[];

const NO_FLIGHTS: Flights = [];

interface Moment {
  readonly clock: number;
  readonly flights: Flights;
}

export class StallModel {
  readonly cycles: CycleForest;
  /** The predecessor that each block goes on from on a first trip, or -1. */
  readonly before: Int32Array;
  /** The same on later trips. */
  private readonly beforeAgain: Int32Array;

  constructor(
    private readonly table: StepTable,
    private readonly probe?: Probe,
  ) {
    const { graph } = table.func;
    this.cycles = table.cycles;
    const { position } = this.cycles;
    this.before = new Int32Array(graph.size).fill(-1);
    this.beforeAgain = new Int32Array(graph.size).fill(-1);
    for (const block of this.cycles.order) {
      for (const next of graph.successors[block]) {
        if (position[block] < position[next]) this.before[next] = block;
        this.beforeAgain[next] = block;
      }
    }
  }

  /** With the written waits, and those of the plan; without a plan, soft waits count as written. */
  cost(plan?: Plan): Cost {
    const { cycles } = this;
    const total: Cost = { stalls: 0, waits: 0 };
    const ends = new Array<Moment | undefined>(cycles.order.length).fill(undefined);
    // Each sweep is one trip of every loop. Code outside loops counts in the last.
    for (let trip = cycles.cycles.length > 0 ? 1 : TRIPS; trip <= TRIPS; trip++) {
      for (const block of cycles.order) {
        const depth = Math.min(cycles.innermost(block)?.depth ?? 0, DEEPEST);
        if (depth === 0 && trip > 1 && trip < TRIPS) continue;
        const weight = depth > 0 ? TRIPS ** (depth - 1) : Number(trip === TRIPS);
        const from = (trip > 1 ? this.beforeAgain : this.before)[block];
        const start = from < 0 ? undefined : ends[from];
        this.probe?.enter(block, start ? from : -1, start?.clock ?? 0, weight);
        ends[block] = this.runBlock(block, start, plan, weight, total);
      }
    }
    return total;
  }

  private runBlock(
    block: number,
    start: Moment | undefined,
    plan: Plan | undefined,
    weight: number,
    total: Cost,
  ): Moment {
    const { table, probe } = this;
    const { madeSteps, unmadeEffects, code, starts } = table;
    let clock = start?.clock ?? 0;
    let flights = start?.flights ?? NO_FLIGHTS;
    for (let index = starts[block], end = starts[block + 1]; index < end; index++) {
      const step = unmadeEffects[index].isPlain ? madeSteps[index] : table.stepAt(index);
      if (step === undefined) {
        const plain = code[index];
        if (plain !== undefined) clock = probe?.issue(plain, clock) ?? clock + 1;
        continue;
      }
      const { wait, finishes, events, role } = step.effects;
      const added = plan === undefined ? (step.soft ?? step.kept) : plan.get(step);
      const arrival = clock;
      if (wait !== undefined) clock = stall(flights, wait, clock, weight, total);
      if (added !== undefined) clock = stall(flights, added, clock, weight, total);
      if (probe !== undefined && clock > arrival)
        probe.stall(step, clock - arrival, flights.find(({ end }) => end === clock)?.step ?? step);
      if (wait !== undefined || added !== undefined) flights = inFlightAt(flights, clock);
      if (finishes.length > 0) flights = without(flights, finishes);
      if (events.length > 0) flights = withEvents(flights, step, clock);
      if (role !== 'wait' && step.instruction !== undefined)
        clock = probe?.issue(step.instruction, clock) ?? clock + 1;
    }
    probe?.leave?.(block, clock);
    return { clock, flights: inFlightAt(flights, clock) };
  }
}

/** Adds a wait to the total, and returns when it ends. */
function stall(
  flights: Flights,
  counts: WaitCounts,
  now: number,
  weight: number,
  total: Cost,
): number {
  const end = timeWhenMet(flights, counts, now);
  total.stalls += weight * (end - now);
  total.waits += weight;
  return end;
}

function inFlightAt(flights: Flights, time: number): Flights {
  for (let i = 0; i < flights.length; i++) {
    if (flights[i].end <= time) return flights.filter(({ end }) => end > time);
  }
  return flights;
}

function without(flights: Flights, kinds: readonly EventKind[]): Flights {
  return flights.filter(({ counter }) => !kinds.some((kind) => kind.counter === counter));
}

/** Dropping those that have ended keeps the list short, however long the block. */
function withEvents(flights: Flights, step: Step, now: number): Flights {
  const later = flights.filter(({ end }) => end > now);
  for (const { kind } of step.effects.events) {
    if (kind.latency > 0) later.push({ step, counter: kind.counter, end: now + kind.latency });
  }
  return later;
}

function timeWhenMet(flights: Flights, counts: WaitCounts, now: number): number {
  let time = now;
  for (let counter = 0; counter < counts.length; counter++) {
    const count = counts[counter];
    if (count === NO_WAIT || flights.length <= count) continue;
    if (count === 0) {
      for (let i = 0; i < flights.length; i++)
        if (flights[i].counter === counter && flights[i].end > time) time = flights[i].end;
      continue;
    }
    const ends = flights.filter((flight) => flight.counter === counter).map(({ end }) => end);
    if (ends.length > count) time = Math.max(time, ends.sort((a, b) => b - a)[count]);
  }
  return time;
}

export function isCheaper(a: Cost, b: Cost): boolean {
  return a.stalls < b.stalls || (a.stalls === b.stalls && a.waits < b.waits);
}

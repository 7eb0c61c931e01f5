/**
 * A model of the cycles that one wave spends in waits. Each instruction takes a cycle, a wait only
 * what it stalls, and an operation its kind's latency. Every block runs, once for each trip of the
 * loops around it, and goes on from its latest predecessor, as if every guard were entered.
 */
import { findCycles, NO_WAIT, type CycleForest, type WaitCounts } from '@gpuc/ir';
import type { Program } from './program.js';
import type { Plan } from './walker.js';

const TRIPS = 4;
/** Deeper loops weigh no more, so that sums stay exact. */
const DEEPEST = 10;

export interface Cost {
  stalls: number;
  /** How many waits run. */
  waits: number;
}

/** An operation in flight. */
interface Flight {
  readonly counter: number;
  readonly end: number;
}

interface Moment {
  readonly clock: number;
  readonly flights: readonly Flight[];
}

export class StallModel {
  readonly cycles: CycleForest;
  /** The predecessor that each block goes on from on a first trip, or -1. */
  readonly before: Int32Array;
  /** The same on later trips. */
  private readonly beforeAgain: Int32Array;

  constructor(private readonly program: Program) {
    const { graph } = program.func;
    this.cycles = findCycles(graph, graph.successors.keys());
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
        ends[block] = this.runBlock(block, from < 0 ? undefined : ends[from], plan, weight, total);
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
    const { steps, starts } = this.program;
    let clock = start?.clock ?? 0;
    let flights = start?.flights.slice() ?? [];
    const wait = (counts: WaitCounts): void => {
      const end = timeWhenMet(flights, counts, clock);
      total.stalls += weight * (end - clock);
      total.waits += weight;
      clock = end;
      flights = flights.filter((flight) => flight.end > end);
    };
    for (let index = starts[block]; index < starts[block + 1]; index++) {
      const step = steps[index];
      const { effects } = step;
      if (effects.wait !== undefined) wait(effects.wait);
      const added = plan === undefined ? (step.soft ?? step.kept) : plan.get(step);
      if (added !== undefined) wait(added);
      if (effects.finishes.length > 0) {
        flights = flights.filter(
          (flight) => !effects.finishes.some((kind) => kind.counter === flight.counter),
        );
      }
      for (let i = 0; i < effects.events.length; i++) {
        const { counter, latency } = effects.events[i].kind;
        if (latency > 0) flights.push({ counter, end: clock + latency });
      }
      if (effects.role !== 'wait' && step.instruction !== undefined) clock++;
    }
    return { clock, flights: flights.filter((flight) => flight.end > clock) };
  }
}

function timeWhenMet(flights: readonly Flight[], counts: WaitCounts, now: number): number {
  let time = now;
  for (let counter = 0; counter < counts.length; counter++) {
    const count = counts[counter];
    if (count === NO_WAIT || flights.length <= count) continue;
    const ends: number[] = [];
    for (const flight of flights) if (flight.counter === counter) ends.push(flight.end);
    if (ends.length > count) time = Math.max(time, ends.sort((a, b) => b - a)[count]);
  }
  return time;
}

export function isCheaper(a: Cost, b: Cost): boolean {
  return a.stalls < b.stalls || (a.stalls === b.stalls && a.waits < b.waits);
}

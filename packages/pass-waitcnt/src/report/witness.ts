import { NO_WAIT, type EventKind } from '@gpuc/ir';
import { CALLER } from '../analysis/state.js';
import type { Step } from '../analysis/step-table.js';
import type { Problem } from '../analysis/solve.js';

/** One path on which an operation is still unfinished at a step. */
export interface Witness {
  /** The blocks that it enters after leaving the operation's own, in order. */
  readonly blocks: readonly number[];
  /** The last wait on the operation's counter along it, and the operation's age there. */
  readonly lastWait: { readonly step: Step; readonly age: number } | undefined;
}

interface Visit {
  readonly node: number;
  readonly from: number;
  readonly age: number;
  readonly lastWait: Witness['lastWait'];
  readonly previous: Visit | undefined;
}

/** The steps that all of a function's searches may follow: a multiple of its size, and a floor. */
const STEPS_PER_STEP = 32;
const FREE_STEPS = 200_000;
/** What each search is given once those are spent, so that a short path is always found. */
const STEPS_PER_SEARCH = 500;

/** Finds paths for findings, in time that is linear in the function and their number. */
export class Witnesses {
  private readonly nodesOf: number[][];
  private budget: number;

  constructor(private readonly problem: Problem) {
    this.budget = FREE_STEPS + STEPS_PER_STEP * problem.table.code.length;
    this.nodesOf = problem.table.func.blocks.map(() => []);
    problem.flow.blockOf.forEach((block, node) => this.nodesOf[block].push(node));
  }

  /** Follows one operation, breadth first, until it reaches `goal` with at most this age, or the budget ends. */
  find(producer: number, kind: EventKind, goal: Step, age: number): Witness | undefined {
    const { table, flow } = this.problem;
    const start = (node: number, from: number): Visit => ({
      node,
      from,
      age: 0,
      lastWait: undefined,
      previous: undefined,
    });
    const queue =
      producer === CALLER
        ? flow.entries.map((node) => start(node, table.starts[flow.blockOf[node]]))
        : this.nodesOf[table.stepAt(producer).block].map((node) => start(node, producer + 1));
    const youngest = new Map<number, number>();
    this.budget = Math.max(this.budget, STEPS_PER_SEARCH);
    for (const visit of queue) {
      const end = this.follow(visit, kind, goal, age);
      if (this.budget < 0) break;
      if (end === undefined) continue;
      if (end.arrived) return { blocks: this.blocksTo(visit), lastWait: end.lastWait };
      for (const node of flow.graph.successors[visit.node]) {
        if ((youngest.get(node) ?? Infinity) <= end.age) continue;
        youngest.set(node, end.age);
        const from = table.starts[flow.blockOf[node]];
        queue.push({ node, from, age: end.age, lastWait: end.lastWait, previous: visit });
      }
    }
    return undefined;
  }

  /** Undefined if the operation finishes in this block, or grows too old to be the one sought. */
  private follow(
    visit: Visit,
    kind: EventKind,
    goal: Step,
    oldest: number,
  ): { arrived: boolean; age: number; lastWait: Witness['lastWait'] } | undefined {
    const { table, flow } = this.problem;
    const capacity = kind.counter < 0 ? 0 : table.facts.counters[kind.counter].capacity;
    let { age, lastWait } = visit;
    for (let index = visit.from; index < table.starts[flow.blockOf[visit.node] + 1]; index++) {
      if (--this.budget < 0) return undefined;
      const { wait, finishes, events } = table.effectsAt(index);
      const count = wait?.[kind.counter] ?? NO_WAIT;
      if (count <= age) return undefined;
      if (count !== NO_WAIT) lastWait = { step: table.stepAt(index), age };
      if (index === goal.index) return { arrived: true, age, lastWait };
      if (finishes.includes(kind)) return undefined;
      for (const event of events) {
        if (kind.queue >= 0 && event.kind.queue === kind.queue && age < capacity) age++;
      }
      if (age > oldest) return undefined;
    }
    return { arrived: false, age, lastWait };
  }

  private blocksTo(last: Visit): number[] {
    const blocks: number[] = [];
    for (let visit = last; visit.previous; visit = visit.previous) {
      blocks.push(this.problem.flow.blockOf[visit.node]);
    }
    return blocks.reverse();
  }
}

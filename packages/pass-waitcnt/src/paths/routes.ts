import { NO_WAIT, type HazardRoute } from '@gpuc/ir';
import { CALLER, entryIn } from '../analysis/state.js';
import type { Solution } from '../analysis/solve.js';
import type { StepTable } from '../analysis/step-table.js';

/** For the hazards on each key: the operations that start them, and the branches that lead to them. */
export class Routes {
  private readonly known = new Map<number, readonly HazardRoute[]>();
  /** By key: the step of each hazard, and its producer. */
  private readonly hazards = new Map<number, [step: number, producer: number][]>();

  /** The solution must be that of the plain flow. */
  constructor(
    private readonly table: StepTable,
    private readonly solution: Solution,
  ) {
    for (const { step, hazards } of solution.demands) {
      for (const { key, producer } of hazards) {
        const pairs = this.hazards.get(key) ?? [];
        this.hazards.set(key, pairs);
        pairs.push([step.index, producer]);
      }
    }
  }

  of(key: number): readonly HazardRoute[] {
    const routes = this.known.get(key) ?? this.search(key);
    this.known.set(key, routes);
    return routes;
  }

  /** Goes back from the hazards, along each edge on which the operation is unfinished. */
  private search(key: number): HazardRoute[] {
    const { table, solution } = this;
    const { graph, blocks } = table.func;
    const routes: HazardRoute[] = [];
    const entered = new Set<number>();
    const traceBack = (block: number, end: number, producer: number): void => {
      const isOwn = producer !== CALLER && producer >= table.starts[block] && producer < end;
      const at = isOwn ? table.code[producer] : undefined;
      if (at === undefined) entered.add(block);
      else routes.push({ at, margin: 0 });
    };
    for (const [step, producer] of this.hazards.get(key) ?? [])
      traceBack(table.stepAt(step).block, step, producer);
    const left = new Map<number, number>();
    for (const block of entered) {
      for (const from of graph.predecessors[block]) {
        const state = solution.visits?.[from]?.output;
        const entry = state && entryIn(state, key);
        if (entry === undefined || left.has(from)) continue;
        left.set(from, entry.age);
        traceBack(from, table.starts[from + 1], entry.producer);
      }
    }
    for (const [from, age] of left) {
      const at = blocks[from].last;
      if (at === undefined) continue;
      const successors = graph.successors[from];
      const isBranch = table.instructions.describe(at).flow === 'branch';
      // A branch over nothing has one successor, which it reaches both ways.
      const ways =
        isBranch && successors.length === 1 ? [successors[0], successors[0]] : successors;
      if (ways.length < 2) continue;
      ways.forEach((to, successor) => {
        // Paths may join at the successor's end, so what it adds to the age is recorded here.
        const margin = age + (left.get(to) ?? NO_WAIT);
        if (entered.has(to)) routes.push({ at, successor, margin });
      });
    }
    return routes;
  }
}

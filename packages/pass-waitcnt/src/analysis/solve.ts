import { solveDataflow, type WaitCounts } from '@gpuc/ir';
import { sameCounts, stricter } from './counts.js';
import type { Flow } from './flow.js';
import type { Pending } from './pending.js';
import { CALLER, joinStates, sameStates, type State } from './state.js';
import type { StepTable, Step } from './step-table.js';
import type { Policy } from './rules.js';
import { Walker, type Demand, type Plan } from './walker.js';

/** A function, the paths through it, and what is to be mended. */
export interface Problem {
  readonly table: StepTable;
  readonly flow: Flow;
  readonly policy: Policy;
  /** Goes on tracking an operation after a hazard on it has been left unmended. */
  readonly forgetsNothing?: boolean;
  /** Hears of each operation that a written wait ends, perhaps more than once. */
  readonly onEnded?: (wait: Step, producer: number) => void;
  /** Sees the state after each step that may change it, on each visit. */
  readonly afterStep?: (step: Step, pending: Pending) => void;
}

export interface Solution {
  /** In the order of the steps, one for each step that lacks something. */
  readonly demands: readonly Demand[];
  /** Waits that leave no hazard that is to be mended. */
  readonly plan: Plan;
  /** False if a wait may have been made stricter by a state that the final waits rule out. */
  readonly isLoosest: boolean;
  /** By node, its last visit, unless waits were assumed. */
  readonly visits?: readonly (Visit | undefined)[];
}

/** One walk through a block. */
interface Visit {
  readonly input: State;
  readonly output: State;
  readonly demands: readonly Demand[];
}

/** An earlier solution of a problem, and the blocks whose steps have changed since. */
export interface Earlier {
  readonly solution: Solution;
  readonly changed: ReadonlySet<number>;
}

/**
 * Finds the fixed point, on the assumption that each step gets the wait that it lacks. A node's last
 * visit starts from its final state, so only what that visit found is kept.
 */
export function solve(problem: Problem, assumed?: Plan, earlier?: Earlier): Solution {
  const { table, flow, policy, forgetsNothing = false, onEnded, afterStep } = problem;
  const walker = new Walker(table, policy, forgetsNothing, assumed, onEnded, afterStep);
  const isSplit = flow.graph !== table.func.graph;
  const known = earlier?.solution.visits;
  const visits = new Array<Visit | undefined>(flow.graph.size).fill(undefined);
  let changedMind = false;
  solveDataflow<State>(flow.graph, {
    direction: 'forward',
    seeds: seedsOf(table, flow, walker.pending),
    cycles: isSplit ? undefined : table.cycles,
    join: joinStates,
    transfer(node, input) {
      const block = flow.blockOf[node];
      let visit = known?.[node];
      if (visit === undefined || earlier?.changed.has(block) || !sameStates(visit.input, input)) {
        const demands: Demand[] = [];
        visit = { input, output: walker.walk(block, input, demands), demands };
      }
      const last = visits[node];
      changedMind ||= last !== undefined && !sameWaits(last.demands, visit.demands);
      visits[node] = visit;
      return visit.output;
    },
  });
  const all: Demand[] = [];
  for (const visit of visits)
    if (visit?.demands.length) for (const one of visit.demands) all.push(one);
  const demands = isSplit ? mergeByStep(all) : all;
  const plan = new Map<Step, WaitCounts>();
  for (const { step, counts } of demands) if (counts !== undefined) plan.set(step, counts);
  const isLoosest = plan.size === 0 || !(changedMind || isSplit);
  return { demands, plan, isLoosest, visits: assumed ? undefined : visits };
}

/** Bounds only the search for looser waits; every round's result is right on every path. */
const LOOSENING_ROUNDS = 6;

/**
 * A wait that a later trip round a loop made stricter may end operations that earlier trips had
 * already passed on. So solve again with the waits in place, until each asks just what its step needs.
 */
export function loosen(problem: Problem, first: Solution): Solution {
  let best = first;
  let trial = first.plan;
  for (let round = 0; !best.isLoosest && round < LOOSENING_ROUNDS; round++) {
    const { demands, plan: needed } = solve(problem, trial);
    const plan = new Map(trial);
    for (const [step, counts] of needed) plan.set(step, stricter(trial.get(step), counts));
    const isRight = [...needed.keys()].every((step) => sameCounts(trial.get(step), plan.get(step)));
    const slack = [...plan.keys()].filter((step) => !sameCounts(plan.get(step), needed.get(step)));
    if (isRight) best = { demands, plan: trial, isLoosest: slack.length === 0 };
    // Two waits may each be needless only thanks to the other, so later rounds take one at a time.
    for (const step of !isRight ? [] : round === 0 ? slack : slack.slice(0, 1)) {
      const counts = needed.get(step);
      if (counts === undefined) plan.delete(step);
      else plan.set(step, counts);
    }
    trial = plan;
  }
  return best;
}

function seedsOf({ facts }: StepTable, flow: Flow, pending: Pending): Map<number, State> {
  const clean = pending.save();
  const seeds = new Map(flow.orphans.map((node) => [node, clean]));
  facts.entries.forEach(({ events }, index) => {
    pending.load(clean);
    for (const event of events) pending.issue(event, CALLER);
    const node = flow.entries[index];
    seeds.set(node, joinStates(seeds.get(node) ?? clean, pending.save()));
  });
  return seeds;
}

export function sameWaits(a: readonly Demand[], b: readonly Demand[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ step, counts }, i) => step === b[i].step && sameCounts(counts, b[i].counts))
  );
}

function mergeByStep(demands: Demand[]): Demand[] {
  const merged: Demand[] = [];
  for (const demand of demands.sort((a, b) => a.step.index - b.step.index)) {
    const last = merged.at(-1);
    if (last?.step !== demand.step) {
      merged.push(demand);
      continue;
    }
    const isNew = ({ fixup }: Demand['fixups'][number]): boolean =>
      last.fixups.every((known) => known.fixup !== fixup);
    merged[merged.length - 1] = {
      step: demand.step,
      counts: demand.counts ? stricter(last.counts, demand.counts) : last.counts,
      hazards: [...last.hazards, ...demand.hazards],
      fixups: [...last.fixups, ...demand.fixups.filter(isNew)],
    };
  }
  return merged;
}

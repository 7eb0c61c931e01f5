import { everyHazard } from '../analysis/every-hazard.js';
import { plainFlow, type Flow } from '../analysis/flow.js';
import type { Policy } from '../analysis/rules.js';
import { loosen, solve, type Solution } from '../analysis/solve.js';
import { NO_EFFECTS, type StepTable, type Step } from '../analysis/step-table.js';
import { analyse } from '../paths/analyse.js';
import type { WaitSites } from './sites.js';
import { leaveMacros } from './smallest-edit.js';
import { StallModel } from './stalls.js';

export interface Relaxation {
  readonly solution: Solution;
  /** In modelled stall cycles. */
  readonly saving: number;
}

/**
 * Changes the table, but not the code. Undefined if the model sees no gain, or the new waits could
 * not all be written.
 */
export function planRelaxation(
  table: StepTable,
  policy: Policy,
  sites: WaitSites,
): Relaxation | undefined {
  const { problem: checked, solution: current } = analyse(table, policy);
  // Only code that is right as it stands is relaxed.
  if (current.plan.size > 0) return undefined;
  // Facts about paths may excuse a wait that is missing, but never one that is taken away.
  const flow = plainFlow(table);
  const isSplit = checked.flow.graph !== flow.graph;
  const excused = new Set(isSplit ? everyHazard(table).demands.map(({ step }) => step) : []);
  const mends: Policy = (rule, step) => (step.exposed || !excused.has(step)) && policy(rule, step);
  const problem = { table, flow, policy: mends, forgetsNothing: true };
  const model = new StallModel(table);
  const before = model.cost();
  if (!sinkWaits(table, flow, sites)) return undefined;
  const solution = loosen(problem, leaveMacros(problem, solve(problem), sites, false));
  const isWritable = [...solution.plan.keys()].every((step) => sites.isOwnPlace(step));
  const saving = isWritable ? before.stalls - model.cost(solution.plan).stalls : 0;
  return saving > 0 ? { solution, saving } : undefined;
}

/**
 * Sinks each written wait to the next instruction that it may be there to order, or to the end of its
 * block. Nothing is issued on the way, so its counts mean the same there. The analysis then gives the
 * instructions in between the waits that they need, and drops what is left of the old one if those
 * have met it. Returns whether any wait moved.
 */
function sinkWaits(table: StepTable, flow: Flow, sites: WaitSites): boolean {
  // A wait may be there for a result that can't be seen.
  if (table.steps.some(({ effects }) => effects.hidesResults)) return false;
  let moved = false;
  for (const block of new Set(flow.blockOf)) {
    let start = table.starts[block];
    const exit = table.exitOf(block).index;
    for (let index = start; index <= exit; index++) {
      const { instruction, effects } = table.steps[index];
      if (
        index < exit &&
        (effects.role === 'wait' || !instruction || !table.facts.isOrdered(instruction))
      )
        continue;
      moved = sinkWithin(table, sites, start, index) || moved;
      start = index + 1;
    }
  }
  return moved;
}

/** Sinks the waits from `start` on to the last step up to `limit` that can take one. */
function sinkWithin(table: StepTable, sites: WaitSites, start: number, limit: number): boolean {
  const { steps } = table;
  let first = start;
  while (first < limit && steps[first].effects.role !== 'wait') first++;
  let end = limit;
  while (end > first && (steps[end].effects.role === 'wait' || !sites.isOwnPlace(steps[end])))
    end--;
  const lastCode = steps.slice(first, end).findLastIndex(({ effects }) => effects.role !== 'wait');

  let moved = false;
  let spare: Step[] = [];
  for (let index = first; index <= first + lastCode; index++) {
    const step = steps[index];
    if (step.effects.role === 'wait') {
      if (!canSink(step, sites)) continue;
      spare.push(step);
      moved = true;
      continue;
    }
    for (const wait of spare) sink(table, wait, step, steps[end]);
    spare = [];
    step.exposed = moved;
  }
  return moved;
}

function canSink({ instruction, effects }: Step, sites: WaitSites): boolean {
  if (instruction === undefined || effects.wait === undefined) return false;
  return sites.isOwnWait(instruction) && sites.canErase(instruction);
}

function sink(table: StepTable, wait: Step, next: Step, end: Step): void {
  const counts = wait.effects.wait;
  if (counts === undefined || wait.instruction === undefined) return;
  wait.effects = { ...NO_EFFECTS, role: 'wait' };
  table.addSpareWaits(next, [wait.instruction]);
  const endsWave = end.instruction && table.instructions.describe(end.instruction).flow === 'end';
  if (table.facts.hasSideEffect(counts)) table.keepWait(end, counts);
  else if (!endsWave) table.addSoftWait(end, counts);
}

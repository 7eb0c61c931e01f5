import type { Flow } from '../analysis/flow.js';
import { NO_EFFECTS, type StepTable, type Step } from '../analysis/step-table.js';
import type { WaitSites } from './sites.js';

/**
 * Sinks each written wait to the next instruction that it may be there to order, or to the end of its
 * block. Nothing is issued on the way, so its counts mean the same there. The analysis then gives the
 * instructions in between the waits that they need, and drops what is left of the old one if those
 * have met it. Returns whether any wait moved.
 */
export function sinkWaits(table: StepTable, flow: Flow, sites: WaitSites): boolean {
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

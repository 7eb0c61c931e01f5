import type { Flow } from '../analysis/flow.js';
import { NO_EFFECTS, type Program, type Step } from '../analysis/program.js';
import type { Sites } from './sites.js';

/**
 * Sinks each written wait to the next instruction that it may be there to order, or to the end of its
 * block. Nothing is issued on the way, so its counts mean the same there. The analysis then gives the
 * instructions in between the waits that they need, and drops what is left of the old one if those
 * have met it. Returns whether any wait moved.
 */
export function sinkWaits(program: Program, flow: Flow, sites: Sites): boolean {
  // A wait may be there for a result that can't be seen.
  if (program.steps.some(({ effects }) => effects.hidesResults)) return false;
  let moved = false;
  for (const block of new Set(flow.blockOf)) {
    let start = program.starts[block];
    const exit = program.exitOf(block).index;
    for (let index = start; index <= exit; index++) {
      const { instruction, effects } = program.steps[index];
      if (
        index < exit &&
        (effects.role === 'wait' || !instruction || !program.facts.isOrdered(instruction))
      )
        continue;
      moved = sinkWithin(program, sites, start, index) || moved;
      start = index + 1;
    }
  }
  return moved;
}

/** Sinks the waits from `start` on to the last step up to `limit` that can take one. */
function sinkWithin(program: Program, sites: Sites, start: number, limit: number): boolean {
  const { steps } = program;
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
    for (const wait of spare) sink(program, wait, step, steps[end]);
    spare = [];
    step.exposed = moved;
  }
  return moved;
}

function canSink({ instruction, effects }: Step, sites: Sites): boolean {
  if (instruction === undefined || effects.wait === undefined) return false;
  return sites.isOwnWait(instruction) && sites.canErase(instruction);
}

function sink(program: Program, wait: Step, next: Step, end: Step): void {
  const counts = wait.effects.wait;
  if (counts === undefined || wait.instruction === undefined) return;
  wait.effects = { ...NO_EFFECTS, role: 'wait' };
  program.addSpareWaits(next, [wait.instruction]);
  const endsWave = end.instruction && program.instructions.describe(end.instruction).flow === 'end';
  if (program.facts.hasSideEffect(counts)) program.keepWait(end, counts);
  else if (!endsWave) program.addSoftWait(end, counts);
}

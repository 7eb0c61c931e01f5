/**
 * Chooses the edits that disturb source least: tightening a wait that is there, and, for a hazard
 * inside a macro, a wait at the macro's use. Each is a trial: the function is solved again with the
 * need moved there, and a move that does not meet the need is taken back.
 */
import { NO_WAIT, type Instruction } from '@gpuc/ir';
import { tryMoves, type Move } from './early-needs.js';
import type { StepTable, Step } from '../analysis/step-table.js';
import type { WaitSites } from './sites.js';
import type { Problem, Solution } from '../analysis/solve.js';
import type { Hazard } from '../analysis/walker.js';

/** The earlier step at which to meet a step's hazard, if there is one. */
type Chooser = (step: Step, hazard: Hazard) => Step | undefined;

/** A wait further up would stall far too soon, and looking for one would take quadratic time. */
const MOST_BLOCKS_UP = 16;

/** Tightens waits whose line is expanded only once. */
export function preferTightening(problem: Problem, solution: Solution, sites: WaitSites): Solution {
  const { table } = problem;
  return moveNeeds(problem, solution, (step, hazard) =>
    waitToTighten(
      table,
      step,
      hazard,
      (wait) => sites.isOwnWait(wait) && sites.canTighten(wait, hazard.kind.counter),
    ),
  );
}

/**
 * For a step in a macro: the macro's use if that is enough, else a wait in its body. Unless `repairs`,
 * no wait is tightened, and a macro that is used once is as good a place as any.
 */
export function leaveMacros(
  problem: Problem,
  first: Solution,
  sites: WaitSites,
  repairs: boolean,
): Solution {
  let solution = first;
  const shared =
    (choose: Chooser): Chooser =>
    (step, hazard) =>
      step.effects.role === 'wait' || sites.isOwnPlace(step) ? undefined : choose(step, hazard);
  for (let level = 0, deeper = true; deeper; level++) {
    deeper = false;
    const atUse: Chooser = (step) => {
      const uses = step.effects.role === 'wait' ? [] : sites.usesAround(step);
      deeper ||= level + 1 < uses.length;
      return uses.at(level);
    };
    solution = moveNeeds(problem, solution, repairs ? atUse : shared(atUse));
  }
  if (!repairs) return solution;
  const inBody: Chooser = (step, hazard) =>
    waitToTighten(
      problem.table,
      step,
      hazard,
      (wait) => sites.isUniformWait(wait) && sites.canTighten(wait, hazard.kind.counter),
    );
  return moveNeeds(problem, solution, shared(inBody));
}

function moveNeeds(problem: Problem, solution: Solution, choose: Chooser): Solution {
  const moves: Move[] = [];
  for (const { step, hazards } of solution.demands) {
    for (const hazard of hazards) {
      const to = hazard.mended && hazard.collision !== 'early' ? choose(step, hazard) : undefined;
      if (to !== undefined) moves.push({ hazard, from: step, to: [to] });
    }
  }
  if (moves.length === 0) return solution;
  return tryMoves(problem, moves, endsHazard)?.solution ?? solution;
}

function endsHazard({ demands }: Solution): (move: Move) => boolean {
  const left = new Map(demands.map(({ step, hazards }) => [step, hazards]));
  return ({ from, hazard }) =>
    !left.get(from)?.some(({ key, collision }) => key === hazard.key && collision !== 'early');
}

/**
 * The nearest wait that runs after the operation and always before the step. One that names the
 * counter already is best; one that could name it will do if it is in the step's own block.
 */
function waitToTighten(
  table: StepTable,
  step: Step,
  { producer, kind }: Hazard,
  canRewrite: (wait: Instruction) => boolean,
): Step | undefined {
  const { steps, starts, func, facts } = table;
  let second: Step | undefined;
  let blocksUp = 0;
  for (let { block, index } = step; ;) {
    if (index === starts[block]) {
      const isLoopHead = func.graph.predecessors[block].some((from) => from >= block);
      const above = isLoopHead ? -1 : table.dominators.parent(block);
      if (above < 0 || above >= block || ++blocksUp > MOST_BLOCKS_UP) return second;
      block = above;
      index = starts[block + 1];
    }
    if (--index <= producer && producer < step.index) return second;
    const { effects, instruction } = steps[index];
    if (effects.role !== 'wait' || instruction === undefined) continue;
    if (!facts.canWaitOn(instruction, kind.counter)) continue;
    const namesCounter = (effects.wait?.[kind.counter] ?? NO_WAIT) !== NO_WAIT;
    // A wait further back would only stall sooner than this one.
    if (namesCounter) return canRewrite(instruction) ? steps[index] : second;
    if (second === undefined && block === step.block && canRewrite(instruction))
      second = steps[index];
  }
}

import type { Step } from '../analysis/step-table.js';
import { solve, type Problem, type Solution } from '../analysis/solve.js';
import type { Hazard } from '../analysis/walker.js';

/** A hazard that is to be met at earlier steps than its own. The analysis finds the counts there. */
export interface Move {
  readonly hazard: Hazard;
  readonly from: Step;
  readonly to: readonly Step[];
}

export interface Trial {
  readonly solution: Solution;
  undo(): void;
}

/**
 * Solves the function with the moves made, and again without those that turn out not to help.
 * Undefined, with nothing changed, if none helps. `current` solves it as it stands.
 */
export function tryMoves(
  problem: Problem,
  moves: readonly Move[],
  helpsIn: (solution: Solution) => (move: Move) => boolean,
  current?: Solution,
): Trial | undefined {
  const before = new Map<Step, readonly number[]>();
  for (const { to } of moves) for (const step of to) before.set(step, step.early);
  const make = (chosen: readonly Move[]): void => {
    const keys = new Map([...before].map(([step, early]) => [step, new Set(early)]));
    for (const { to, hazard } of chosen) for (const step of to) keys.get(step)?.add(hazard.key);
    for (const [step, early] of keys) step.early = [...early];
  };
  make(moves);
  const changed = new Set([...before.keys()].map(({ block }) => block));
  let solution = solve(problem, undefined, current && { solution: current, changed });
  const helpful = moves.filter(helpsIn(solution));
  if (helpful.length < moves.length) {
    make(helpful);
    if (helpful.length === 0) return undefined;
    solution = solve(problem, undefined, { solution, changed });
  }
  return { solution, undo: () => make([]) };
}

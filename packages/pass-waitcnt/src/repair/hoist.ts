/**
 * Moves waits to where they run once: out of a loop, for an operation from before it, and ahead of a
 * row of guarded blocks that each wait for the same operation. Left where they are, such waits also
 * stall on younger operations that they don't need. The stall model decides whether a move pays.
 */
import { NO_WAIT, type Cycle } from '@gpuc/ir';
import { tryMoves, type Move } from './early-needs.js';
import { CALLER } from '../analysis/state.js';
import type { StepTable, Step } from '../analysis/step-table.js';
import type { WaitSites } from './sites.js';
import type { Problem, Solution } from '../analysis/solve.js';
import { isCheaper, StallModel, type Cost } from './stalls.js';
import type { Hazard } from '../analysis/walker.js';

/** Each trial solves the function again, so moves are tried in at most this many batches. */
const TRIALS = 3;
/** A larger function gets one trial. */
const LARGE_GRAPH = 5_000;

/** A hazard whose operation starts in another block, `home`. */
interface Candidate {
  readonly hazard: Hazard;
  readonly from: Step;
  readonly home: number;
}

export function hoist(problem: Problem, first: Solution, sites: WaitSites): Solution {
  const { table } = problem;
  const candidates = candidatesIn(table, first);
  if (candidates.length === 0) return first;
  const model = new StallModel(table);
  const groups = [
    ...movesOutOfLoops(table, model, candidates),
    ...movesOutOfGuards(table, model, candidates),
  ].filter(([{ to }]) => to.length > 0 && to.every((exit) => sites.isOwnPlace(exit)));
  if (groups.length === 0) return first;

  let best = first;
  let bestCost: Cost | undefined;
  const size = Math.ceil(groups.length / (problem.flow.graph.size > LARGE_GRAPH ? 1 : TRIALS));
  for (let start = 0; start < groups.length; start += size) {
    const trial = tryMoves(problem, groups.slice(start, start + size).flat(), loosensWait, best);
    if (trial === undefined) continue;
    bestCost ??= model.cost(first.plan);
    const cost = model.cost(trial.solution.plan);
    if (isCheaper(cost, bestCost)) [best, bestCost] = [trial.solution, cost];
    else trial.undo();
  }
  return best;
}

function loosensWait({ plan }: Solution): (move: Move) => boolean {
  return ({ from, hazard }) => (plan.get(from)?.[hazard.kind.counter] ?? NO_WAIT) > hazard.count;
}

function candidatesIn(table: StepTable, { demands }: Solution): Candidate[] {
  const candidates: Candidate[] = [];
  for (const { step, hazards } of demands) {
    for (const hazard of hazards) {
      if (!hazard.mended || hazard.collision === 'early' || hazard.producer === CALLER) continue;
      const home = table.stepAt(hazard.producer).block;
      if (home !== step.block) candidates.push({ hazard, from: step, home });
    }
  }
  return candidates;
}

/** For each loop, the moves to the ends of the blocks that lead into it. */
function movesOutOfLoops(
  table: StepTable,
  { cycles }: StallModel,
  candidates: readonly Candidate[],
): Move[][] {
  const { predecessors } = table.func.graph;
  const exitsInto = (loop: Cycle): Step[] =>
    loop.entries
      .flatMap((entry) => predecessors[entry].filter((block) => !cycles.contains(loop, block)))
      .map((block) => table.exitOf(block));
  const groups = new Map<Cycle, Move[]>();
  for (const { hazard, from, home } of candidates) {
    let loop = cycles.innermost(from.block);
    if (loop === undefined || cycles.contains(loop, home)) continue;
    while (loop.parent && !cycles.contains(loop.parent, home)) loop = loop.parent;
    const group = groups.get(loop) ?? [];
    groups.set(loop, group);
    group.push({ hazard, from, to: group.at(0)?.to ?? exitsInto(loop) });
  }
  return [...groups.values()];
}

/** For each block above a row of guards, the moves to its end. */
function movesOutOfGuards(
  table: StepTable,
  model: StallModel,
  candidates: readonly Candidate[],
): Move[][] {
  const { position } = model.cycles;
  const groups = new Map<number, Move[]>();
  /** For each operation, the latest block that waits for it, and a block above all that do. */
  const waiting = new Map<number, { latest: number; top: number }>();
  const inOrder = candidates.toSorted((a, b) => position[a.from.block] - position[b.from.block]);
  for (const { hazard, from, home } of inOrder) {
    const { block } = from;
    const seen = waiting.get(hazard.producer) ?? { latest: block, top: block };
    waiting.set(hazard.producer, seen);
    const { latest } = seen;
    seen.latest = block;
    if (latest === block || !runsAfter(model, block, latest)) continue;
    const tree = table.dominators;
    while (seen.top >= 0 && !tree.dominates(seen.top, block)) seen.top = tree.parent(seen.top);
    if (seen.top < 0 || position[seen.top] < position[home]) continue;
    const group = groups.get(seen.top) ?? [];
    groups.set(seen.top, group);
    group.push({ hazard, from, to: [table.exitOf(seen.top)] });
  }
  return [...groups.values()];
}

/** False for the two arms of a branch, of which only one waits. */
function runsAfter({ before, cycles }: StallModel, block: number, earlier: number): boolean {
  let at = block;
  while (at >= 0 && cycles.position[at] > cycles.position[earlier]) at = before[at];
  return at === earlier;
}

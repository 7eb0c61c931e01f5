/**
 * Moves waits to where they run once: out of a loop, for an operation from before it, and ahead of a
 * row of guarded blocks that each wait for the same operation. Left where they are, such waits also
 * stall on younger operations that they don't need. The stall model decides whether a move pays.
 */
import { dominators, type Cycle, type DominatorTree } from '@gpuc/ir';
import { CALLER } from './pending.js';
import type { Program, Step } from './program.js';
import type { Sites } from './sites.js';
import { solve, type Problem, type Solution } from './solve.js';
import { isCheaper, StallModel } from './stalls.js';
import type { Demand, Hazard } from './walker.js';

/** Each trial solves the function again, so moves are tried in at most this many batches. */
const TRIALS = 6;

/** Entries to be awaited at the ends of some blocks. */
interface Move {
  readonly exits: readonly Step[];
  readonly keys: Set<number>;
}

export function hoist(problem: Problem, first: Solution, sites: Sites): Solution {
  const { program } = problem;
  if (program.func.blocks.length < 2 || !first.demands.some(crossesBlocks(program))) return first;
  const model = new StallModel(program);
  const moves = [
    ...movesOutOfLoops(program, model, first.demands),
    ...movesOutOfGuards(program, model, first.demands),
  ].filter(({ exits }) => exits.length > 0 && exits.every((exit) => sites.isOwnPlace(exit)));
  if (moves.length === 0) return first;

  let best = first;
  let bestCost = model.cost(first.plan);
  const size = Math.ceil(moves.length / TRIALS);
  for (let start = 0; start < moves.length; start += size) {
    const undo = new Map<Step, readonly number[]>();
    for (const { exits, keys } of moves.slice(start, start + size)) {
      for (const exit of exits) {
        if (!undo.has(exit)) undo.set(exit, exit.early);
        exit.early = [...exit.early, ...keys];
      }
    }
    const solution = solve(problem);
    const cost = model.cost(solution.plan);
    if (isCheaper(cost, bestCost)) [best, bestCost] = [solution, cost];
    else for (const [exit, early] of undo) exit.early = early;
  }
  return best;
}

function crossesBlocks(program: Program): (demand: Demand) => boolean {
  return (demand) => movable(program, demand).length > 0;
}

function movable({ steps }: Program, { step, hazards }: Demand): Hazard[] {
  return hazards.filter(
    ({ mended, collision, producer }) =>
      mended &&
      collision !== 'early' &&
      producer !== CALLER &&
      steps[producer].block !== step.block,
  );
}

function movesOutOfLoops(
  program: Program,
  { cycles }: StallModel,
  demands: readonly Demand[],
): Move[] {
  const { predecessors } = program.func.graph;
  const moves = new Map<Cycle, Move>();
  for (const demand of demands) {
    for (const { producer, key } of movable(program, demand)) {
      const home = program.steps[producer].block;
      let outermost: Cycle | undefined;
      let cycle = cycles.innermost(demand.step.block);
      for (; cycle && !cycles.contains(cycle, home); cycle = cycle.parent) outermost = cycle;
      if (outermost === undefined) continue;
      const loop = outermost;
      const move = moves.get(loop) ?? {
        keys: new Set<number>(),
        exits: loop.entries
          .flatMap((entry) => predecessors[entry].filter((block) => !cycles.contains(loop, block)))
          .map((block) => program.exitOf(block)),
      };
      moves.set(loop, move);
      move.keys.add(key);
    }
  }
  return [...moves.values()];
}

function movesOutOfGuards(program: Program, model: StallModel, demands: readonly Demand[]): Move[] {
  const { position } = model.cycles;
  let tree: DominatorTree | undefined;
  const moves = new Map<number, Move>();
  /** For each operation, the first and the latest block that waits for it. */
  const waiting = new Map<number, { first: number; latest: number }>();
  for (const demand of demands.toSorted(
    (a, b) => position[a.step.block] - position[b.step.block],
  )) {
    const { block } = demand.step;
    for (const { producer, key } of movable(program, demand)) {
      const seen = waiting.get(producer);
      waiting.set(producer, { first: seen?.first ?? block, latest: block });
      if (seen === undefined || seen.latest === block || !runsAfter(model, block, seen.latest))
        continue;
      tree ??= dominators(
        program.func.graph,
        program.facts.entries.map((entry) => entry.block.index),
      );
      let top = tree.parent(seen.first);
      while (top >= 0 && !tree.dominates(top, block)) top = tree.parent(top);
      if (top < 0 || position[top] < position[program.steps[producer].block]) continue;
      const move = moves.get(top) ?? { exits: [program.exitOf(top)], keys: new Set<number>() };
      moves.set(top, move);
      move.keys.add(key);
    }
  }
  return [...moves.values()];
}

/** False for the two arms of a branch, of which only one waits. */
function runsAfter({ before, cycles }: StallModel, block: number, earlier: number): boolean {
  let at = block;
  while (at >= 0 && cycles.position[at] > cycles.position[earlier]) at = before[at];
  return at === earlier;
}

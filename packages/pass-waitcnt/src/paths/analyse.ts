import { plainFlow, sameFlows } from '../analysis/flow.js';
import type { StepTable } from '../analysis/step-table.js';
import type { Policy } from '../analysis/rules.js';
import { sameWaits, solve, type Problem, type Solution } from '../analysis/solve.js';
import type { Demand } from '../analysis/walker.js';
import { surveyScalars, type ScalarSurvey } from './scalar-actions.js';
import { splitFlow } from './split-flow.js';
import { Suspects } from './suspects.js';

interface Analysed {
  readonly problem: Problem;
  readonly solution: Solution;
}

/** A hazard that is cleared may uncover others, which depend on further branches. */
const SPLITTING_ROUNDS = 3;
/** With more branches to split on than this, a block would get too few states to be worth the memory. */
const MOST_SUSPECTS = 20_000;

/** Analyses a function. Paths are told apart only where that may clear a hazard, since it costs. */
export function analyse(table: StepTable, policy: Policy): Analysed {
  const problem = { table, flow: plainFlow(table), policy };
  const plain = { problem, solution: solve(problem) };
  if (!table.facts.isSource || plain.solution.demands.length === 0) return plain;
  const suspects = new Suspects(table);
  let survey: ScalarSurvey | undefined;
  let best: Analysed = plain;
  const splitAt = (blocks: ReadonlySet<number>): Analysed => {
    const flow =
      blocks.size <= MOST_SUSPECTS && splitFlow((survey ??= surveyScalars(table)), blocks);
    if (!flow) return plain;
    // More suspects often tell no more paths apart.
    if (best !== plain && sameFlows(flow, best.problem.flow)) return best;
    return { problem: { ...problem, flow }, solution: solve({ ...problem, flow }) };
  };
  for (let round = 0; round < SPLITTING_ROUNDS && suspects.add(best.solution.demands); round++) {
    best = splitAt(suspects.blocks);
  }
  if (best.solution.demands.length > 0 && suspects.blocks.size < table.func.blocks.length) {
    // Splitting on every branch may run out of states, but does not depend on where the waits are.
    const whole = splitAt(new Set(problem.flow.blockOf));
    const lead = best.solution.plan.size - whole.solution.plan.size;
    if ((lead || best.solution.demands.length - whole.solution.demands.length) >= 0) best = whole;
  }
  return sameDemands(best.solution.demands, plain.solution.demands) ? plain : best;
}

function sameDemands(a: readonly Demand[], b: readonly Demand[]): boolean {
  const rules = ({ hazards, fixups }: Demand): string =>
    `${[...new Set(hazards.map(({ rule }) => rule.name))].sort().join()} ${fixups.length}`;
  return sameWaits(a, b) && a.every((demand, i) => rules(demand) === rules(b[i]));
}

import { plainFlow } from './flow.js';
import type { StepTable } from './step-table.js';
import { solve, type Solution } from './solve.js';

/**
 * What each step lacks on any path through the graph, with no facts about branches. No wait is
 * assumed and no hazard is forgotten, so one hazard never hides another.
 */
export function everyHazard(table: StepTable): Solution {
  const policy = (): boolean => false;
  return solve({ table, flow: plainFlow(table), policy, forgetsNothing: true });
}

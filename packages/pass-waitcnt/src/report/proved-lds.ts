/** Once an LDS operation is shown to lack its wait, doubts about it elsewhere tell nothing new. */
import { isLdsRule } from '../analysis/lds-needs.js';
import { isSilenced } from '../analysis/rules.js';
import type { StepTable } from '../analysis/step-table.js';
import type { Demand, Hazard } from '../analysis/walker.js';

/** The steps that start an operation for which an error is reported. */
export function provedLdsOperations(table: StepTable, demands: readonly Demand[]): Set<number> {
  const proved = new Set<number>();
  for (const { step, hazards } of demands) {
    for (const { rule, producer } of hazards) {
      const isError = isLdsRule(rule) && rule.severity === 'error';
      if (isError && !isSilenced(table.settings, rule, step)) proved.add(producer);
    }
  }
  return proved;
}

export function isOvershadowed({ rule, producer }: Hazard, proved: ReadonlySet<number>): boolean {
  return proved.has(producer) && isLdsRule(rule) && rule.conflict.witness === undefined;
}

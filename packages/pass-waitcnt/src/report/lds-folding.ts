/**
 * A loop that prefetches leaves operations unfinished at each of its barriers, on purpose. If the
 * code after it reuses their bytes, the fault is there, however many barriers lead to it.
 */
import { foldFindings, type Block, type Diagnostic, type Instruction } from '@gpuc/ir';
import { isLdsRule } from '../analysis/lds-needs.js';
import { isSilenced } from '../analysis/rules.js';
import type { StepTable } from '../analysis/step-table.js';
import type { Finding } from './causes.js';

export interface Reported {
  readonly diagnostic: Diagnostic;
  /** Undefined unless it is about a wait. */
  readonly finding?: Finding;
}

/** Makes one finding of those at barriers of loops whose victims lie in one block outside. */
export function foldedAtLoopExits(table: StepTable, reports: readonly Reported[]): Diagnostic[] {
  const byBlock = new Map<Block, { victim: Instruction; diagnostics: Diagnostic[] }>();
  const groups = reports.flatMap(({ diagnostic, finding }) => {
    const alone = { victim: undefined, diagnostics: [diagnostic] };
    const victim = finding && victimOf(table, finding);
    if (finding === undefined || victim === undefined) return alone;
    const { cycles } = table;
    const loop = cycles.innermost(finding.step.block);
    if (loop === undefined || cycles.contains(loop, victim.block.index)) return alone;
    const isNew = !byBlock.has(victim.block);
    const group = byBlock.get(victim.block) ?? { victim, diagnostics: [] };
    byBlock.set(victim.block, group);
    group.diagnostics.push(diagnostic);
    if (victim.id < group.victim.id) group.victim = victim;
    return isNew ? group : [];
  });
  return groups.map(({ victim, diagnostics }) =>
    victim === undefined || diagnostics.length === 1
      ? diagnostics[0]
      : foldFindings(diagnostics, {
          message: `what is unfinished at ${diagnostics.length} barriers outlasts its loop; a wait and a barrier ahead of this keep it from the accesses here`,
          location: victim.location,
        }),
  );
}

/** The access of another wave that is shown to meet what is unfinished at a barrier. */
function victimOf(table: StepTable, { hazard: { rule }, step }: Finding): Instruction | undefined {
  if (!isLdsRule(rule) || rule.conflict.kind !== 'barrier' || rule.severity !== 'error')
    return undefined;
  return isSilenced(table.settings, rule, step)
    ? undefined
    : rule.conflict.witness?.later.instruction;
}

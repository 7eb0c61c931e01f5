import type { Annotation, Instruction, JsonValue, PassContext } from '@gpuc/ir';
import type { Change, ChangeKind, Outcome } from '../repair/emit.js';
import type { StepTable } from '../analysis/step-table.js';
import { describeHazard, leadingHazard, locationOf, producerOf } from './wording.js';

export const STATISTICS = {
  inserted: 'waits inserted',
  tightened: 'waits tightened',
  kept: 'soft waits kept',
  dropped: 'soft waits dropped',
  relaxed: 'waits relaxed',
  fixup: 'other instructions inserted',
} as const satisfies Record<ChangeKind, string>;

/** Tells the host of a function's edits. Returns their entries for the report, if one is wanted. */
export function recordOutcome(
  table: StepTable,
  outcome: Outcome,
  context: PassContext<unknown>,
): JsonValue[] {
  for (const { demand, obstacle } of outcome.failures) {
    context.report({
      severity: 'error',
      rule: 'unrepaired',
      message: `a wait is needed here (${reasonFor(table, demand)}), but none can be written: ${obstacle}`,
      location: locationOf(table, demand.step),
    });
  }
  for (const { kind } of outcome.changes) context.count(STATISTICS[kind]);
  const { remarks, results } = context.wants;
  if (!remarks && !results) return [];
  return outcome.changes.map(({ kind, instruction, demand }) => {
    const { text, location, erased } = instruction;
    const reason = erased ? 'nothing here needs it' : reasonFor(table, demand);
    const causes = causesOf(table, demand);
    context.remark('waitcnt', `${erased ? 'removed' : kind} '${text}': ${reason}`, location);
    const waitsFor = causes.map((cause) => ({ line: cause.location.line, text: cause.text }));
    return { change: kind, line: location.line, text, reason, waitsFor };
  });
}

/** Why each instruction that the edits wrote is needed, if the host wants annotations. */
export function reasonsOf(
  table: StepTable,
  { changes }: Outcome,
  context: PassContext<unknown>,
): Annotation[] {
  if (!context.wants.annotations) return [];
  return changes.map(({ instruction, demand }) => ({
    at: instruction,
    tag: 'wait',
    text: reasonFor(table, demand),
    causes: causesOf(table, demand),
  }));
}

function reasonFor(table: StepTable, demand: Change['demand']): string {
  const hazards = demand?.hazards.filter(({ mended }) => mended) ?? [];
  if (hazards.length > 0) {
    const hazard = leadingHazard(hazards);
    const text = describeHazard(table, hazard, hazards);
    return hazard.collision === 'early' ? text : `without it, ${text}`;
  }
  const fixup = demand?.fixups.find(({ mended }) => mended)?.fixup;
  if (fixup?.rule) return `without it, ${fixup.rule.message}`;
  return fixup ? 'the target gains by it' : 'it may order memory accesses';
}

function causesOf(table: StepTable, demand: Change['demand']): Instruction[] {
  const mended = [...(demand?.hazards ?? []), ...(demand?.fixups ?? [])].filter(
    (item) => item.mended,
  );
  const producers = new Set(mended.map(({ producer }) => producer));
  return [...producers].flatMap((producer) => producerOf(table, producer)?.instruction ?? []);
}

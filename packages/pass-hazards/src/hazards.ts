/**
 * Keeps apart the instructions that `check-hazards` finds too close.
 *
 *     v_exp_f32 v1, v0
 *   + s_nop 0
 *     v_add_f32 v2, v1, v2
 *
 * Each cure goes as late as it can, where it serves the most pairs, and is searched past at once.
 * A cure is an instruction too, so the function is searched again until nothing is left.
 */
import { definePass, hazardsCapability, sourceEditsCapability } from '@gpuc/ir';
import type { Func, HazardRow, Instruction, JsonValue, Statistics } from '@gpuc/ir';
import { Repairer } from './repair.js';
import type { Breach } from './search.js';
import {
  capabilities,
  levelOf,
  placement,
  plural,
  reportUnknownCode,
  type Context,
} from './setup.js';
import { describePadding, paddingIn } from './spare-padding.js';
import { Sweep } from './sweep.js';
import { findingOf, messageOf } from './wording.js';

const ADDED = 'cures added';
const RAISED = 'cures raised';
const WAIT_STATES = 'wait states added';
const TRIMMED = 'wait states trimmed';
const CYCLES = 'cycles saved';
const WARNINGS_LEFT = 'places left with warnings';

/** Cures settle in two rounds, but for one that had to follow its first end, on one path of several. */
const MOST_ROUNDS = 8;

export const hazards = definePass({
  name: 'hazards',
  summary: 'Inserts the wait states and ALU workarounds that are missing',
  levels: ['machine'],
  options: {
    strict: { type: 'flag', default: false, summary: 'Mend warnings as well as errors' },
    trim: { type: 'flag', default: false, summary: 'Remove the wait states that no rule needs' },
  },
  rules: [
    {
      name: 'hazards',
      level: 'note',
      summary: 'A wait state or a workaround was added, raised or trimmed',
      help: 'The message says what needs it, or why padding was kept.',
    },
  ],
  capabilities,
  placement,

  run(func, context) {
    context.count('functions');
    const changes = mend(func, context.options.strict, context);
    reportUnknownCode(func, context.capability(hazardsCapability), context);
    const trimmed = context.options.trim ? trim(func, context) : undefined;
    context.result({ changes, ...(trimmed && { trimmed }) });
  },

  summarize,
});

function mend(func: Func, isStrict: boolean, context: Context): JsonValue[] {
  const facts = context.capability(hazardsCapability);
  const isMended = (row: HazardRow): boolean => isStrict || levelOf(row, context) === 'error';
  const isReported = ({ row, second }: Breach): boolean =>
    !context.isSilenced?.(row.rule, second.location);
  const changes: JsonValue[] = [];
  for (let round = 1; ; round++) {
    const sweep = new Sweep(func, facts, (row) => levelOf(row, context) !== 'off');
    const suspects = sweep.suspects();
    if (suspects.length === 0) return changes;
    const repairer = new Repairer(sweep, context.optionalCapability(sourceEditsCapability));
    const failures: [Breach, string][] = [];
    const before = changes.length;
    sweep.settle(
      suspects,
      isMended,
      (breach, all) => {
        if (round > MOST_ROUNDS) return void failures.push([breach, 'too many paths lead to it']);
        const outcome = repairer.mend(breach, all);
        if (outcome.kind === 'failed') return void failures.push([breach, outcome.reason]);
        const { kind, at, text, waitStates } = outcome;
        const message = `${kind === 'added' ? 'added' : 'raised to'} ${text}: ${messageOf(breach, facts)}`;
        context.count(kind === 'added' ? ADDED : RAISED);
        context.count(WAIT_STATES, waitStates);
        context.remark('hazards', message, at.location);
        if (context.wants.annotations)
          context.annotate({
            at,
            tag: 'wait',
            text: message,
            causes: breach.first && [breach.first],
          });
        changes.push({ kind, line: at.location.line, rule: breach.row.rule, message });
      },
      isReported,
    );
    if (changes.length > before) continue;
    for (const [breach, reason] of failures) reportFailure(breach, reason, context);
    reportLeft(sweep, suspects, (breach) => !isMended(breach.row) && isReported(breach), context);
    return changes;
  }
}

function reportFailure(breach: Breach, reason: string, context: Context): void {
  const finding = findingOf(breach, context.capability(hazardsCapability), 'error');
  const message = `${finding.message}, and it can't be mended: ${reason}`;
  context.report({ ...finding, rule: 'unrepaired', message });
}

function reportLeft(
  sweep: Sweep,
  suspects: readonly Instruction[],
  isLeft: (breach: Breach) => boolean,
  context: Context,
): void {
  for (const at of suspects) {
    const left = sweep.breachesAt(at)?.filter(isLeft) ?? [];
    const unknown = left.find(({ row }) => row.isUnknown);
    if (unknown !== undefined) context.report(findingOf(unknown, sweep.hazards, 'warning'));
    if (left.length > 0) context.count(WARNINGS_LEFT);
  }
}

function trim(func: Func, context: Context): Record<string, JsonValue> {
  const facts = context.capability(hazardsCapability);
  const edits = context.optionalCapability(sourceEditsCapability);
  const padding = paddingIn(func, context);
  const result = describePadding(padding, facts);
  for (const { instruction, waitStates, kept, reason } of padding) {
    const { location } = instruction;
    if (reason !== undefined) context.remark('hazards', `kept, since ${reason}`, location);
    if (kept === waitStates) continue;
    context.count(TRIMMED, waitStates - kept);
    context.count(CYCLES, (waitStates - kept) * facts.cyclesPerWaitState);
    context.remark(
      'hazards',
      `trimmed from ${plural(waitStates, 'wait state')} to ${kept}`,
      location,
    );
    // Another expansion of its line may have been edited already.
    if (instruction.erased || facts.stepOf(instruction).waitStates === kept) continue;
    if (kept > 0) func.replace(instruction, facts.padding(kept).code[0]);
    else if (edits?.erasePadding) edits.erasePadding(instruction);
    else func.erase(instruction);
  }
  return result;
}

function summarize(statistics: Statistics): string {
  const count = (name: string): number => statistics[name] ?? 0;
  const saving = `${plural(count(CYCLES), 'cycle')} if each runs once`;
  const parts = [
    count(ADDED) > 0 && `${plural(count(ADDED), 'cure')} added`,
    count(RAISED) > 0 && `${plural(count(RAISED), 'cure')} raised`,
    count(TRIMMED) > 0 && `${plural(count(TRIMMED), 'wait state')} trimmed (${saving})`,
  ].filter(Boolean);
  const left = count(WARNINGS_LEFT);
  const hint = left > 0 ? `; hazards<strict> would mend warnings in ${plural(left, 'place')}` : '';
  return `${parts.join(', ') || 'no change'} in ${plural(count('functions'), 'function')}${hint}`;
}

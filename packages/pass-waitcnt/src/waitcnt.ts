/**
 * Puts in the loosest waits that are right on every path, and settles soft waits.
 *
 *     global_load_dword v2, v[0:1], off
 *     global_load_dword v3, v[0:1], off offset:4
 *   + s_waitcnt vmcnt(1)
 *     v_add_f32 v4, v2, v2
 *
 * The analysis (solve.ts) runs to a true fixed point before anything is written. Needs are then moved
 * to earlier places where that makes a smaller edit (smallest-edit.ts) or fewer stalls (hoist.ts).
 * A written wait is never weakened, except by `relax` (relax.ts).
 *
 * Limits: registers are tracked whole, LDS by its bytes, and other memory by address space. A called
 * function is trusted to keep the calling convention.
 */
import {
  definePass,
  sourceEditsCapability,
  type JsonValue,
  type PassContext,
  type Statistics,
} from '@gpuc/ir';
import { rules, unrepairedRule } from './declared-rules.js';
import { emit, type Outcome } from './repair/emit.js';
import { explainWaits } from './report/explain.js';
import { hoist } from './repair/hoist.js';
import type { StepTable } from './analysis/step-table.js';
import { reasonsOf, recordOutcome, STATISTICS } from './report/record.js';
import { planRelaxation } from './repair/relax.js';
import { compiledPolicy, sourcePolicy, type Policy } from './analysis/rules.js';
import {
  analyses,
  capabilities,
  plural,
  readProgram,
  reportUnknownCode,
  scalarLoadsOption,
} from './setup.js';
import { WaitSites } from './repair/sites.js';
import { leaveMacros, preferTightening } from './repair/smallest-edit.js';
import { loosen } from './analysis/solve.js';
import { analyse } from './paths/analyse.js';
import { StallModel } from './repair/stalls.js';

const STALLS_BEFORE = 'modelled stall cycles before';
const STALLS_AFTER = 'modelled stall cycles after';
const WARNINGS_LEFT = 'places left with warnings';

export const waitcnt = definePass({
  name: 'waitcnt',
  summary: 'Inserts the loosest waits that are right on every path',
  levels: ['machine'],
  options: {
    strict: {
      type: 'flag',
      default: false,
      summary: 'In assembly, mend warnings as well as errors',
    },
    relax: { type: 'flag', default: false, summary: 'Loosen, split and sink over-strict waits' },
    'scalar-loads': scalarLoadsOption,
  },
  rules: [
    ...rules,
    unrepairedRule,
    {
      name: 'waitcnt',
      level: 'note',
      summary: 'A wait was added, changed or removed',
      help: 'The message says what needs it.',
    },
  ],
  capabilities,
  analyses,
  placement: { replaces: 'si-insert-waitcnts' },

  run(func, context) {
    const edits = context.optionalCapability(sourceEditsCapability);
    const table = readProgram(func, context);
    const policy = table.facts.isSource
      ? sourcePolicy(table.settings, context.options.strict)
      : compiledPolicy(table.settings);
    const measures = context.wants.statistics || context.wants.results;
    const before = measures ? new StallModel(table).cost().stalls : 0;
    reportUnknownCode(table, context);
    context.count('functions');

    const repaired = repair(table, policy, new WaitSites(table, edits), context);
    let changes: JsonValue[] = recordOutcome(table, repaired, context);
    let edited = repaired.changes;
    let reasons = reasonsOf(table, repaired, context);
    if (context.options.relax && repaired.failures.length === 0) {
      const mended = readProgram(func, context);
      const sites = new WaitSites(mended, edits);
      const relaxation = planRelaxation(mended, policy, sites);
      if (relaxation) {
        const relaxed = emit(mended, relaxation.solution, sites);
        changes = changes.concat(recordOutcome(mended, relaxed, context));
        edited = edited.concat(relaxed.changes);
        reasons = reasons.concat(reasonsOf(mended, relaxed, context));
      }
    }
    if (table.facts.isSource && edited.length > 0 && repaired.failures.length === 0) {
      const written = readProgram(func, context);
      recordOutcome(written, needsLeft(written, policy), context);
    }
    if (context.wants.annotations) {
      const { problem } = analyse(readProgram(func, context), policy);
      explainWaits(problem, context, reasons);
    }
    if (!measures) return;
    const after = new StallModel(readProgram(func, context)).cost().stalls;
    context.count(STALLS_BEFORE, before);
    context.count(STALLS_AFTER, after);
    context.result({ changes, modelledStalls: { before, after } });
  },

  summarize,
});

function repair(
  table: StepTable,
  policy: Policy,
  sites: WaitSites,
  context: PassContext<unknown>,
): Outcome {
  const { problem, solution: first } = analyse(table, policy);
  const { isSource } = table.facts;
  let solution = isSource ? preferTightening(problem, first, sites) : first;
  solution = hoist(problem, solution, sites);
  if (isSource) solution = leaveMacros(problem, solution, sites, true);
  solution = loosen(problem, solution);
  const left = solution.demands.filter(({ step, hazards, fixups }) =>
    [...hazards.map(({ rule }) => rule), ...fixups.flatMap(({ fixup }) => fixup.rule ?? [])].some(
      (rule) => isSource && !policy(rule, step) && sourcePolicy(table.settings, true)(rule, step),
    ),
  );
  if (left.length > 0) context.count(WARNINGS_LEFT, left.length);
  return emit(table, solution, sites);
}

/**
 * In source, one edit may stand for several, so the result is analysed afresh. The host's proof would
 * not notice a repair that fell short, since that hazard was in the input too.
 */
function needsLeft(table: StepTable, policy: Policy): Outcome {
  const failures = analyse(table, policy)
    .solution.demands.filter(({ hazards }) => hazards.some(({ mended }) => mended))
    .map((demand) => ({ demand, obstacle: 'the waits that gpuc chose do not meet it' }));
  return { changes: [], failures };
}

function summarize(statistics: Statistics): string {
  const parts = Object.values(STATISTICS).flatMap((name) => {
    const count = statistics[name] ?? 0;
    return count === 0
      ? []
      : `${count} ${count === 1 ? name.replace(/(wait|instruction)s/, '$1') : name}`;
  });
  const left = statistics[WARNINGS_LEFT] ?? 0;
  const hint = left > 0 ? `; waitcnt<strict> would mend warnings in ${plural(left, 'place')}` : '';
  return `${parts.join(', ') || 'no change'} in ${plural(statistics.functions ?? 0, 'function')}${hint}`;
}

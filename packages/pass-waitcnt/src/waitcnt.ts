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
 * Limits: registers are tracked whole, and memory only by address space and alias scope. A called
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
import { everyHazard } from './analysis/every-hazard.js';
import { plainFlow } from './analysis/flow.js';
import { hoist } from './repair/hoist.js';
import type { Program } from './analysis/program.js';
import { recordOutcome, STATISTICS } from './report/record.js';
import { sinkWaits } from './repair/relax.js';
import { mendEverything, sourcePolicy, type Policy } from './analysis/rules.js';
import {
  capabilities,
  plural,
  readProgram,
  reportUnknownCode,
  scalarLoadsOption,
} from './setup.js';
import { Sites } from './repair/sites.js';
import { leaveMacros, preferTightening } from './repair/smallest-edit.js';
import { analyse, loosen, solve } from './analysis/solve.js';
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
  placement: { replaces: 'si-insert-waitcnts' },

  run(func, context) {
    const edits = context.optionalCapability(sourceEditsCapability);
    const program = readProgram(func, context);
    const policy = program.facts.isSource
      ? sourcePolicy(context, context.options.strict)
      : mendEverything;
    const measures = context.wants.statistics || context.wants.results;
    const before = measures ? new StallModel(program).cost().stalls : 0;
    reportUnknownCode(program, context);
    context.count('functions');

    const repaired = repair(program, policy, new Sites(program, edits), context);
    let changes: JsonValue[] = recordOutcome(program, repaired, context);
    let edited = repaired.changes;
    if (context.options.relax && repaired.failures.length === 0) {
      const mended = readProgram(func, context);
      const relaxed = relax(mended, policy, new Sites(mended, edits));
      if (relaxed) {
        changes = changes.concat(recordOutcome(mended, relaxed, context));
        edited = edited.concat(relaxed.changes);
      }
    }
    if (context.wants.annotations) {
      const { problem } = analyse(readProgram(func, context), policy);
      explainWaits(problem, context, new Set(edited.map(({ instruction }) => instruction)));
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
  program: Program,
  policy: Policy,
  sites: Sites,
  context: PassContext<unknown>,
): Outcome {
  const { problem, solution: first } = analyse(program, policy);
  const { isSource } = program.facts;
  let solution = isSource ? preferTightening(problem, first, sites) : first;
  solution = hoist(problem, solution, sites);
  if (isSource) solution = leaveMacros(problem, solution, sites, true);
  solution = loosen(problem, solution);
  const left = solution.demands.filter(({ step, hazards, fixups }) =>
    [...hazards.map(({ rule }) => rule), ...fixups.flatMap(({ fixup }) => fixup.rule ?? [])].some(
      (rule) => isSource && !policy(rule, step) && sourcePolicy(context, true)(rule, step),
    ),
  );
  if (left.length > 0) context.count(WARNINGS_LEFT, left.length);
  return emit(program, solution, sites);
}

/** Undefined if the model sees no gain, or the new waits could not all be written. */
function relax(program: Program, policy: Policy, sites: Sites): Outcome | undefined {
  const { problem: checked, solution: current } = analyse(program, policy);
  // Only code that is right as it stands is relaxed.
  if (current.plan.size > 0) return undefined;
  // Facts about paths may excuse a wait that is missing, but never one that is taken away.
  const flow = plainFlow(program);
  const isSplit = checked.flow.graph !== flow.graph;
  const excused = new Set(isSplit ? everyHazard(program).map(({ step }) => step) : []);
  const mends: Policy = (rule, step) => (step.exposed || !excused.has(step)) && policy(rule, step);
  const problem = { program, flow, policy: mends, forgetsNothing: true };
  const model = new StallModel(program);
  const before = model.cost();
  if (!sinkWaits(program, flow, sites)) return undefined;
  const solution = loosen(problem, leaveMacros(problem, solve(problem), sites, false));
  const isWritable = [...solution.plan.keys()].every((step) => sites.isOwnPlace(step));
  if (!isWritable || model.cost(solution.plan).stalls >= before.stalls) return undefined;
  return emit(program, solution, sites);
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

/**
 * Reports pairs of instructions that are too close, where the hardware does not keep them apart.
 *
 *     v_exp_f32 v1, v0
 *     v_add_f32 v2, v1, v2      ; error: v1 is read too soon ... (needs 1 wait state between, found 0)
 *
 * The target lists the pairs. Distances are over the shortest path, whether or not a wave can take it.
 */
import { definePass, hazardsCapability } from '@gpuc/ir';
import { findingsIn } from './findings.js';
import { guardHazards } from './guard.js';
import { capabilities, placement, plural, reportUnknownCode } from './setup.js';
import { describePadding, paddingIn } from './spare-padding.js';

const UNFINISHED = 'functions skipped as unfinished';

export const checkHazards = definePass({
  name: 'check-hazards',
  summary: 'Reports missing wait states and ALU workarounds',
  levels: ['machine'],
  check: true,
  rules: [],
  capabilities,
  placement,
  guard: guardHazards,

  run(func, context) {
    const hazards = context.capability(hazardsCapability);
    if (!hazards.isFinished) return context.count(UNFINISHED);
    context.count('functions');
    for (const finding of findingsIn(func, hazards, context)) {
      context.report(finding);
      context.count(finding.severity === 'error' ? 'errors' : 'warnings');
    }
    reportUnknownCode(func, hazards, context);
    if (context.wants.results) context.result(describePadding(paddingIn(func, context), hazards));
  },

  summarize({ functions = 0, errors = 0, warnings = 0, [UNFINISHED]: unfinished = 0 }) {
    if (unfinished > 0)
      return 'nothing to check: the compiler has yet to add wait states to this code';
    return `${plural(errors, 'error')}, ${plural(warnings, 'warning')} in ${plural(functions, 'function')}`;
  },
});

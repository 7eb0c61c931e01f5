/**
 * Reports each instruction that may run before an operation that it depends on has finished.
 *
 *     global_load_dword v2, v[0:1], off
 *     v_add_f32 v3, v2, v2      ; error: v2 is read ... (needs vmcnt(0), found no wait)
 *
 * It runs the analysis of `waitcnt`, so its errors are what that pass would mend. The rules about
 * memory are warnings, unless two accesses are shown to share bytes of LDS.
 */
import { definePass } from '@gpuc/ir';
import { guardWaits } from './guard.js';
import { rules } from './declared-rules.js';
import { explainWaits } from './report/explain.js';
import { findingsOf } from './report/findings.js';
import { sourcePolicy } from './analysis/rules.js';
import {
  analyses,
  capabilities,
  plural,
  readProgram,
  reportUnknownCode,
  scalarLoadsOption,
} from './setup.js';
import { analyse } from './paths/analyse.js';

export const checkWaits = definePass({
  name: 'check-waits',
  summary: 'Reports waits that are missing or too loose',
  levels: ['machine'],
  check: true,
  options: { 'scalar-loads': scalarLoadsOption },
  rules,
  capabilities,
  analyses,
  placement: { follows: 'si-insert-waitcnts' },
  guard: guardWaits,

  run(func, context) {
    const table = readProgram(func, context);
    reportUnknownCode(table, context);
    const { problem, solution } = analyse(table, sourcePolicy(table.settings, false));
    context.count('functions');
    const findings = findingsOf(problem, solution.demands);
    for (const finding of findings) {
      context.report(finding);
      if (!table.settings.isSilenced(finding.rule, finding.location))
        context.count(finding.severity === 'error' ? 'errors' : 'warnings');
    }
    if (context.wants.annotations) explainWaits(problem, context);
  },

  summarize({ functions = 0, errors = 0, warnings = 0 }) {
    return `${plural(errors, 'error')}, ${plural(warnings, 'warning')} in ${plural(functions, 'function')}`;
  },
});

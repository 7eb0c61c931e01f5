/** Measures, by a model, where a wave stalls in waits, and how long each loop takes. */
import { costsCapability, definePass, hazardsCapability, sourceEditsCapability } from '@gpuc/ir';
import type { AnalysisContext, Measurements } from '@gpuc/ir';
import { compiledPolicy, sourcePolicy } from './analysis/rules.js';
import type { StepTable } from './analysis/step-table.js';
import { runAtPace } from './measure/loops.js';
import { stallCells, StallProbe } from './measure/stalls-by-wait.js';
import { analyse } from './paths/analyse.js';
import { planRelaxation } from './repair/relax.js';
import { WaitSites } from './repair/sites.js';
import { StallModel } from './repair/stalls.js';
import { analyses, capabilities, plural, readProgram, reportUnknownCode } from './setup.js';

export const measureCycles = definePass({
  name: 'measure-cycles',
  summary: 'Models the cycles that waits stall, and that loops take',
  levels: ['machine'],
  measures: true,
  capabilities,
  analyses,

  run(func, context) {
    const reading = { ...context, options: { 'scalar-loads': false } };
    const table = readProgram(func, reading);
    reportUnknownCode(table, reading);
    context.count('functions');
    const plain = new StallProbe();
    new StallModel(table, plain).cost();
    const costs = context.optionalCapability(costsCapability);
    const paced = costs && runAtPace(table, costs);
    const cells = stallCells(plain, paced?.stalls, table.cycles);
    const [stallCycles, pacedStallCycles] = [plain.total(), paced?.stalls.total()];
    const caveat = lacksWaits(table) ? '; the waits that are still to be inserted add more' : '';
    // Last, since it changes the table.
    const relaxSaves = stallCycles > 0 ? savingOf(table, context) : 0;
    const saving = {
      label: 'saving',
      text: `waitcnt<relax> would save about ${plural(relaxSaves, 'modelled cycle')}`,
    };
    const pace = paced ? `, ${pacedStallCycles} at the chip's pace` : '';
    const text = `${plural(stallCycles, 'modelled cycle')} in ${plural(cells.length, 'wait')}${pace}`;
    const measurements: Measurements = {
      rank: 2,
      figures: { stallCycles, pacedStallCycles, relaxSaves },
      summary: [
        { label: 'stalls', text: (cells.length > 0 ? text : 'none modelled') + caveat },
        ...(relaxSaves > 0 ? [saving] : []),
      ],
      columns: [
        {
          name: 'stallCycles',
          title: 'stalls',
          description: 'modelled stall cycles',
          combine: 'sum',
          isCost: true,
          cells,
        },
      ],
      loops: paced?.loops,
    };
    context.result({ measurements });
  },
});

/** A compiler inserts its waits late, and until then its code seems never to stall. */
function lacksWaits(table: StepTable): boolean {
  if (table.facts.isSource) return false;
  return analyse(table, compiledPolicy(table.settings)).solution.plan.size > 0;
}

function savingOf(table: StepTable, context: AnalysisContext): number {
  // Machine code can't be edited, but its source could be.
  const isDecoded = context.optionalCapability(hazardsCapability)?.isDecoded;
  const edits = isDecoded ? undefined : context.optionalCapability(sourceEditsCapability);
  const { facts, settings } = table;
  const policy = facts.isSource ? sourcePolicy(settings, false) : compiledPolicy(settings);
  return planRelaxation(table, policy, new WaitSites(table, edits))?.saving ?? 0;
}

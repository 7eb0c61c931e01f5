import { hazardsCapability, type AnalysisContext, type Func, type PossibleHazard } from '@gpuc/ir';
import { Sweep } from './sweep.js';
import { messageOf } from './wording.js';

/**
 * The hazards by which the host judges edits. Each missing wait state counts as one, so that an
 * edit can't bring closer two instructions that were already too close.
 */
export function guardHazards(func: Func, context: AnalysisContext): PossibleHazard[] {
  const hazards = context.capability(hazardsCapability);
  const sweep = new Sweep(func, hazards, ({ level }) => level !== 'off');
  return sweep
    .suspects()
    .flatMap((at) => sweep.breachesAt(at) ?? [])
    .flatMap((breach) =>
      Array.from({ length: breach.missing }, (_, index): PossibleHazard => ({
        at: breach.second,
        cause: `${breach.row.name} ${breach.subject} ${index}`,
        rule: breach.row.rule,
        severity: breach.row.level === 'error' ? 'error' : 'warning',
        earlier: breach.first,
        describe: () => messageOf(breach, hazards),
      })),
    );
}

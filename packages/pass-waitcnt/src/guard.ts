import { countersCapability, instructionsCapability } from '@gpuc/ir';
import type { AnalysisContext, Func, PossibleHazard, WaitRule } from '@gpuc/ir';
import { everyHazard } from './analysis/every-hazard.js';
import { StepTable } from './analysis/step-table.js';
import { Routes } from './paths/routes.js';
import { describeHazard, producerOf } from './report/wording.js';

/** The hazards by which the host judges edits. A mistake in path splitting can't reach them. */
export function guardWaits(func: Func, context: AnalysisContext): PossibleHazard[] {
  const facts = context.capability(countersCapability).of(func);
  const table = new StepTable(func, facts, context.capability(instructionsCapability), false);
  const solution = everyHazard(table);
  const routes = new Routes(table, solution);
  return solution.demands.flatMap(({ step, hazards, fixups }) => {
    const at = step.instruction ?? func.blocks[step.block].last;
    if (at === undefined) return [];
    const hazardOf = (
      { name, severity }: WaitRule,
      cause: string,
      producer: number,
      describe: () => string,
    ): PossibleHazard => ({
      at,
      cause,
      rule: name,
      severity: severity === 'error' ? 'error' : 'warning',
      earlier: producerOf(table, producer)?.instruction,
      describe,
    });
    return [
      ...hazards.map((hazard) => ({
        ...hazardOf(hazard.rule, `${hazard.collision} ${hazard.key}`, hazard.producer, () =>
          describeHazard(table, hazard, hazards),
        ),
        routes: () => routes.of(hazard.key),
      })),
      ...fixups.flatMap(({ fixup: { rule }, producer }) =>
        rule ? hazardOf(rule, rule.name, producer, () => rule.message) : [],
      ),
    ];
  });
}

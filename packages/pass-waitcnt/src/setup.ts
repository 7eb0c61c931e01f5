import { countersCapability, instructionsCapability, type Func, type PassContext } from '@gpuc/ir';
import { ldsAnalysis } from '@gpuc/ir/machine';
import { narrowLdsNeeds } from './analysis/lds-needs.js';
import { settingsOf } from './analysis/rules.js';
import { StepTable } from './analysis/step-table.js';
import { locationOf } from './report/wording.js';

export const capabilities = [countersCapability, instructionsCapability];

export const analyses = [ldsAnalysis];

export const scalarLoadsOption = {
  type: 'flag',
  default: false,
  summary: 'In assembly, also take a store under a pending scalar load as a hazard',
} as const;

type Context = PassContext<{ readonly 'scalar-loads': boolean }>;

/** The function as it now stands. */
export function readProgram(func: Func, context: Context): StepTable {
  const facts = context.capability(countersCapability).of(func);
  const optionalRules = context.options['scalar-loads'] || !facts.isSource;
  const table = new StepTable(
    func,
    facts,
    context.capability(instructionsCapability),
    optionalRules,
    settingsOf(context),
  );
  narrowLdsNeeds(table, context);
  return table;
}

/** Says where code could not be analysed, once for each unbroken run of it. */
export function reportUnknownCode(table: StepTable, context: Context): void {
  table.unknown.forEach((step, i) => {
    const previous = i > 0 ? table.unknown[i - 1] : undefined;
    const { problem = '' } = step.effects;
    if (previous?.index === step.index - 1 && previous.effects.problem === problem) return;
    context.incomplete(
      'unknown-code',
      `waits can't be checked here: ${problem}`,
      locationOf(table, step),
    );
  });
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

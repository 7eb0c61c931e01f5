import { isSuppressed, type ModuleContext, type WaitRule } from '@gpuc/ir';
import type { Step } from './step-table.js';

/** The rules that follow from registers alone; a target brings the others. */
export const REGISTER_RULE: WaitRule = {
  name: 'missing-wait',
  severity: 'error',
  message: 'a register is used while an operation on it may be in flight',
};

export const FLAT_RULE: WaitRule = {
  name: 'flat-wait',
  severity: 'warning',
  message: 'the wait is enough only if flat addresses are known to stay in one address space',
};

/** Whether a breach of the rule at this step is to be mended. */
export type Policy = (rule: WaitRule, step: Step) => boolean;

/** The user's levels and suppressions. */
export type RuleSettings = Required<Pick<ModuleContext<unknown>, 'ruleLevel' | 'isSilenced'>>;

/** A program may bring a context of its own, which knows no levels. Comments count there too. */
export function settingsOf(context: ModuleContext<unknown>): RuleSettings {
  return {
    ruleLevel: (rule) => context.ruleLevel?.(rule),
    isSilenced: (rule, location) =>
      context.isSilenced?.(rule, location) ??
      isSuppressed({ severity: 'error', rule, message: '', location }),
  };
}

export const NO_SETTINGS: RuleSettings = { ruleLevel: () => undefined, isSilenced: () => false };

/** In source that people write, warnings and silenced findings are taken as meant. */
export function sourcePolicy(settings: RuleSettings, strict: boolean): Policy {
  return (rule, step) => {
    if (step.exposed) return true;
    if (rule.severity === 'warning' && !strict && !isPromoted(settings, rule)) return false;
    return !isSilenced(settings, rule, step);
  };
}

/** In a compiler's code nothing is taken as meant, so only a rule that is turned off is left. */
export function compiledPolicy(settings: RuleSettings): Policy {
  return (rule, step) =>
    step.exposed ||
    rule.severity === 'optional' ||
    settings.ruleLevel(rule.name) !== 'off' ||
    !isSilenced(settings, rule, step);
}

function isPromoted(settings: RuleSettings, { name }: WaitRule): boolean {
  return settings.ruleLevel(name) === 'error';
}

/** Whether the rule is off, or a comment suppresses it at this step. */
export function isSilenced(settings: RuleSettings, rule: WaitRule, { instruction }: Step): boolean {
  return settings.isSilenced(rule.name, instruction?.location);
}

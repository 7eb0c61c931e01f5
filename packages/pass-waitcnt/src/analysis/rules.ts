import { isSuppressed, type WaitRule } from '@gpuc/ir';
import type { Step } from './program.js';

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

export const mendEverything: Policy = () => true;

/** In source that people write, warnings and suppressed findings are taken as meant. */
export function sourcePolicy(strict: boolean): Policy {
  return (rule, step) => {
    if (step.exposed) return true;
    if (rule.severity === 'warning' && !strict) return false;
    return !isSilenced(rule, step);
  };
}

/** Whether a comment suppresses the rule at this step. */
export function isSilenced(rule: WaitRule, { instruction }: Step): boolean {
  const location = instruction?.location;
  return isSuppressed({ severity: 'error', rule: rule.name, message: '', location });
}

import { hazardsCapability, instructionsCapability } from '@gpuc/ir';
import type { Func, HazardRow, Hazards, PassContext, RuleLevel } from '@gpuc/ir';

export const capabilities = [hazardsCapability, instructionsCapability];

/** Behind the last of LLVM's own cures. */
export const placement = { follows: 'amdgpu-wait-sgpr-hazards' } as const;

export type Context = PassContext<unknown>;

export function levelOf(row: HazardRow, context: Context): RuleLevel {
  return context.ruleLevel?.(row.rule) ?? row.level;
}

/** Says where code could not be analysed, once for each unbroken run of it. */
export function reportUnknownCode(func: Func, hazards: Hazards, context: Context): void {
  let previous: string | undefined;
  for (const block of func.blocks) {
    for (let at = block.first; at !== undefined; at = at.next) {
      const { problem } = hazards.stepOf(at);
      if (problem !== undefined && problem !== previous) {
        context.incomplete(
          'unknown-code',
          `wait states can't be checked here: ${problem}`,
          at.location,
        );
      }
      previous = problem;
    }
  }
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

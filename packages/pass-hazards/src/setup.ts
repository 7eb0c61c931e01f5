import { hazardsCapability, instructionsCapability } from '@gpuc/ir';
import type { Func, HazardRow, Hazards, Instruction, PassContext, RuleLevel } from '@gpuc/ir';

export const capabilities = [hazardsCapability, instructionsCapability];

/** Behind the last of LLVM's own cures. */
export const placement = { follows: 'amdgpu-wait-sgpr-hazards' } as const;

export type Context = PassContext<unknown>;

export function levelOf(row: HazardRow, context: Context): RuleLevel {
  return context.ruleLevel?.(row.rule) ?? row.level;
}

export function candidatesIn(
  func: Func,
  hazards: Hazards,
  isWanted: (row: HazardRow) => boolean,
  withoutPadding = false,
): readonly Instruction[] {
  return (
    hazards.candidatesIn?.(func, isWanted, withoutPadding) ??
    func.blocks.flatMap(({ instructions }) => instructions)
  );
}

/** Says where code could not be analysed, once for each unbroken run of it. */
export function reportUnknownCode(func: Func, hazards: Hazards, context: Context): void {
  for (const at of candidatesIn(func, hazards, () => false)) {
    const { problem } = hazards.stepOf(at);
    const previous = at.previous ?? func.blocks[at.block.index - 1]?.last;
    if (problem === undefined || (previous && hazards.stepOf(previous).problem === problem))
      continue;
    context.incomplete(
      'unknown-code',
      `wait states can't be checked here: ${problem}`,
      at.location,
    );
  }
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

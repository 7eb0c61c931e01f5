import type { Instruction } from '@gpuc/ir';

/** Why a branch stays or is not added, for a remark. */
export interface Refusal {
  readonly rule: string;
  /** Worded only if it is shown, since finding line numbers is not free. */
  reason(): string;
}

export function mention({ opcode, location }: Instruction): string {
  return `${opcode} on line ${location.line}`;
}

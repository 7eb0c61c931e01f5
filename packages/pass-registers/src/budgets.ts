/** Finds the registers that lie past what the descriptor gives. */
import { firstRegister, registerCount, registerRange } from '@gpuc/ir';
import type { Instruction, RegisterBudget, RegisterRange } from '@gpuc/ir';
import type { Finding } from './findings.js';
import type { Kernel } from './kernel.js';

function endOf(range: RegisterRange): number {
  return firstRegister(range) + registerCount(range);
}

/** How many registers of the budget's file it takes to hold all of the ranges that lie in it. */
function needed(ranges: readonly RegisterRange[], { file }: RegisterBudget): number {
  const base = firstRegister(file);
  let count = 0;
  for (let at = 0; at < ranges.length; at++) {
    const end = endOf(ranges[at]);
    if (end <= endOf(file)) count = Math.max(count, end - base);
  }
  return count;
}

function endsAtAny(ranges: readonly RegisterRange[], ends: Uint8Array): boolean {
  for (let at = 0; at < ranges.length; at++) if (ends[endOf(ranges[at])] !== 0) return true;
  return false;
}

export function budgetFindings(kernel: Kernel): Finding[] {
  const { blocks, declaration, instructions } = kernel;
  const { budgets } = declaration;
  const isPast = new Uint8Array(instructions.registerLimit + 1);
  for (const { file, declared } of budgets)
    isPast.fill(1, firstRegister(file) + declared + 1, endOf(file) + 1);
  const findings: Finding[] = [];
  for (const block of blocks) {
    for (let at = block.first; at !== undefined; at = at.next) {
      const { reads, writes } = instructions.describe(at);
      if (!endsAtAny(reads, isPast) && !endsAtAny(writes, isPast)) continue;
      for (const budget of budgets) {
        if (Math.max(needed(reads, budget), needed(writes, budget)) <= budget.declared) continue;
        const finding = findingAt(kernel, at, budget);
        if (finding !== undefined) findings.push(finding);
      }
    }
  }
  return findings;
}

function findingAt(kernel: Kernel, at: Instruction, budget: RegisterBudget): Finding | undefined {
  const { file, declared, allocated, overlaps, reason } = budget;
  const count = needed(kernel.facts.namedRegisters(at), budget);
  if (count <= declared) return undefined;
  const nameOf = (register: number): string =>
    kernel.instructions.registerName(registerRange(register, 1));
  const name = nameOf(firstRegister(file) + count - 1);
  if (overlaps !== undefined) {
    // The budget of the whole file reports what lies past its end.
    if (count > allocated) return undefined;
    const message = `${name} lies where ${nameOf(overlaps + count - 1 - declared)} does: ${reason}`;
    return { severity: 'warning', rule: 'register-overlap', message, at, cause: reason };
  }
  if (count > allocated) {
    const message = `${name} is out of range: ${reason}`;
    return { severity: 'error', rule: 'register-range', message, at, cause: reason };
  }
  const message = `${name} exists only because the count is rounded up: ${reason}`;
  return { severity: 'warning', rule: 'register-count', message, at, cause: reason };
}

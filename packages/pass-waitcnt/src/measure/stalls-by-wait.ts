import type { Cell, Instruction } from '@gpuc/ir';
import type { Step, StepTable } from '../analysis/step-table.js';
import { StallModel, type Probe } from '../repair/stalls.js';

/** The stall cycles of the model that `waitcnt` counts, each at its wait and with the load behind it. */
export function stallsByWait(table: StepTable): Cell[] {
  const probe = new StallProbe();
  new StallModel(table, probe).cost();
  return [...probe.stalls].map(([{ id }, byCause]) => {
    const causes = [...byCause].sort(([, a], [, b]) => b - a);
    const value = causes.reduce((sum, [, cycles]) => sum + cycles, 0);
    return { at: id, value, note: 'waits for', causes: causes.map(([cause]) => cause.id) };
  });
}

class StallProbe implements Probe {
  /** By wait, then by the operation that ends last. */
  readonly stalls = new Map<Instruction, Map<Instruction, number>>();
  private weight = 0;

  enter(_block: number, _from: number, _now: number, weight: number): void {
    this.weight = weight;
  }

  issue(_: Instruction, now: number): number {
    return now + 1;
  }

  stall({ spare, instruction }: Step, cycles: number, awaited: Step): void {
    // A soft wait is folded into the step that follows it.
    const wait = spare.at(0) ?? instruction;
    if (this.weight === 0 || wait === undefined) return;
    const cause = awaited.instruction ?? wait;
    const byCause = this.stalls.get(wait) ?? new Map<Instruction, number>();
    this.stalls.set(wait, byCause.set(cause, (byCause.get(cause) ?? 0) + cycles * this.weight));
  }

  leave(): void {}
}

import type { Cell, CycleForest, Instruction } from '@gpuc/ir';
import type { Step } from '../analysis/step-table.js';
import { weightOfDepth, type Probe } from '../repair/stalls.js';

/** Keeps the stall model's cycles by wait. As it is, each instruction takes a cycle, as for `waitcnt`. */
export class StallProbe implements Probe {
  /** By wait, then by the operation that ends last. */
  readonly stalls = new Map<Instruction, Map<Instruction, number>>();
  protected weight = 0;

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

  cyclesAt(wait: Instruction): number {
    return [...(this.stalls.get(wait)?.values() ?? [])].reduce((sum, cycles) => sum + cycles, 0);
  }

  total(): number {
    return [...this.stalls.keys()].reduce((sum, wait) => sum + this.cyclesAt(wait), 0);
  }
}

/** Each wait that stalls, with the operations behind it. `paced` has run at the chip's own pace. */
export function stallCells(
  plain: StallProbe,
  paced: StallProbe | undefined,
  forest: CycleForest,
): Cell[] {
  return [...plain.stalls].map(([wait, byCause]) => {
    const causes = [...byCause].sort(([, a], [, b]) => b - a).map(([{ id }]) => id);
    const [value, pacedCycles] = [plain.cyclesAt(wait), paced?.cyclesAt(wait)];
    const isHidden = pacedCycles !== undefined && pacedCycles <= value / 2;
    const note = isHidden ? `${pacedCycles} at the chip's pace; waits for` : 'waits for';
    const runs = weightOfDepth(forest.innermost(wait.block.index)?.depth ?? 0);
    const weight = (pacedCycles ?? value) / runs;
    return { at: wait.id, value, weight, note, causes, data: { pacedCycles } };
  });
}

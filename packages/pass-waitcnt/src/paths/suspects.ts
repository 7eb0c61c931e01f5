import type { StepTable } from '../analysis/step-table.js';
import type { Demand } from '../analysis/walker.js';

/**
 * The blocks whose branches may decide whether a hazard is real: those from which its step can be
 * reached without a wait for zero on its counter.
 */
export class Suspects {
  readonly blocks = new Set<number>();
  /** By counter, the blocks whose predecessors have been added. */
  private readonly searched = new Map<number, Set<number>>();

  constructor(private readonly table: StepTable) {}

  /** Returns whether that added any block. */
  add(demands: readonly Demand[]): boolean {
    const { size } = this.blocks;
    for (const { step, hazards, fixups } of demands) {
      for (const { kind } of hazards) this.searchFrom(step.block, kind.counter);
      if (fixups.length > 0) this.searchFrom(step.block, -1);
    }
    return this.blocks.size > size;
  }

  private searchFrom(start: number, counter: number): void {
    const searched = this.searched.get(counter) ?? new Set<number>();
    this.searched.set(counter, searched);
    if (searched.has(start)) return;
    searched.add(start);
    const queue = [start];
    for (const block of queue) {
      for (const earlier of this.table.func.graph.predecessors[block]) {
        this.blocks.add(earlier);
        if (searched.has(earlier) || this.drains(earlier, counter)) continue;
        searched.add(earlier);
        queue.push(earlier);
      }
    }
  }

  private drains(block: number, counter: number): boolean {
    const { table } = this;
    for (let index = table.starts[block]; index < table.starts[block + 1]; index++)
      if (table.effectsAt(index).wait?.[counter] === 0) return true;
    return false;
  }
}

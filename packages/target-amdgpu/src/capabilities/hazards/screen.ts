// A search costs far more than its instruction does to read, and nearly all find nothing. This
// spares them: it looks back from each instruction once for all rows, and compares registers only
// where the two kinds share a row. It may pass on too many instructions, but never too few.
import { rangesOverlap, type Block, type HazardEntry, type Instruction } from '@gpuc/ir';
import type { Ranges } from '../../isa/hazards/ends.js';
import type { RowGroup, RowGroups } from './row-groups.js';
import type { Machine } from './rows.js';
import type { Steps } from './steps.js';
import type { Survey } from './survey.js';

/** Past so many instructions and blocks, the paths are left to the search. */
const MOST_VISITS = 200;

export class Screen {
  /** By group. */
  private readonly reaches: (number | undefined)[] = [];
  // The instruction that is being looked back from.
  private second!: Instruction;
  private reach = 0;
  private visits = 0;
  /** By block: the last second from which its end was reached, and the least distance from that. */
  private readonly reachedFrom: (Instruction | undefined)[];
  private readonly nearest: Uint8Array;

  constructor(
    private readonly survey: Survey,
    private readonly lengths: Uint8Array,
    private readonly steps: Steps,
    private readonly groups: RowGroups,
    private readonly wanted: ReadonlySet<Machine>,
    private readonly entryAt: (block: Block) => HazardEntry | undefined,
  ) {
    const { length } = survey.func.blocks;
    this.reachedFrom = new Array<undefined>(length).fill(undefined);
    this.nearest = new Uint8Array(length);
  }

  candidates(): Instruction[] {
    const { func, closed, unknown } = this.survey;
    const candidates: Instruction[] = [];
    if (this.wanted.size + unknown.size === 0) return candidates;
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const group = closed[at.id];
        this.reach = this.reaches[group.id] ??= this.reachOf(group);
        this.second = at;
        this.visits = 0;
        if (
          this.reach === Infinity ||
          (unknown.size > 0 && unknown.has(at.id)) ||
          (this.reach > 0 && this.meetsFirst(block, at.previous, 0))
        )
          candidates.push(at);
      }
    }
    return candidates;
  }

  private reachOf({ rows }: RowGroup): number {
    return rows.reduce((most, row) => (this.wanted.has(row) ? Math.max(most, row.reach) : most), 0);
  }

  /** Whether a first end may stand at `last` or ahead of it, which is `from` short of the second. */
  private meetsFirst(block: Block, last: Instruction | undefined, from: number): boolean {
    const { reach, groups, lengths } = this;
    const { opened, followedCalls } = this.survey;
    const closed = this.survey.closed[this.second.id];
    let distance = from;
    for (let at = last; at !== undefined; at = at.previous) {
      const { id } = at;
      if (++this.visits > MOST_VISITS || (followedCalls.size > 0 && followedCalls.has(id)))
        return true;
      const shared = groups.sharedBy(opened[id], closed);
      if (distance < shared.reach && this.mayBreach(at, shared.rows, distance)) return true;
      if ((distance += lengths[id]) >= reach) return false;
    }
    if (this.entryAt(block) !== undefined && this.mayComeFromOutside(block, closed)) return true;
    for (const earlier of block.predecessors) {
      const { index } = earlier;
      if (this.reachedFrom[index] === this.second && this.nearest[index] <= distance) continue;
      this.reachedFrom[index] = this.second;
      this.nearest[index] = distance;
      if (++this.visits > MOST_VISITS || this.meetsFirst(earlier, earlier.last, distance))
        return true;
    }
    return false;
  }

  private mayComeFromOutside(entry: Block, closed: RowGroup): boolean {
    const { groups, steps } = this;
    if (steps.calls.callsOf(entry.function).length > 0) return true;
    return [steps.kernelStart, steps.caller].some(
      ({ kind }) => groups.sharedBy(groups.openedBy(kind), closed).reach > 0,
    );
  }

  private mayBreach(first: Instruction, rows: readonly Machine[], distance: number): boolean {
    const { steps, second } = this;
    let isDependent: boolean | undefined;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      if (distance >= row.reach || !this.wanted.has(row)) continue;
      if (row.row.link !== undefined && !(isDependent ??= this.dependsOn(first))) continue;
      if (row.mayBreach(steps.of(first), steps.of(second), distance)) return true;
    }
    return false;
  }

  /** Whether one of the two writes a register that the other uses. Any may be used after a jump. */
  private dependsOn(first: Instruction): boolean {
    const { instructions } = this.steps.subtarget;
    const a = instructions.describe(first);
    const b = instructions.describe(this.second);
    if (b.flow !== 'next') return true;
    return overlap(a.writes, b.reads) || overlap(a.writes, b.writes) || overlap(a.reads, b.writes);
  }
}

function overlap(a: Ranges, b: Ranges): boolean {
  for (let left = 0; left < a.length; left++) {
    for (let right = 0; right < b.length; right++) {
      if (rangesOverlap(a[left], b[right])) return true;
    }
  }
  return false;
}

/**
 * Times each loop. It is the stall model at the chip's own pace: an instruction takes its issue
 * cycles, and a matrix instruction first waits until the one before it has left the unit.
 */
import type { Costs, Cycle, Figures, Instruction, InstructionKind } from '@gpuc/ir';
import type { Step, StepTable } from '../analysis/step-table.js';
import { StallModel, weightOfDepth } from '../repair/stalls.js';
import { StallProbe } from './stalls-by-wait.js';

const KINDS = ['valu', 'salu', 'matrix', 'vmem', 'smem', 'lds', 'branch', 'wait', 'other'] as const;

/** Of a block or a loop, over all of its modelled runs. */
class Time {
  cycles = 0;
  waiting = 0;
  matrix = 0;
  /** Each instruction counts once. */
  readonly mix = new Map<InstructionKind, number>();

  add(other: Time): void {
    this.cycles += other.cycles;
    this.waiting += other.waiting;
    this.matrix += other.matrix;
    for (const [kind, count] of other.mix) this.count(kind, count);
  }

  count(kind: InstructionKind, count: number): void {
    this.mix.set(kind, (this.mix.get(kind) ?? 0) + count);
  }
}

export interface PacedRun {
  readonly loops: readonly { header: number; figures: Figures }[];
  readonly stalls: StallProbe;
}

export function runAtPace(table: StepTable, costs: Costs): PacedRun {
  const { cycles: forest, func } = table;
  const outside = new Time();
  const times = forest.cycles.map(() => new Time());
  const timeOf = (cycle: Cycle | undefined): Time => (cycle ? times[cycle.index] : outside);
  const byBlock = func.blocks.map(({ index }) => timeOf(forest.innermost(index)));
  const stalls = new PacedProbe(costs, byBlock);
  new StallModel(table, stalls).cost();
  for (const block of func.blocks) {
    if (byBlock[block.index] === outside) continue;
    for (let at = block.first; at !== undefined; at = at.next)
      byBlock[block.index].count(costs.kindOf(at), 1);
  }
  for (const cycle of forest.cycles.toReversed()) timeOf(cycle.parent).add(timeOf(cycle));
  const loops = forest.cycles.map(({ header, depth, index }) => ({
    header,
    figures: figuresOf(times[index], weightOfDepth(depth), outside.cycles),
  }));
  return { loops, stalls };
}

function figuresOf({ cycles, waiting, matrix, mix }: Time, trips: number, total: number): Figures {
  const counts = KINDS.map((kind) => [kind, mix.get(kind) ?? 0] as const);
  const share = (part: number, whole: number): number =>
    whole === 0 ? 0 : Math.round(Math.min(part / whole, 1) * 1000) / 1000;
  return {
    instructions: counts.reduce((sum, [, count]) => sum + count, 0),
    mix: Object.fromEntries(counts),
    cycles: Math.round(cycles / trips),
    matrixShare: share(matrix, cycles),
    waitShare: share(waiting, cycles),
    share: share(cycles, total),
  };
}

class PacedProbe extends StallProbe {
  /** By block: when the matrix unit is free, as the block was last left. */
  private readonly freeAfter: Float64Array;
  private freeAt = 0;
  private start = 0;
  private time = new Time();

  constructor(
    private readonly costs: Costs,
    private readonly times: readonly Time[],
  ) {
    super();
    this.freeAfter = new Float64Array(times.length);
  }

  override enter(block: number, from: number, now: number, weight: number): void {
    super.enter(block, from, now, weight);
    this.freeAt = from < 0 ? 0 : this.freeAfter[from];
    this.start = now;
    this.time = this.times[block];
  }

  override issue(instruction: Instruction, now: number): number {
    const { costs } = this;
    if (costs.kindOf(instruction) !== 'matrix') return now + costs.issueCyclesOf(instruction);
    const start = Math.max(now, this.freeAt);
    const busy = costs.latencyOf(instruction);
    this.freeAt = start + busy;
    this.time.matrix += busy * this.weight;
    return start + costs.issueCyclesOf(instruction);
  }

  override stall(step: Step, cycles: number, awaited: Step): void {
    super.stall(step, cycles, awaited);
    this.time.waiting += cycles * this.weight;
  }

  leave(block: number, now: number): void {
    this.freeAfter[block] = this.freeAt;
    this.time.cycles += (now - this.start) * this.weight;
  }
}

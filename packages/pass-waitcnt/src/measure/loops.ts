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
  const total = times.length > 0 ? slowestPath(table, stalls.cyclesByBlock) : 0;
  const loops = forest.cycles.map(({ header, depth, index }) => ({
    header,
    figures: figuresOf(times[index], weightOfDepth(depth), total),
  }));
  return { loops, stalls };
}

/**
 * The cycles of the slowest way through the function, with each loop on it taken whole. The sum of
 * all blocks would count every one of a GEMM's many epilogues, of which a wave runs one.
 */
function slowestPath({ cycles: forest, func }: StepTable, cyclesByBlock: Float64Array): number {
  const { order, position } = forest;
  const arrivals = new Float64Array(cyclesByBlock.length);
  let slowest = 0;
  for (let start = 0, end; start < order.length; start = end) {
    end = forest.innermost(order[start])?.end ?? start + 1;
    const blocks = order.slice(start, end);
    const arrival = blocks.reduce((latest, block) => Math.max(latest, arrivals[block]), 0);
    const departure = blocks.reduce((time, block) => time + cyclesByBlock[block], arrival);
    for (const next of blocks.flatMap((block) => func.graph.successors[block]))
      if (position[next] >= end) arrivals[next] = Math.max(arrivals[next], departure);
    slowest = Math.max(slowest, departure);
  }
  return slowest;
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
  /** Over all of a block's modelled runs. */
  readonly cyclesByBlock: Float64Array;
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
    this.cyclesByBlock = new Float64Array(times.length);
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
    const cycles = (now - this.start) * this.weight;
    this.time.cycles += cycles;
    this.cyclesByBlock[block] += cycles;
  }
}

import { execEffectsCapability } from '../capabilities/exec-effects.js';
import { instructionsCapability, type RegisterRange } from '../capabilities/instructions.js';
import { solveDataflow } from '../graph/dataflow.js';
import type { Block, Func, Instruction } from '../model/model.js';
import type { Analysis } from '../plugin/pass.js';
import { runsOff, scalarLimitOf, type MachineFacts } from './facts.js';
import { covers, emptySet, mark, union, type RegisterSet } from './register-set.js';

/**
 * Which scalar registers may be read before they are written. It is worked out afresh rather than
 * taken from MIR's `liveins`, which assembly lacks and edited MIR may have wrong.
 */
export interface ScalarLiveness {
  atStartOf(block: Block): RegisterSet;
  /** What is live just ahead of each of these instructions. */
  before(instructions: ReadonlySet<Instruction>): Map<Instruction, RegisterSet>;
}

/** A pass that uses it needs the `instructions` and `exec-effects` capabilities. */
export const scalarLiveness: Analysis<ScalarLiveness> = {
  name: 'scalar-liveness',
  compute: (func, context) =>
    new SolvedLiveness(func, {
      instructions: context.capability(instructionsCapability),
      effects: context.capability(execEffectsCapability),
    }),
};

class SolvedLiveness implements ScalarLiveness {
  private readonly limit: number;
  private readonly liveOut: readonly (RegisterSet | undefined)[];
  private readonly liveIn: (RegisterSet | undefined)[];

  constructor(
    private readonly func: Func,
    private readonly machine: MachineFacts,
  ) {
    const { instructions } = machine;
    this.limit = scalarLimitOf(instructions);
    this.liveIn = new Array<undefined>(func.blocks.length).fill(undefined);
    const none = emptySet(this.limit);
    const all = none.map(() => -1);
    this.liveOut = solveDataflow<RegisterSet>(func.graph, {
      direction: 'backward',
      seeds: new Map(
        func.blocks.map((block) => [block.index, runsOff(block, instructions) ? all : none]),
      ),
      transfer: (node, out) => (this.liveIn[node] = this.walk(func.blocks[node], out)),
      join: union,
    });
  }

  atStartOf(block: Block): RegisterSet {
    return this.liveIn[block.index] ?? new Int32Array(0);
  }

  before(instructions: ReadonlySet<Instruction>): Map<Instruction, RegisterSet> {
    const found = new Map<Instruction, RegisterSet>();
    for (const { index } of new Set([...instructions].map(({ block }) => block))) {
      const live = this.liveOut[index]?.slice() ?? new Int32Array(0);
      for (let at = this.func.blocks[index].last; at !== undefined; at = at.previous) {
        this.stepBack(at, live);
        if (instructions.has(at)) found.set(at, live.slice());
      }
    }
    return found;
  }

  private walk(block: Block, out: RegisterSet): RegisterSet {
    const live = out.slice();
    for (let at = block.last; at !== undefined; at = at.previous) this.stepBack(at, live);
    // Sharing an unchanged set saves an object for each block that leaves it alone.
    return covers(live, out) && covers(out, live) ? out : live;
  }

  private stepBack(instruction: Instruction, live: RegisterSet): void {
    const { instructions, effects } = this.machine;
    const { known, flow } = instructions.describe(instruction);
    if (!known || flow === 'call' || flow === 'indirect') {
      live.fill(-1);
      return;
    }
    const { reads, writes, partialWrites } = effects.registers(instruction);
    if (flow === 'return') this.mark(live, effects.liveAfterReturn(instruction), true);
    const whole =
      partialWrites.length === 0 ? writes : writes.filter((w) => !partialWrites.includes(w));
    this.mark(live, whole, false);
    this.mark(live, reads, true);
  }

  private mark(live: RegisterSet, ranges: readonly RegisterRange[], isLive: boolean): void {
    for (let at = 0; at < ranges.length; at++) mark(live, ranges[at], isLive, this.limit);
  }
}

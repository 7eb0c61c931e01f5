import type { IdleBehaviour, Instruction } from '@gpuc/ir';
import { mention, type Refusal } from './refusal.js';

export interface CostOptions {
  readonly threshold: number;
  readonly weights: boolean;
}

/** Adds up what code costs with no lane on, to say when a branch over it is the cheaper. */
export class Cost {
  private instructions = 0;
  private cycles = 0;

  constructor(
    private readonly options: CostOptions,
    private readonly takenBranchCycles: number,
    /** The chance that a lane is on, so that the branch is not taken. */
    private readonly entryChance: number,
  ) {}

  /** Why the branch pays, once it does. */
  add(instruction: Instruction, { cost, cycles }: IdleBehaviour): Refusal | undefined {
    if (cost === 'none') return undefined;
    this.instructions++;
    this.cycles += cycles;
    if (cost === 'wait') return pays(() => `${mention(instruction)} waits`);
    if (cost === 'memory' && !this.options.weights) {
      return pays(() => `${mention(instruction)} takes its time even with no lane on`);
    }
    return this.verdict();
  }

  verdict(): Refusal | undefined {
    const { cycles, entryChance, options } = this;
    if (!options.weights) {
      const tooMany = this.instructions >= options.threshold;
      return tooMany ? pays(() => `it skips ${options.threshold} instructions or more`) : undefined;
    }
    const withoutBranch = (1 - entryChance) * cycles;
    const withBranch = (1 - entryChance) * this.takenBranchCycles + entryChance;
    return withoutBranch > withBranch ? pays(() => `it skips ${cycles} cycles or more`) : undefined;
  }
}

function pays(reason: () => string): Refusal {
  return { rule: 'skip-pays', reason };
}

import {
  firstRegister,
  registerRange,
  type Block,
  type Func,
  type Instruction,
  type Skip,
  type SourceEdits,
} from '@gpuc/ir';
import type { MachineFacts, ScalarLiveness } from '@gpuc/ir/machine';
import { Cost, type CostOptions } from './cost.js';
import { firstLiveChange, IdleWave, type Change } from './idle-wave.js';
import { mention, type Refusal } from './refusal.js';

/** Bounds the code that is examined for one branch, since with `weights` its cost sets no limit. */
const MOST_STEPS = 2000;

export interface Decision {
  readonly skip: Skip;
  /** Undefined if the branch goes. */
  refusal: Refusal | undefined;
}

/** Decides the fate of each skip in a function, without editing it. */
export class RemovalPlanner {
  private readonly removed = new Set<Instruction>();
  private readonly entries: ReadonlySet<number>;

  constructor(
    private readonly func: Func,
    private readonly machine: MachineFacts,
    private readonly liveness: () => ScalarLiveness,
    private readonly options: CostOptions,
    private readonly edits: SourceEdits | undefined,
  ) {
    this.entries = new Set(machine.effects.entries(func).map(({ index }) => index));
  }

  /** In layout order. Inner skips are decided first, as one that stays keeps those around it. */
  plan(): Decision[] {
    const decisions: Decision[] = [];
    for (const block of this.func.blocks.toReversed()) {
      const skip = this.skipEnding(block);
      if (skip === undefined) continue;
      const refusal = this.judge(skip);
      if (refusal === undefined) this.removed.add(skip.branch);
      decisions.push({ skip, refusal });
    }
    for (const decision of decisions) decision.refusal ??= this.refusalOfCopies(decision.skip);
    return decisions.reverse();
  }

  private skipEnding({ last }: Block): Skip | undefined {
    const { effects } = this.machine;
    return last && (effects.skipAt(last) ?? (last.previous && effects.skipAt(last.previous)));
  }

  private judge(skip: Skip): Refusal | undefined {
    const body: Instruction[] = [];
    const refusal = this.collectBody(skip, body) ?? this.findChange(skip, body);
    const obstacle = refusal === undefined ? this.edits?.obstacle('erase', skip.branch) : undefined;
    return obstacle === undefined ? refusal : { rule: 'skip-fixed', reason: () => obstacle };
  }

  /** Follows the skipped code, which must be cheap, harmless and run straight to the target. */
  private collectBody(skip: Skip, body: Instruction[]): Refusal | undefined {
    const { effects, instructions } = this.machine;
    const { blocks, graph } = this.func;
    const cost = new Cost(this.options, effects.takenBranchCycles(), skip.entryChance);
    const limit = Math.max(MOST_STEPS, 4 * this.options.threshold);
    if (skip.body.index > skip.target.index || skip.target.index <= skip.branch.block.index) {
      return { rule: 'skip-shape', reason: () => 'it does not jump forward over its body' };
    }
    for (let index = skip.body.index; index < skip.target.index; index++) {
      for (let at = blocks[index].first; at !== undefined; at = at.next) {
        if (this.removed.has(at)) continue;
        const idle = effects.idle(at);
        const refusal =
          refusalOf(at, idle.effect, instructions.describe(at).flow) ?? cost.add(at, idle);
        if (refusal !== undefined) return refusal;
        body.push(at);
      }
      if (!graph.successors[index].includes(index + 1)) {
        return { rule: 'skip-shape', reason: () => 'the skipped code jumps elsewhere' };
      }
      if (body.length + index - skip.body.index > limit) {
        return { rule: 'skip-pays', reason: () => 'it skips too much code to examine' };
      }
    }
    return cost.verdict();
  }

  private findChange({ branch, target }: Skip, body: readonly Instruction[]): Refusal | undefined {
    const { instructions, effects } = this.machine;
    const writesScalar = (at: Instruction): boolean =>
      effects.registers(at).writes.some((w) => !instructions.isVectorRegister(firstRegister(w)));
    if (!body.some(writesScalar)) return undefined;
    const wave = new IdleWave(branch, this.machine, this.entries);
    for (const instruction of body) {
      wave.run(instruction);
      if (wave.isIdle) continue;
      return { rule: 'skip-exec', reason: () => `${mention(instruction)} may turn lanes on` };
    }
    // Any value will do where the branch would have left an undefined one.
    const changes = wave.changes().filter(({ wasUndefined }) => !wasUndefined);
    if (changes.length === 0) return undefined;
    const change = firstLiveChange(changes, this.liveness().atStartOf(target));
    return change && liveChange(change, this.machine);
  }

  /** A line in a macro goes from every expansion or from none. */
  private refusalOfCopies({ branch }: Skip): Refusal | undefined {
    const copies = this.edits?.copiesOf(branch) ?? [];
    if (copies.every((copy) => this.removed.has(copy))) return undefined;
    return { rule: 'skip-fixed', reason: () => 'another expansion of its line may need it' };
  }
}

function refusalOf(at: Instruction, effect: string | undefined, flow: string): Refusal | undefined {
  if (effect !== undefined)
    return { rule: 'skip-effect', reason: () => `${mention(at)} ${effect}` };
  if (flow !== 'branch') return undefined;
  return { rule: 'skip-shape', reason: () => `${mention(at)} is a conditional branch` };
}

export function liveChange({ register, writer }: Change, { instructions }: MachineFacts): Refusal {
  const name = instructions.registerName(registerRange(register, 1));
  const reason = (): string => `${mention(writer)} changes ${name}, which is read later`;
  return { rule: 'skip-live', reason };
}

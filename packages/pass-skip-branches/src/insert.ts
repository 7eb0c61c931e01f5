import {
  rangesOverlap,
  type Func,
  type FunctionCounters,
  type Instruction,
  type Shortcut,
} from '@gpuc/ir';
import type { MachineFacts, ScalarLiveness } from '@gpuc/ir/machine';
import { Cost, type CostOptions } from './cost.js';
import { firstLiveChange, IdleWave, type Change } from './idle-wave.js';
import { mention, type Refusal } from './refusal.js';
import { bypass, PendingOperations, type Bypassed } from './pending.js';
import { liveChange } from './remove.js';

/** Bounds how many masked stretches can share an instruction, and so the work. */
const MOST_NESTED_MASKS = 32;
/** In a truth table: the cases in which either input is set. */
const UNION = 0b1110;
const COPY = 0b1010;

/** Costly code that runs under a mask and has no branch over it. */
export interface Proposal {
  readonly after: Instruction;
  /** Where lanes come on again; undefined if a refusal came first. */
  readonly before: Instruction | undefined;
  readonly changes: readonly Change[];
  readonly bypassed: Bypassed;
  refusal: Refusal | undefined;
}

/** Finds where a function lacks a skip, without editing it. */
export class InsertionPlanner {
  private readonly entries: ReadonlySet<number>;

  constructor(
    private readonly func: Func,
    private readonly machine: MachineFacts,
    private readonly liveness: () => ScalarLiveness,
    private readonly options: CostOptions,
    private readonly counters: FunctionCounters,
  ) {
    this.entries = new Set(machine.effects.entries(func).map(({ index }) => index));
  }

  plan(): Proposal[] {
    const proposals: Proposal[] = [];
    for (const block of this.func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const after = this.narrowsExec(at) ? this.endOfMaskCode(at) : undefined;
        const proposal = after && this.follow(after);
        if (proposal !== undefined) proposals.push(proposal);
      }
    }
    const shortcuts = proposals.filter(isShortcut);
    if (shortcuts.length > 0) this.vet(shortcuts);
    return proposals;
  }

  private writesExec(instruction: Instruction): boolean {
    const { instructions, effects } = this.machine;
    const { writes } = effects.registers(instruction);
    return writes.some((range) => rangesOverlap(range, instructions.exec));
  }

  private narrowsExec(instruction: Instruction): boolean {
    if (!this.writesExec(instruction)) return false;
    const { effects } = this.machine;
    const operation = effects.bitwise(instruction);
    if (operation === undefined) return effects.lanes(instruction).clearsIdleLanes;
    if (operation.table !== COPY)
      return operation.table !== 'select' && (operation.table & UNION) !== UNION;
    // A copy usually brings back a saved mask, unless the mask has just been worked out.
    const { register } = operation.left;
    const { previous } = instruction;
    const recent = [previous, previous?.previous].map((at) => at && effects.bitwise(at));
    return recent.some((made) => register !== undefined && made?.results.includes(register));
  }

  /** The branch goes after the arithmetic that saves the mask of the other lanes. */
  private endOfMaskCode(write: Instruction): Instruction | undefined {
    const { effects, instructions } = this.machine;
    const usesExec = (at: Instruction): boolean =>
      effects.registers(at).reads.some((range) => rangesOverlap(range, instructions.exec));
    let last = write;
    for (let at = last.next; at !== undefined; at = at.next) {
      if (instructions.describe(at).flow !== 'next' || this.writesExec(at)) return undefined;
      if (effects.bitwise(at) === undefined || !usesExec(at)) break;
      last = at;
    }
    return last;
  }

  /** Takes the path of a wave with no lane on, until lanes come on again or the wave ends. */
  private follow(after: Instruction): Proposal | undefined {
    const { effects, instructions } = this.machine;
    const wave = new IdleWave(after, this.machine, this.entries);
    const cost = new Cost(this.options, effects.takenBranchCycles(), 0.5);
    const bypassed = { waits: 0, issues: 0 };
    let costly = false;
    let masks = 0;
    let changes: Change[] = [];
    const result = (before?: Instruction, refusal?: Refusal): Proposal | undefined =>
      costly ? { after, before, changes, bypassed, refusal } : undefined;

    for (let at = this.successorOf(after); at !== undefined; at = this.successorOf(at)) {
      const { flow } = instructions.describe(at);
      const writesExec = this.writesExec(at);
      if (flow === 'end' || writesExec) changes = wave.changes();
      wave.run(at);
      if (flow === 'end' || (writesExec && !wave.isIdle)) return result(at);
      const idle = effects.idle(at);
      const skips = effects.skipAt(at) !== undefined;
      if (!idle.mayBeLeftOut || (flow === 'branch' && !skips)) {
        const culprit = at;
        const reason = (): string =>
          `${mention(culprit)} ${idle.effect ?? 'is a conditional branch'}`;
        return result(undefined, { rule: 'skip-effect', reason });
      }
      if ((writesExec || flow !== 'next') && ++masks > MOST_NESTED_MASKS) break;
      if (!skips) costly ||= cost.add(at, idle) !== undefined;
      bypass(bypassed, this.counters.effects(at));
    }
    return undefined;
  }

  /** What runs next with no lane on, if it lies ahead. */
  private successorOf(instruction: Instruction): Instruction | undefined {
    const { blocks, graph } = this.func;
    const skip = this.machine.effects.skipAt(instruction);
    if (skip === undefined && instruction.next !== undefined) return instruction.next;
    let { index } = instruction.block;
    for (
      let next = skip ? [skip.target.index] : graph.successors[index];
      ;
      next = graph.successors[index]
    ) {
      if (next.length !== 1 || next[0] <= index) return undefined;
      [index] = next;
      if (blocks[index].first !== undefined) return blocks[index].first;
    }
  }

  private vet(shortcuts: readonly (Proposal & Shortcut)[]): void {
    const { func, machine } = this;
    const live = this.liveness().before(new Set(shortcuts.map((s) => s.before)));
    const starts = new Set(shortcuts.map(({ after }) => after));
    const pending = new PendingOperations(func, this.counters, machine.instructions, starts);
    for (const shortcut of shortcuts) {
      const { after, before, changes, bypassed } = shortcut;
      const change = firstLiveChange(changes, live.get(before) ?? new Int32Array(0));
      const ends = machine.instructions.describe(before).flow === 'end';
      const counter = ends ? undefined : pending.conflict(after, bypassed);
      const obstacle = machine.effects.obstacleTo(shortcut);
      if (change !== undefined) shortcut.refusal = liveChange(change, machine);
      else if (counter !== undefined) shortcut.refusal = pendingOn(counter);
      else if (obstacle !== undefined)
        shortcut.refusal = { rule: 'skip-fixed', reason: () => obstacle };
    }
  }
}

export function isShortcut(proposal: Proposal): proposal is Proposal & Shortcut {
  return proposal.before !== undefined && proposal.refusal === undefined;
}

function pendingOn(counter: string): Refusal {
  const reason = (): string =>
    `an earlier operation may be pending on ${counter}, and later waits may rely on the skipped code`;
  return { rule: 'skip-waits', reason };
}

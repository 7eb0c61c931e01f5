import {
  dominators,
  findCycles,
  NO_WAIT,
  type CounterEffects,
  type CycleForest,
  type DominatorTree,
  type Fixup,
  type Func,
  type FunctionCounters,
  type Instruction,
  type Instructions,
  type Mark,
  type Need,
  type RegisterAccesses,
  type WaitCounts,
} from '@gpuc/ir';
import { stricter } from './counts.js';
import { NO_SETTINGS, type RuleSettings } from './rules.js';

const NONE: readonly never[] = [];
const NO_ACCESSES: RegisterAccesses = { reads: NONE, writes: NONE };

export const NO_EFFECTS: CounterEffects = {
  role: 'code',
  isPlain: true,
  wait: undefined,
  needs: NONE,
  follows: NONE,
  fixups: NONE,
  finishes: NONE,
  clears: undefined,
  events: NONE,
  needsAfter: NONE,
  hidesResults: false,
  problem: undefined,
};

/** An instruction that runs, or the end of a block that has no terminator: a place for a wait. */
export class Step {
  needs: readonly Need[];
  fixups: readonly Fixup[];
  /** What must hold here unless it is met already: soft waits, and waits that have been sunk. */
  soft: WaitCounts | undefined = undefined;
  /** A sunk wait that must be written here even if it is met. */
  kept: WaitCounts | undefined = undefined;
  /** The waits directly ahead of it that are to be rewritten or removed. */
  spare: readonly Instruction[] = NONE;
  /** Pending entries, by key, to be awaited here for the sake of a later step. */
  early: readonly number[] = NONE;
  /** Whether a wait has been sunk past it, so that every rule that held must still hold. */
  exposed = false;
  accesses: RegisterAccesses | undefined = undefined;
  /** True only if it has no effects, needs, fix-ups or soft waits. */
  isPlain: boolean;

  constructor(
    readonly index: number,
    readonly block: number,
    readonly instruction: Instruction | undefined,
    public effects: CounterEffects,
  ) {
    this.needs = effects.needs;
    this.fixups = effects.fixups;
    this.isPlain = effects.isPlain;
  }
}

/** A function as the analysis sees it: its steps, numbered block by block. */
export class StepTable {
  /** By step: the instruction, or undefined for the end of a block. */
  readonly code: (Instruction | undefined)[];
  /** By step; undefined for one that its effects say all about, as most, until `stepAt` is asked. */
  readonly madeSteps: (Step | undefined)[];
  /** By step, for those that are not made. */
  readonly unmadeEffects: CounterEffects[];
  /** Block b has the steps from `starts[b]` up to `starts[b + 1]`; its last is its exit. */
  readonly starts: number[] = [];
  /** The marks that something here asks about; no other is tracked. */
  readonly usedMarks = new Set<Mark>();
  /** How far to count the operations on a counter: one past the loosest soft wait. */
  depthLimit = 0;
  readonly unknown: Step[] = [];
  readonly withSpareWaits: Step[] = [];
  readonly withNeeds: Step[] = [];
  private indexById: Int32Array | undefined;
  private size = 0;
  private hasMadeAll = false;
  private forest: CycleForest | undefined;
  private tree: DominatorTree | undefined;

  constructor(
    readonly func: Func,
    readonly facts: FunctionCounters,
    readonly instructions: Instructions,
    private readonly optionalRules: boolean,
    readonly settings: RuleSettings = NO_SETTINGS,
  ) {
    const most = func.instructionIdLimit + func.blocks.length;
    this.code = new Array<undefined>(most).fill(undefined);
    this.madeSteps = new Array<undefined>(most).fill(undefined);
    this.unmadeEffects = new Array<CounterEffects>(most).fill(NO_EFFECTS);
    const entryNeeds = new Map(facts.entries.map(({ block, needs }) => [block.index, needs]));
    for (const block of func.blocks) {
      this.starts.push(this.size);
      this.addBlock(block.index, block.first, entryNeeds.get(block.index) ?? NONE);
    }
    this.starts.push(this.size);
    this.code.length = this.madeSteps.length = this.size;
  }

  get steps(): readonly Step[] {
    if (!this.hasMadeAll) this.code.forEach((_, index) => this.stepAt(index));
    this.hasMadeAll = true;
    return this.madeSteps as Step[];
  }

  /** Of every block, whether or not an entry reaches it. */
  get cycles(): CycleForest {
    const { graph } = this.func;
    return (this.forest ??= findCycles(graph, graph.successors.keys()));
  }

  get dominators(): DominatorTree {
    const { func, facts } = this;
    return (this.tree ??= dominators(
      func.graph,
      facts.entries.map(({ block }) => block.index),
    ));
  }

  /** The last place in a block where a wait can stand. */
  exitOf(block: number): Step {
    return this.stepAt(this.starts[block + 1] - 1);
  }

  stepAt(index: number): Step {
    const made = this.madeSteps[index];
    if (made !== undefined) return made;
    return (this.madeSteps[index] = new Step(
      index,
      this.blockAt(index),
      this.code[index],
      this.unmadeEffects[index],
    ));
  }

  effectsAt(index: number): CounterEffects {
    return this.madeSteps[index]?.effects ?? this.unmadeEffects[index];
  }

  stepOf({ id }: Instruction): Step | undefined {
    if (this.indexById === undefined) {
      const indexById = (this.indexById = new Int32Array(this.func.instructionIdLimit).fill(-1));
      this.code.forEach((instruction, index) => instruction && (indexById[instruction.id] = index));
    }
    return this.indexById[id] >= 0 ? this.stepAt(this.indexById[id]) : undefined;
  }

  /** Decoding operands is the main cost, so it is put off until a register is pending. */
  accessesOf(step: Step): RegisterAccesses {
    const { instruction } = step;
    return (step.accesses ??= instruction ? this.facts.accesses(instruction) : NO_ACCESSES);
  }

  addSpareWaits(step: Step, waits: readonly Instruction[]): void {
    if (step.spare.length === 0) this.withSpareWaits.push(step);
    step.spare = step.spare.concat(waits);
  }

  addSoftWait(step: Step, counts: WaitCounts): void {
    step.isPlain = false;
    step.soft = stricter(step.soft, counts);
    for (const count of counts) {
      if (count !== NO_WAIT) this.depthLimit = Math.max(this.depthLimit, count + 1);
    }
  }

  keepWait(step: Step, counts: WaitCounts): void {
    step.isPlain = false;
    step.kept = stricter(step.kept, counts);
  }

  private blockAt(index: number): number {
    let low = 0;
    for (let high = this.starts.length - 1; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (this.starts[middle] <= index) low = middle;
      else high = middle;
    }
    return low;
  }

  private addBlock(block: number, first: Instruction | undefined, needs: readonly Need[]): void {
    const { facts, code } = this;
    let owed = needs;
    let soft: Instruction[] | undefined;
    for (let at = first; ; at = at.next) {
      const effects = at === undefined ? NO_EFFECTS : facts.effects(at);
      if (effects.isPlain && effects.role === 'code' && owed.length === 0 && soft === undefined) {
        code[this.size++] = at;
        if (at === undefined) return;
        continue;
      }
      const isLast = effects.role === 'terminator' && at?.next === undefined;
      const owesNothing = owed.length === 0 && soft === undefined;
      const isWhole =
        effects.role === 'wait' || (owesNothing && (effects.role === 'code' || isLast));
      if (isWhole && asksNothing(effects)) {
        this.unmadeEffects[this.size] = effects;
        code[this.size++] = at;
        if (at === undefined || isLast) return;
        continue;
      }
      if (at !== undefined && effects.role !== 'code' && effects.role !== 'terminator') {
        if (effects.role === 'wait') this.addStep(block, at, effects);
        if (effects.role === 'soft-wait') (soft ??= []).push(at);
        continue;
      }
      const step = this.addStep(block, at, effects);
      if (owed.length > 0) this.addNeeds(step, owed);
      if (soft !== undefined) this.absorbSoftWaits(step, soft);
      owed = effects.needsAfter;
      soft = undefined;
      if (at === undefined) return;
      if (effects.role === 'terminator' && !this.hasCodeAfter(at))
        return this.absorbTerminators(step, at.next);
    }
  }

  /** Hand-written MIR may go on after a terminator. */
  private hasCodeAfter(terminator: Instruction): boolean {
    for (let at = terminator.next; at !== undefined; at = at.next) {
      const { role } = this.facts.effects(at);
      if (role !== 'terminator' && role !== 'meta') return true;
    }
    return false;
  }

  private addStep(block: number, at: Instruction | undefined, effects: CounterEffects): Step {
    const step = new Step(this.size, block, at, effects);
    this.code[this.size] = at;
    this.madeSteps[this.size++] = step;
    if (effects.isPlain) return step;
    if (effects.needs.length > 0) {
      step.needs = NONE;
      this.addNeeds(step, effects.needs);
    }
    if (effects.fixups.length > 0) this.useMarksOf(effects.fixups);
    if (effects.clears?.unless !== undefined) this.usedMarks.add(effects.clears.unless);
    if (effects.problem !== undefined) this.unknown.push(step);
    return step;
  }

  private addNeeds(step: Step, needs: readonly Need[]): void {
    const wanted = needs.every(this.isWanted) ? needs : needs.filter(this.isWanted);
    step.isPlain = false;
    if (wanted.length === 0) return;
    if (step.needs.length === 0) this.withNeeds.push(step);
    step.needs = step.needs.length === 0 ? wanted : step.needs.concat(wanted);
    for (let at = 0; at < wanted.length; at++) {
      const { marks } = wanted[at];
      for (let mark = 0; mark < marks.length; mark++) this.usedMarks.add(marks[mark]);
    }
  }

  private readonly isWanted = ({ rule }: Need): boolean =>
    this.optionalRules ||
    rule.severity !== 'optional' ||
    (this.settings.ruleLevel(rule.name) ?? 'off') !== 'off';

  private useMarksOf(fixups: readonly Fixup[]): void {
    for (const { mark, unless } of fixups) this.usedMarks.add(mark).add(unless ?? mark);
  }

  private absorbSoftWaits(step: Step, waits: readonly Instruction[]): void {
    this.addSpareWaits(step, waits);
    for (const instruction of waits) {
      const { wait, needs } = this.facts.effects(instruction);
      this.addNeeds(step, needs);
      if (wait === undefined) continue;
      if (this.facts.keepsSoftWaits) this.keepWait(step, wait);
      else this.addSoftWait(step, wait);
    }
  }

  /** A wait between two terminators would be off the first one's path, so the first needs it all. */
  private absorbTerminators(step: Step, first: Instruction | undefined): void {
    for (let at = first; at !== undefined; at = at.next) {
      const { role, needs, fixups } = this.facts.effects(at);
      if (role === 'meta') continue;
      const { reads, writes } = this.facts.accesses(at);
      if (reads.length + writes.length > 0) {
        const own = this.accessesOf(step);
        step.accesses = { reads: [...own.reads, ...reads], writes: [...own.writes, ...writes] };
      }
      this.addNeeds(step, needs);
      this.useMarksOf(fixups);
      // An optimisation for one way out may be wrong for the other.
      step.fixups = step.fixups.concat(fixups.filter(({ rule }) => rule !== undefined));
    }
  }
}

/** Whether it may only wait, or start and finish operations. */
function asksNothing({ needs, fixups, needsAfter, clears, problem }: CounterEffects): boolean {
  const count = needs.length + fixups.length + needsAfter.length;
  return count === 0 && clears === undefined && problem === undefined;
}

import {
  firstRegister,
  NO_WAIT,
  registerCount,
  type CounterEffects,
  type EventKind,
  type Fixup,
  type MarkCondition,
  type RegisterRange,
  type WaitCounts,
  type WaitRule,
} from '@gpuc/ir';
import { noWait } from './counts.js';
import { Pending } from './pending.js';
import { ENTRY, type State } from './state.js';
import type { StepTable, Step } from './step-table.js';
import { FLAT_RULE, isSilenced, REGISTER_RULE, type Policy } from './rules.js';

/** How a step collides with an unfinished operation. `early` is on behalf of a later step. */
export type Collision = 'reads' | 'overwrites-result' | 'overwrites-source' | 'rule' | 'early';

export interface Hazard {
  readonly rule: WaitRule;
  readonly collision: Collision;
  readonly key: number;
  readonly kind: EventKind;
  /** The index of the step that started the operation, or `CALLER`. */
  readonly producer: number;
  readonly age: number;
  /** The loosest count that ends it. */
  readonly count: number;
  /** False if the policy leaves it. */
  readonly mended: boolean;
}

export interface DueFixup {
  readonly fixup: Fixup;
  readonly producer: number;
  readonly mended: boolean;
}

/** What a step lacks. */
export interface Demand {
  readonly step: Step;
  /** The wait that mends its hazards and keeps its soft waits, if it needs one. */
  readonly counts: WaitCounts | undefined;
  readonly hazards: readonly Hazard[];
  readonly fixups: readonly DueFixup[];
}

/** A wait for each step that is to have one. */
export type Plan = ReadonlyMap<Step, WaitCounts>;

const NONE: readonly never[] = [];

/** Carries a state through a block, as if each wait that is lacking were there. */
export class Walker {
  readonly pending: Pending;
  private hazards: Hazard[] = [];
  private demands: Demand[] = [];

  constructor(
    private readonly table: StepTable,
    private readonly policy: Policy,
    private readonly forgetsNothing: boolean,
    private readonly assumed: Plan | undefined,
    private readonly onEnded?: (wait: Step, producer: number) => void,
    private readonly afterStep?: (step: Step, pending: Pending) => void,
  ) {
    this.pending = new Pending(table);
  }

  /** Adds what the block lacks to `demands`, and returns the state at its end. */
  walk(block: number, state: State, demands: Demand[]): State {
    const { table, pending, assumed } = this;
    const { madeSteps, unmadeEffects, code, facts } = table;
    const end = table.starts[block + 1];
    pending.load(state);
    this.demands = demands;
    /** The registers that are owned; undefined after a step that may have changed them. */
    let owned: readonly number[] | undefined;
    for (let index = table.starts[block]; index < end; index++) {
      const step = madeSteps[index];
      if (step !== undefined && (!step.isPlain || step.early.length > 0 || assumed?.has(step))) {
        this.run(step);
        owned = undefined;
        continue;
      }
      if (step === undefined && !unmadeEffects[index].isPlain) {
        this.runUnmade(index, unmadeEffects[index]);
        owned = undefined;
        continue;
      }
      // Only its registers can matter.
      owned ??= pending.ownedRegisters();
      if (owned.length === 0) continue;
      const instruction = code[index];
      if (instruction === undefined) continue;
      if (step?.accesses === undefined && !facts.mayAccess(instruction, owned)) continue;
      const before = demands.length;
      this.run(step ?? table.stepAt(index));
      if (demands.length > before) owned = undefined;
    }
    return pending.save();
  }

  /** Most accesses and waits collide with nothing, and then need no `Step`. */
  private runUnmade(index: number, effects: CounterEffects): void {
    const { pending } = this;
    const isWatched = this.onEnded !== undefined || this.afterStep !== undefined;
    if (isWatched || (effects.role !== 'wait' && pending.ownsRegisters && this.mayCollide(index)))
      return this.run(this.table.stepAt(index));
    if (effects.wait !== undefined) pending.waitForAll(effects.wait);
    if (effects.finishes.length > 0) pending.finish(effects.finishes);
    for (let i = 0; i < effects.events.length; i++) pending.issue(effects.events[i], index);
  }

  private mayCollide(index: number): boolean {
    const { pending, table } = this;
    const instruction = table.code[index];
    if (instruction === undefined) return false;
    const { reads, writes, doubtfulReads } = table.facts.accesses(instruction);
    return (
      doubtfulReads !== undefined ||
      pending.ownsAny(0, reads) ||
      pending.ownsAny(0, writes) ||
      pending.ownsAny(pending.heldBase, writes)
    );
  }

  private run(step: Step): void {
    const { pending } = this;
    const { effects } = step;
    if (effects.wait !== undefined) {
      if (this.onEnded) for (const at of pending.endedBy(effects.wait)) this.onEnded(step, at);
      pending.waitForAll(effects.wait);
    }
    if (effects.role !== 'wait' && pending.ownsRegisters) this.findRegisterHazards(step);
    if (step.needs.length > 0 || step.early.length > 0) this.findOtherHazards(step);
    const hasWaits = step.soft !== undefined || step.kept !== undefined;
    if (this.hazards.length > 0 || hasWaits || step.fixups.length > 0) this.mend(step);
    const assumed = this.assumed?.get(step);
    if (assumed !== undefined) pending.waitForAll(assumed);
    if (effects.finishes.length > 0) pending.finish(effects.finishes);
    if (effects.clears !== undefined && this.entryFor(effects.clears) >= 0) {
      pending.clearMark(effects.clears.mark);
    }
    for (let i = 0; i < effects.events.length; i++) pending.issue(effects.events[i], step.index);
    this.afterStep?.(step, pending);
  }

  private findRegisterHazards(step: Step): void {
    const { reads, writes, doubtfulReads } = this.table.accessesOf(step);
    if (doubtfulReads) this.findIn(step, 0, doubtfulReads.range, 'reads', doubtfulReads.rule);
    for (let i = 0; i < reads.length; i++) this.findIn(step, 0, reads[i], 'reads');
    for (let i = 0; i < writes.length; i++) {
      this.findIn(step, 0, writes[i], 'overwrites-result');
      this.findIn(step, this.pending.heldBase, writes[i], 'overwrites-source');
    }
  }

  private findIn(
    step: Step,
    base: number,
    range: RegisterRange,
    collision: Collision,
    rule?: WaitRule,
  ): void {
    const { pending } = this;
    const first = base + firstRegister(range);
    const limit = first + registerCount(range);
    for (let entry = pending.firstFor(first); pending.isBelow(entry, limit); entry += ENTRY) {
      const kind = pending.kindAt(entry);
      if (collision !== 'reads' && step.effects.follows.includes(kind)) continue;
      this.addHazard(step, entry, rule ?? kind.registerRule ?? REGISTER_RULE, collision);
    }
  }

  private findOtherHazards(step: Step): void {
    const { pending } = this;
    for (const { rule, marks } of step.needs) {
      for (const mark of marks) {
        const resource = pending.markBase + mark;
        for (let at = pending.firstFor(resource); pending.isBelow(at, resource + 1); at += ENTRY) {
          this.addHazard(step, at, rule, 'rule');
        }
      }
    }
    for (const key of step.early) {
      const entry = pending.find(key);
      if (entry >= 0) this.addHazard(step, entry, REGISTER_RULE, 'early');
    }
  }

  private addHazard(step: Step, entry: number, broken: WaitRule, collision: Collision): void {
    const { pending } = this;
    const kind = pending.kindAt(entry);
    const isInDoubt = broken.severity === 'error' && pending.isLikelyDone(entry);
    const rule = isInDoubt ? (kind.likelyRule ?? FLAT_RULE) : broken;
    const last = this.hazards.at(-1);
    const isAlike = last?.rule === rule && last.collision === collision;
    this.hazards.push({
      rule,
      collision,
      key: pending.keyAt(entry),
      kind,
      producer: pending.producerAt(entry),
      age: pending.ageAt(entry),
      count: pending.countFor(entry),
      mended: isAlike ? last.mended : collision === 'early' || this.policy(rule, step),
    });
  }

  private mend(step: Step): void {
    const { hazards, pending } = this;
    if (hazards.length > 0) this.hazards = [];
    const counts = noWait(this.table.facts.counters);
    let waits = false;
    // One counter at a time, since a wait on one may imply another.
    for (let counter = 0; counter < counts.length; counter++) {
      let count = step.kept?.[counter] ?? NO_WAIT;
      const soft = step.soft?.[counter] ?? NO_WAIT;
      if (soft < pending.depthOf(counter)) count = Math.min(count, soft);
      for (const hazard of hazards) {
        if (hazard.kind.counter !== counter || !hazard.mended || hazard.count >= count) continue;
        if (pending.find(hazard.key) >= 0) count = hazard.count;
      }
      if (count === NO_WAIT) continue;
      pending.wait(counter, count);
      counts[counter] = count;
      waits = true;
    }
    if (!this.forgetsNothing) this.forgetWarnings(step, hazards);
    const fixups = step.fixups.length > 0 ? this.dueFixups(step) : NONE;
    if (!waits && hazards.length === 0 && fixups.length === 0) return;
    const found = hazards.length > 0 ? hazards : NONE;
    this.demands.push({ step, counts: waits ? counts : undefined, hazards: found, fixups });
  }

  /**
   * A warning that is left is said once; assuming a wait for it would hide other hazards. One that is
   * suppressed has not been said, so later steps must still meet it.
   */
  private forgetWarnings(step: Step, hazards: readonly Hazard[]): void {
    let asked: WaitRule | undefined;
    let isSaid = false;
    for (const { mended, rule, key } of hazards) {
      if (mended || rule.incomplete) continue;
      if (rule !== asked) isSaid = !isSilenced(this.table.settings, (asked = rule), step);
      if (isSaid) this.pending.forget(this.pending.find(key));
    }
  }

  private dueFixups(step: Step): DueFixup[] {
    const due: DueFixup[] = [];
    for (const fixup of step.fixups) {
      const entry = this.entryFor(fixup);
      if (entry < 0) continue;
      const mended = fixup.rule === undefined || this.policy(fixup.rule, step);
      due.push({ fixup, producer: this.pending.producerAt(entry), mended });
      const isUnsaid =
        !mended && fixup.rule !== undefined && isSilenced(this.table.settings, fixup.rule, step);
      if (!isUnsaid) this.pending.clearMark(fixup.mark);
    }
    return due;
  }

  /** The entry that makes the condition hold, or -1. */
  private entryFor({ mark, unless }: MarkCondition): number {
    if (unless !== undefined && this.pending.findMark(unless) >= 0) return -1;
    return this.pending.findMark(mark);
  }
}

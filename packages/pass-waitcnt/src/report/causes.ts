import { NO_WAIT, type EventKind } from '@gpuc/ir';
import { CALLER } from '../analysis/state.js';
import type { StepTable, Step } from '../analysis/step-table.js';
import type { Problem } from '../analysis/solve.js';
import type { Hazard } from '../analysis/walker.js';
import { Witnesses, type Witness } from './witness.js';
import { leadingHazard, producerOf } from './wording.js';

/** How many of the latest findings are tried as the place of a wait that cures a later hazard. */
const CANDIDATES = 16;

/** The hazards of one rule at one step, and the later ones that have the same cause. */
export interface Finding {
  readonly step: Step;
  readonly hazard: Hazard;
  readonly hazards: readonly Hazard[];
  readonly witness: Witness | undefined;
  /** What the last wait on the path should ask for, to serve the later ones too. */
  tightenTo: number;
  /** The count that cures them all in one wait ahead of `step`; undefined if there is none. */
  countForAll: number | undefined;
  readonly later: Step[];
}

/** Sorts a function's hazards by cause: those that one repair would cure make one finding. */
export class Causes {
  private readonly table: StepTable;
  private readonly witnesses: Witnesses;
  private readonly byCause = new Map<string, Finding>();
  /** By rule and counter. */
  private readonly latest = new Map<string, Finding[]>();
  /** By queue: how many of its operations start ahead of each step. */
  private readonly started = new Map<number, Int32Array>();

  constructor(problem: Problem) {
    this.table = problem.table;
    this.witnesses = new Witnesses(problem);
  }

  /** The finding for the hazards of one rule at a step, unless an earlier one stands for them. */
  add(step: Step, hazards: readonly Hazard[]): Finding | undefined {
    const hazard = leadingHazard(hazards);
    const { rule, producer, kind, age } = hazard;
    const group = `${rule.name} ${rule.severity} ${kind.counter}`;
    const latest = this.latest.get(group) ?? [];
    const operation = `${rule.name} ${rule.severity} operation ${producer}`;
    let same =
      this.byCause.get(operation) ??
      latest.findLast((first) => this.countAt(first.step, step, hazards) !== undefined);
    // A path is needed only for a new finding, or to say how far to tighten an earlier one's wait.
    const needsPath = same === undefined || same.witness?.lastWait !== undefined;
    const witness = needsPath ? this.witnesses.find(producer, kind, step, age) : undefined;
    const finding = findingAt(step, hazards, witness);
    const causes = needsPath ? [operation, ...this.causesOf(finding)] : [operation];
    same ??= causes.map((cause) => this.byCause.get(cause)).find(Boolean);
    for (const cause of causes)
      if (!this.byCause.has(cause)) this.byCause.set(cause, same ?? finding);
    if (same !== undefined) return void this.absorb(same, finding);
    this.latest.set(group, [...latest.slice(1 - CANDIDATES), finding]);
    return finding;
  }

  private causesOf({ step, hazard, witness }: Finding): string[] {
    const { table } = this;
    const { rule, producer, kind, collision } = hazard;
    const wait = witness?.lastWait?.step;
    const causes = wait === undefined ? [] : [`wait ${wait.index}`];
    // Each round of a repetition has steps of its own, but its author has one thing to mend.
    const lines = [step, wait ?? producerOf(table, producer)].map((at) => at && linesOf(at));
    if (table.facts.isSource) causes.push(`lines ${lines.join(' ')}`);
    // So has each call of a subroutine, where one wait would serve all of its callers.
    if (table.facts.isSource && collision === 'rule') causes.push(`at ${lines[0]}`);
    return causes.map((cause) => `${rule.name} ${rule.severity} ${kind.counter} ${cause}`);
  }

  private absorb(first: Finding, next: Finding): void {
    first.later.push(next.step);
    const count = this.countAt(first.step, next.step, next.hazards, first.hazard.kind.counter);
    first.countForAll =
      count === undefined || first.countForAll === undefined
        ? undefined
        : Math.min(first.countForAll, count);
    const wait = first.witness?.lastWait?.step;
    if (wait === undefined) return;
    const tightenTo =
      next.witness?.lastWait?.step === wait
        ? next.tightenTo
        : this.countAt(wait, next.step, next.hazards);
    first.tightenTo = Math.min(first.tightenTo, tightenTo ?? NO_WAIT);
  }

  /**
   * A count with which one wait at `place` ends the hazards of a later step. Undefined unless every
   * path from their operations to that step passes the place. Across blocks it is simply zero.
   */
  private countAt(
    place: Step,
    step: Step,
    hazards: readonly Hazard[],
    counter = hazards[0].kind.counter,
  ): number | undefined {
    if (place === step || !this.dominates(place, step)) return undefined;
    const isLocal = place.block === step.block;
    let least = NO_WAIT;
    for (const { producer, kind, count } of hazards) {
      const start = producer === CALLER ? undefined : this.table.stepAt(producer);
      const startsLater =
        start !== undefined &&
        (isLocal
          ? start.index >= place.index && start.index < step.index
          : this.dominates(place, start));
      if (startsLater || kind.counter !== counter) return undefined;
      least = Math.min(least, isLocal ? count - this.startedBetween(place, step, kind) : 0);
    }
    return Math.max(least, 0);
  }

  private dominates(first: Step, second: Step): boolean {
    if (first.block === second.block) return first.index <= second.index;
    return this.table.dominators.dominates(first.block, second.block);
  }

  private startedBetween(from: Step, to: Step, { queue }: EventKind): number {
    let sums = this.started.get(queue);
    if (sums === undefined) {
      const { length } = this.table.code;
      this.started.set(queue, (sums = new Int32Array(length + 1)));
      for (let index = 0; index < length; index++) {
        const { events } = this.table.effectsAt(index);
        sums[index + 1] = sums[index] + events.filter(({ kind }) => kind.queue === queue).length;
      }
    }
    return sums[to.index] - sums[from.index];
  }
}

export function findingAt(step: Step, hazards: readonly Hazard[], witness?: Witness): Finding {
  const hazard = leadingHazard(hazards);
  const tightenTo = Math.min(witness?.lastWait?.age ?? NO_WAIT, hazard.count);
  const counts = hazards.filter(({ kind }) => kind.counter === hazard.kind.counter);
  const countForAll = counts.reduce((least, { count }) => Math.min(least, count), NO_WAIT);
  return { step, hazard, hazards, witness, tightenTo, countForAll, later: [] };
}

/** The same for all rounds of a repetition, but not for two uses of a macro. */
function linesOf({ instruction, index }: Step): string {
  if (instruction === undefined) return String(index);
  const { location } = instruction;
  const positions = [location, ...(location.macroStack ?? []).map(({ position }) => position)];
  return positions.map(({ file, line }) => `${file}:${line}`).join();
}

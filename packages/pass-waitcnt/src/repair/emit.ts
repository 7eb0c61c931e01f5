import { NO_WAIT, type FunctionCounters, type Instruction, type WaitCounts } from '@gpuc/ir';
import { noWait, sameCounts, stricter, waitsForAnything } from '../analysis/counts.js';
import type { StepTable, Step } from '../analysis/step-table.js';
import type { WaitSites } from './sites.js';
import type { Solution } from '../analysis/solve.js';
import type { Demand } from '../analysis/walker.js';

export type ChangeKind =
  | 'inserted'
  | 'tightened'
  /** A soft wait that became an ordinary one. */
  | 'kept'
  /** A soft wait that was met already, or merged into another. */
  | 'dropped'
  /** A written wait that was loosened or moved. */
  | 'relaxed'
  | 'fixup';

export interface Change {
  readonly kind: ChangeKind;
  readonly instruction: Instruction;
  readonly demand: Demand | undefined;
}

export interface Outcome {
  readonly changes: Change[];
  /** What could not be written, and why. */
  readonly failures: { readonly demand: Demand; readonly obstacle: string }[];
}

/** Writes a solution into the function. */
export function emit(table: StepTable, solution: Solution, sites: WaitSites): Outcome {
  const writer = new Writer(table, sites);
  const demands = new Map(solution.demands.map((demand) => [demand.step, demand]));
  const steps = new Set([...solution.plan.keys(), ...demands.keys()]);
  for (const step of table.withSpareWaits) steps.add(step);
  for (const step of [...steps].sort((a, b) => a.index - b.index)) {
    writer.write(step, solution.plan.get(step), demands.get(step));
  }
  return writer.outcome;
}

class Writer {
  readonly outcome: Outcome = { changes: [], failures: [] };
  private readonly facts: FunctionCounters;
  private demand: Demand | undefined;
  /** Spare waits whose step is yet to be written. They may still go, so no need can rest on them. */
  private readonly unsettled: Set<Instruction>;

  constructor(
    private readonly table: StepTable,
    private readonly sites: WaitSites,
  ) {
    this.facts = table.facts;
    this.unsettled = new Set([...table.withSpareWaits].flatMap(({ spare }) => spare));
  }

  write(step: Step, counts: WaitCounts | undefined, demand: Demand | undefined): void {
    this.demand = demand;
    const owed = counts === undefined ? noWait(this.facts.counters) : [...counts];
    if (counts !== undefined)
      for (const wait of this.writtenWaitsAt(step)) this.tighten(step, wait, owed);
    for (const wait of step.spare) this.unsettled.delete(wait);
    const code = waitsForAnything(owed) ? this.facts.waitCode(owed) : [];
    const unused = step.spare.filter((wait) => !this.reuse(wait, code, owed));
    const fixups = demand?.fixups.length
      ? demand.fixups.flatMap(({ fixup, mended }) => (mended ? fixup.code() : []))
      : [];
    const obstacle = code.length + fixups.length > 0 ? this.sites.obstacleBefore(step) : undefined;
    if (obstacle !== undefined) {
      // The old waits stay, since nothing takes their place.
      if (demand !== undefined) this.outcome.failures.push({ demand, obstacle });
      return;
    }
    for (const wait of unused) this.remove(wait);
    for (const text of code) this.note('inserted', this.insert(step, text));
    for (const text of fixups) this.note('fixup', this.insert(step, text));
  }

  /** The step's own wait and those directly ahead of it, as the function now stands. */
  private writtenWaitsAt({ instruction, block }: Step): Instruction[] {
    const waits = instruction && this.facts.effects(instruction).wait ? [instruction] : [];
    let at = instruction ? instruction.previous : this.table.func.blocks[block].last;
    for (; at !== undefined; at = at.previous) {
      const { role, wait } = this.facts.effects(at);
      if (role === 'terminator' || (role === 'code' && !this.isHint(at))) break;
      if (role === 'wait' && wait !== undefined) waits.push(at);
    }
    return waits.filter((wait) => !this.unsettled.has(wait));
  }

  private isHint(instruction: Instruction): boolean {
    if (!this.facts.isSource || !this.facts.effects(instruction).isPlain) return false;
    const { reads, writes } = this.facts.accesses(instruction);
    return reads.length + writes.length === 0;
  }

  /** Lets a written wait take on what it can of `owed`. */
  private tighten(step: Step, wait: Instruction, owed: number[]): void {
    const { facts, sites } = this;
    const written = facts.effects(wait).wait ?? noWait(facts.counters);
    // An edit to a line that this step shares may have met its need since the analysis.
    for (let i = 0; i < owed.length; i++) if (written[i] <= owed[i]) owed[i] = NO_WAIT;
    const taken = owed.map((count, counter) => (facts.canWaitOn(wait, counter) ? count : NO_WAIT));
    if (!waitsForAnything(taken)) return;
    const mayShare = wait === step.instruction || !sites.isOwnPlace(step);
    if (!sites.isOwnWait(wait) && !(mayShare && sites.isUniformWait(wait))) return;
    const text = facts.withCounts(wait, stricter(written, taken));
    if (!sites.canRespell(wait, text)) return;
    this.table.func.replace(wait, text);
    for (let i = 0; i < owed.length; i++) if (taken[i] !== NO_WAIT) owed[i] = NO_WAIT;
    this.note('tightened', wait);
  }

  /** Turns a spare wait into one of those to be written, and takes that one off `code`. */
  private reuse(wait: Instruction, code: string[], owed: number[]): boolean {
    const { facts } = this;
    const { role, wait: written } = facts.effects(wait);
    if (code.length === 0) return false;
    if (role === 'soft-wait') {
      this.table.func.replace(wait, code.splice(0, 1)[0]);
      this.note('kept', wait);
      return true;
    }
    const taken = owed.map((count, counter) => (facts.canWaitOn(wait, counter) ? count : NO_WAIT));
    if (!waitsForAnything(taken)) return false;
    for (let i = 0; i < owed.length; i++) if (taken[i] !== NO_WAIT) owed[i] = NO_WAIT;
    code.splice(0, code.length, ...facts.waitCode(owed));
    if (sameCounts(written, taken)) return true;
    this.table.func.replace(wait, facts.withCounts(wait, taken));
    this.note('relaxed', wait);
    return true;
  }

  private remove(wait: Instruction): void {
    const isSoft = this.facts.effects(wait).role === 'soft-wait';
    this.outcome.changes.push({
      kind: isSoft ? 'dropped' : 'relaxed',
      instruction: wait,
      demand: undefined,
    });
    if (isSoft) this.table.func.erase(wait);
    else this.facts.removeWait(wait);
  }

  private insert({ instruction, block }: Step, text: string): Instruction {
    const { func } = this.table;
    return instruction
      ? this.facts.insertBefore(instruction, text)
      : func.append(func.blocks[block], text);
  }

  private note(kind: ChangeKind, instruction: Instruction): void {
    this.outcome.changes.push({ kind, instruction, demand: this.demand });
  }
}

/**
 * Runs a row's state machine backwards from an instruction, along every path that leads to it:
 * through joins and back edges, into the functions that it calls, and out to its callers.
 *
 * A search enters a block once in each state, so it is bounded by the row's states and not by the
 * number of paths. Searches that may run far leave their results at checkpoints for later ones.
 */
import { HAZARD_ENDED } from '@gpuc/ir';
import type { Block, HazardRow, Hazards, HazardStep, Instruction } from '@gpuc/ir';

/** A stretch of a path within one block. */
export interface Leg {
  readonly block: Block;
  /** Its last instruction, where the search begins. */
  readonly last: Instruction | undefined;
  /** The stretch that runs next. */
  readonly next: Leg | undefined;
  readonly state: number;
  /** The first end, once the search is past it. */
  readonly first: Instruction | undefined;
  /** In a called function, the call that the path comes from. */
  readonly call: Instruction | undefined;
  /** `last` is a call whose callee the search has already been through. */
  readonly isCallDone: boolean;
}

/** Two instructions that are too close on some path. */
export interface Breach {
  readonly row: HazardRow;
  readonly subject: number;
  /** Undefined for whatever ran before the function's entry. */
  readonly first: Instruction | undefined;
  readonly firstStep: HazardStep;
  readonly second: Instruction;
  readonly missing: number;
  /** The stretch in which the search ended; undefined if that is the second's own. */
  readonly leg: Leg | undefined;
}

/** What searches of one row and subject have found from a place and a state onwards. */
type Results = Map<Instruction, Map<number, Result>>;

/** `found` is for a search that is past its first end; a breach, for one that has yet to meet it. */
type Result = 'clean' | 'found' | Remembered;

/** It holds until the function is edited, or a cure is imagined. */
interface Remembered {
  readonly breach: Breach;
  readonly revision: number;
}

const CHECKPOINT_MASK = 15;
const NO_SUBJECT: readonly number[] = [0];

export class Search {
  /** Steps that are imagined ahead of an instruction, and in place of one. */
  readonly added = new Map<Instruction, readonly HazardStep[]>();
  readonly replaced = new Map<Instruction, readonly HazardStep[]>();
  private readonly results = new Map<HazardRow, Map<number, Results>>();

  // The search in progress. Most end within a few instructions, and allocate nothing.
  private row!: HazardRow;
  private subject = 0;
  private second!: Instruction;
  private secondStep!: HazardStep;
  private found: Breach[] | undefined;
  private shared: Results | undefined;
  private readonly legs: Leg[] = [];
  private readonly entered = new Map<Instruction | undefined, Map<object, Set<number>>>();
  private readonly passed: { at: Instruction; state: number; leg: Leg | undefined }[] = [];
  private isOver = false;
  private mayRecall = false;

  constructor(private readonly hazards: Hazards) {}

  /**
   * Every breach of these rows that ends at the instruction; undefined if there is none. Without
   * `needsPath`, a breach's legs may stop short of its first end, where an earlier search went on.
   */
  breachesAt(
    second: Instruction,
    step: HazardStep,
    rows: readonly HazardRow[],
    needsPath: boolean,
  ): Breach[] | undefined {
    this.mayRecall = !needsPath && this.added.size === 0 && this.replaced.size === 0;
    this.found = undefined;
    this.second = second;
    this.secondStep = step;
    for (let index = 0; index < rows.length; index++) {
      const row = (this.row = rows[index]);
      const subjects = row.subjects?.(step) ?? NO_SUBJECT;
      for (let at = 0; at < subjects.length; at++) {
        this.subject = subjects[at];
        this.shared = row.subjects && this.resultsFor(row, subjects[at]);
        this.run();
      }
    }
    return this.found;
  }

  private run(): void {
    const { second, legs } = this;
    this.isOver = false;
    const state = this.passImagined(this.added, second, 0);
    if (state !== HAZARD_ENDED) this.walk(second.block, second.previous, state, undefined);
    if (legs.length > 0) {
      for (let index = 0; index < legs.length && !this.isOver; index++) {
        const leg = legs[index];
        this.walk(leg.block, leg.last, leg.state, leg);
      }
      legs.length = 0;
      this.entered.clear();
    }
    if (this.passed.length === 0) return;
    if (!this.isOver) for (const { at, state } of this.passed) this.record(at, state, 'clean');
    this.passed.length = 0;
  }

  private walk(
    block: Block,
    last: Instruction | undefined,
    from: number,
    leg: Leg | undefined,
  ): void {
    const { row, hazards, secondStep, subject, shared } = this;
    let state = from;
    let first = leg?.first;
    for (let at = last; at !== undefined; at = at.previous) {
      const step = hazards.stepOf(at);
      if (step.isCall && !(at === last && leg?.isCallDone)) {
        const returns = hazards.returnsTo(at);
        for (const end of returns ?? []) this.add(end.block, end, state, first, at, leg, false);
        if (returns !== undefined) return;
      }
      const isCheckpoint = (at.id & CHECKPOINT_MASK) === 0 || at === last;
      if (shared !== undefined && isCheckpoint && leg?.call === undefined) {
        const result = shared.get(at)?.get(state);
        if (result === 'clean') return;
        if (result === 'found') return this.note(first, step, 1, leg);
        if (this.mayRecall && result?.revision === this.second.block.function.revision) {
          const { breach } = result;
          return this.note(breach.first, breach.firstStep, breach.missing, leg);
        }
        this.passed.push({ at, state, leg });
      }
      if (this.replaced.size > 0 && this.replaced.has(at)) {
        state = this.passImagined(this.replaced, at, state);
      } else {
        const missing = row.missing(state, step, secondStep, subject);
        if (missing > 0) this.note(first ?? at, step, missing, leg);
        if (this.isOver) return;
        state = row.next(state, step, secondStep, subject);
      }
      if (state === HAZARD_ENDED) return;
      if (shared !== undefined && first === undefined && row.isPastFirst(state)) first = at;
      if ((state = this.passImagined(this.added, at, state)) === HAZARD_ENDED) return;
    }
    this.leave(block, state, first, leg);
  }

  /** Goes on from the start of a block. */
  private leave(
    block: Block,
    state: number,
    first: Instruction | undefined,
    leg: Leg | undefined,
  ): void {
    const { row, hazards, secondStep, subject } = this;
    const call = leg?.call;
    for (const earlier of block.predecessors) {
      this.add(earlier, earlier.last, state, first, call, leg, false);
    }
    const entry = hazards.entryAt(block);
    if (entry === undefined || entry.isDead) return;
    const missing = row.missing(state, entry.step, secondStep, subject);
    if (missing > 0) this.note(first, entry.step, missing, leg);
    const outside = row.next(state, entry.step, secondStep, subject);
    if (outside === HAZARD_ENDED || block.index !== 0) return;
    const calls = hazards.callsOf(block.function);
    // After a tail call, the path's own call is that of an outer function.
    const isDirect = call !== undefined && hazards.calleeOf(call) === block.function;
    for (const from of isDirect ? [call] : calls) {
      this.add(from.block, from, outside, first, undefined, leg, true);
    }
  }

  private add(
    block: Block,
    last: Instruction | undefined,
    state: number,
    first: Instruction | undefined,
    call: Instruction | undefined,
    next: Leg | undefined,
    isCallDone: boolean,
  ): void {
    const places = this.entered.get(call) ?? new Map<object, Set<number>>();
    this.entered.set(call, places);
    const place = isCallDone && last !== undefined ? last : block;
    const states = places.get(place) ?? new Set<number>();
    if (states.has(state)) return;
    places.set(place, states.add(state));
    this.legs.push({ block, last, next, state, first, call, isCallDone });
  }

  private passImagined(steps: this['added'], at: Instruction, from: number): number {
    const imagined = steps.size > 0 ? steps.get(at) : undefined;
    if (imagined === undefined) return from;
    let state = from;
    for (let index = imagined.length - 1; index >= 0 && state !== HAZARD_ENDED; index--) {
      state = this.row.next(state, imagined[index], this.secondStep, this.subject);
    }
    return state;
  }

  private note(
    first: Instruction | undefined,
    step: HazardStep,
    missing: number,
    leg: Leg | undefined,
  ): void {
    const { row, subject, second } = this;
    const firstStep = first === undefined ? step : this.hazards.stepOf(first);
    const breach = { row, subject, first, firstStep, second, missing, leg };
    (this.found ??= []).push(breach);
    if (this.shared === undefined) return;
    // One cure serves every path. It never stands ahead of the first end, so that part stays true.
    this.isOver = true;
    const remembered = { breach, revision: second.block.function.revision };
    const path = new Set<Leg | undefined>([undefined]);
    for (let part = leg; part !== undefined; part = part.next) path.add(part);
    for (const { at, state, leg: part } of this.passed) {
      if (!path.has(part)) continue;
      if (row.isPastFirst(state)) this.record(at, state, 'found');
      else if (this.mayRecall) this.record(at, state, remembered);
    }
  }

  private record(at: Instruction, state: number, result: Result): void {
    const states = this.shared?.get(at) ?? new Map<number, Result>();
    this.shared?.set(at, states.set(state, result));
  }

  private resultsFor(row: HazardRow, subject: number): Results {
    let bySubject = this.results.get(row);
    if (bySubject === undefined) this.results.set(row, (bySubject = new Map<number, Results>()));
    let results = bySubject.get(subject);
    if (results === undefined) bySubject.set(subject, (results = new Map() as Results));
    return results;
  }
}

import {
  firstRegister,
  NO_WAIT,
  registerCount,
  type Counter,
  type CounterEvent,
  type EventKind,
  type Mark,
  type RegisterRange,
  type WaitCounts,
} from '@gpuc/ir';
import { AGE, ENTRY, KIND_BITS, LIKELY_AGE, PRODUCER, type State } from './state.js';
import type { StepTable } from './step-table.js';

const DONE = NO_WAIT;
const NO_REGISTERS: readonly number[] = [];
const KIND_MASK = (1 << KIND_BITS) - 1;

/** A state that is being carried through a block. An entry is named by its offset. */
export class Pending {
  /** Resources are numbered: registers to be written, then those to be read, then marks. */
  readonly heldBase: number;
  readonly markBase: number;
  private readonly counters: readonly Counter[];
  private readonly kinds: readonly EventKind[];
  private readonly impliedInOrder: EventKind | undefined;
  private readonly impliedKinds: readonly EventKind[];
  private readonly scratch: number[] = [];
  private entries: number[] = [];
  private depths: number[];
  /** The state that shares those two lists; a change must `own` them first. */
  private saved: State | undefined = undefined;

  constructor(private readonly table: StepTable) {
    this.heldBase = table.instructions.registerLimit;
    this.markBase = 2 * this.heldBase;
    this.counters = table.facts.counters;
    this.kinds = table.facts.kinds;
    this.impliedInOrder = this.kinds.find((kind) => kind.isImpliedInOrder === true);
    this.impliedKinds = this.kinds.filter((kind) => kind.counter >= 0 && kind.impliedBy >= 0);
    this.depths = [...this.counters, ...this.impliedKinds].map(() => 0);
  }

  /** The very state that was loaded, if nothing has changed it. */
  save(): State {
    return (this.saved ??= { entries: this.entries, depths: this.depths });
  }

  load(state: State): void {
    this.saved = state;
    this.entries = state.entries as number[];
    this.depths = state.depths as number[];
  }

  get ownsRegisters(): boolean {
    return this.entries.length > 0 && this.entries[0] >> KIND_BITS < this.markBase;
  }

  /** The registers that are to be written or read, ascending. */
  ownedRegisters(): readonly number[] {
    if (!this.ownsRegisters) return NO_REGISTERS;
    const { entries, heldBase, markBase, scratch } = this;
    let count = 0;
    let holds = false;
    for (let entry = 0; entry < entries.length; entry += ENTRY) {
      const resource = entries[entry] >> KIND_BITS;
      if (resource >= markBase) break;
      holds = resource >= heldBase;
      scratch[count++] = holds ? resource - heldBase : resource;
    }
    const registers = scratch.slice(0, count);
    return holds ? registers.sort((a, b) => a - b) : registers;
  }

  /** Whether a register of these ranges is to be written or, from `heldBase` on, to be read. */
  ownsAny(base: number, ranges: readonly RegisterRange[]): boolean {
    for (let at = 0; at < ranges.length; at++) {
      const first = base + firstRegister(ranges[at]);
      if (this.isBelow(this.firstFor(first), first + registerCount(ranges[at]))) return true;
    }
    return false;
  }

  depthOf(counter: number): number {
    let depth = this.depths[counter];
    for (const kind of this.impliedKinds) {
      if (kind.counter === counter) depth += this.depths[this.depthIndexOf(kind)];
    }
    return depth;
  }

  /** The first entry for this resource or a later one. */
  firstFor(resource: number): number {
    return this.lowerBound(resource << KIND_BITS);
  }

  /** Whether there is an entry there, and its resource is below `limit`. */
  isBelow(entry: number, limit: number): boolean {
    return entry < this.entries.length && this.entries[entry] >> KIND_BITS < limit;
  }

  /** The entry with this key, or -1. */
  find(key: number): number {
    const entry = this.lowerBound(key);
    return entry < this.entries.length && this.entries[entry] === key ? entry : -1;
  }

  keyAt(entry: number): number {
    return this.entries[entry];
  }

  kindAt(entry: number): EventKind {
    return this.kinds[this.entries[entry] & KIND_MASK];
  }

  ageAt(entry: number): number {
    return this.entries[entry + AGE];
  }

  producerAt(entry: number): number {
    return this.entries[entry + PRODUCER];
  }

  /** The loosest count that may be written for it. */
  countFor(entry: number): number {
    const { counter } = this.kindAt(entry);
    const age = this.ageAt(entry);
    if (age === 0) return 0;
    for (let other = 0; other < this.entries.length; other += ENTRY) {
      const kind = this.kindAt(other);
      if (kind.forcesZero && kind.counter === counter) return 0;
    }
    return Math.min(age, this.counters[counter].capacity - 1);
  }

  /** Whether it has finished if an access that may take two routes is known to take one of them. */
  isLikelyDone(entry: number): boolean {
    if (this.entries[entry + LIKELY_AGE] === DONE) return true;
    const { twin } = this.kindAt(entry);
    if (twin < 0) return false;
    const other = this.find((this.entries[entry] & ~KIND_MASK) | twin);
    return other < 0 || this.entries[other + LIKELY_AGE] === DONE;
  }

  /** The first entry that bears the mark, or -1. */
  findMark(mark: Mark): number {
    const entry = this.firstFor(this.markBase + mark);
    return this.isBelow(entry, this.markBase + mark + 1) ? entry : -1;
  }

  forget(entry: number): void {
    if (entry >= 0) this.own().splice(entry, ENTRY);
  }

  clearMark(mark: Mark): void {
    for (let entry; (entry = this.findMark(mark)) >= 0;) this.forget(entry);
  }

  /** The producers of the entries that such a wait would end. */
  endedBy(counts: WaitCounts): number[] {
    const producers: number[] = [];
    for (let entry = 0; entry < this.entries.length; entry += ENTRY) {
      const { counter } = this.kindAt(entry);
      if (counter >= 0 && this.ageAt(entry) >= counts[counter])
        producers.push(this.producerAt(entry));
    }
    return producers;
  }

  waitForAll(counts: WaitCounts): void {
    for (let counter = 0; counter < counts.length; counter++) {
      if (counts[counter] !== NO_WAIT) this.wait(counter, counts[counter]);
    }
  }

  /**
   * If an operation is unfinished, so are all younger ones in its queue, and the counter is above its
   * age. So a wait for its age ends it, whatever other kinds share the counter.
   */
  wait(counter: number, count: number): void {
    const entries = this.own();
    if (count < this.depths[counter]) this.depths[counter] = count;
    for (const kind of this.impliedKinds) {
      const index = this.depthIndexOf(kind);
      const isBounded = kind.counter === counter || (kind.impliedBy === counter && count === 0);
      if (isBounded && count < this.depths[index]) this.depths[index] = count;
    }
    const implied = count > 0 ? this.kindImpliedInOrder(counter) : undefined;
    let kept = 0;
    for (let entry = 0; entry < entries.length; entry += ENTRY) {
      const kind = this.kinds[entries[entry] & KIND_MASK];
      if (kind === implied && entries[entry + AGE] >= count) continue;
      if (kind.counter === counter) {
        if (entries[entry + AGE] >= count) continue;
        if (entries[entry + LIKELY_AGE] >= count) entries[entry + LIKELY_AGE] = DONE;
      } else if (kind.impliedBy === counter && count === 0) continue;
      kept = entry === kept ? kept + ENTRY : this.move(entry, kept);
    }
    if (kept < entries.length) entries.length = kept;
  }

  finish(kinds: readonly EventKind[]): void {
    this.own();
    let kept = 0;
    for (let entry = 0; entry < this.entries.length; entry += ENTRY) {
      if (!kinds.includes(this.kindAt(entry))) kept = this.move(entry, kept);
    }
    this.entries.length = kept;
    for (const kind of this.impliedKinds) {
      if (kinds.includes(kind)) this.depths[this.depthIndexOf(kind)] = 0;
    }
    for (const { counter } of kinds) {
      const isEmpty = this.kinds.every((kind) => kind.counter !== counter || kinds.includes(kind));
      if (counter >= 0 && isEmpty) this.depths[counter] = 0;
    }
  }

  issue({ kind, writes, holds, marks }: CounterEvent, producer: number): void {
    this.own();
    if (kind.counter >= 0) {
      const { depthLimit } = this.table;
      // An unordered operation may take several counts.
      const index = this.depthIndexOf(kind);
      const depth = kind.queue < 0 ? depthLimit : this.depths[index] + 1;
      this.depths[index] = Math.min(depth, depthLimit);
      if (kind.likelyQueue >= 0) this.ageOthers(kind);
    }
    for (let i = 0; i < writes.length; i++) this.addRange(0, writes[i], kind, producer);
    for (let i = 0; i < holds.length; i++) this.addRange(this.heldBase, holds[i], kind, producer);
    for (let i = 0; i < marks.length; i++) {
      const mark = marks[i];
      if (kind.forcesZero || this.table.usedMarks.has(mark)) {
        this.add(this.markBase + mark, kind, producer);
      }
    }
  }

  private depthIndexOf(kind: EventKind): number {
    return kind.impliedBy < 0
      ? kind.counter
      : this.counters.length + this.impliedKinds.indexOf(kind);
  }

  /** The kind whose ages count only operations that are on this other counter too. */
  private kindImpliedInOrder(counter: number): EventKind | undefined {
    const implied = this.impliedInOrder;
    if (implied?.impliedBy !== counter) return undefined;
    for (let entry = 0; entry < this.entries.length; entry += ENTRY) {
      const kind = this.kindAt(entry);
      if (kind.queue === implied.queue && kind !== implied) return undefined;
    }
    return implied;
  }

  private own(): number[] {
    if (this.saved !== undefined) {
      this.saved = undefined;
      this.entries = this.entries.slice();
      this.depths = this.depths.slice();
    }
    return this.entries;
  }

  private ageOthers({ counter, queue, likelyQueue }: EventKind): void {
    const { entries } = this;
    const { capacity, stallsWhenFull } = this.counters[counter];
    let kept = 0;
    for (let entry = 0; entry < entries.length; entry += ENTRY) {
      const kind = this.kinds[entries[entry] & KIND_MASK];
      if (kind.likelyQueue === likelyQueue) {
        if (entries[entry + LIKELY_AGE] < capacity) entries[entry + LIKELY_AGE]++;
        if (queue >= 0 && kind.queue === queue && entries[entry + AGE] < capacity) {
          entries[entry + AGE]++;
        }
        if (stallsWhenFull && entries[entry + AGE] === capacity) continue;
        if (stallsWhenFull && entries[entry + LIKELY_AGE] === capacity) {
          entries[entry + LIKELY_AGE] = DONE;
        }
      }
      kept = entry === kept ? kept + ENTRY : this.move(entry, kept);
    }
    if (kept < entries.length) entries.length = kept;
  }

  private addRange(base: number, range: RegisterRange, kind: EventKind, producer: number): void {
    const first = base + firstRegister(range);
    for (let i = 0; i < registerCount(range); i++) this.add(first + i, kind, producer);
  }

  private add(resource: number, kind: EventKind, producer: number): void {
    const key = (resource << KIND_BITS) | kind.id;
    const { entries } = this;
    const entry = this.lowerBound(key);
    if (entry === entries.length || entries[entry] !== key) {
      const last = entries.push(0, 0, 0, 0) - 1;
      for (let at = last; at >= entry + ENTRY; at--) entries[at] = entries[at - ENTRY];
    }
    entries[entry] = key;
    entries[entry + AGE] = entries[entry + LIKELY_AGE] = 0;
    entries[entry + PRODUCER] = producer;
  }

  /** Moves an entry down to `to`, and returns the offset after it. */
  private move(from: number, to: number): number {
    if (from !== to) for (let i = 0; i < ENTRY; i++) this.entries[to + i] = this.entries[from + i];
    return to + ENTRY;
  }

  private lowerBound(key: number): number {
    const { entries } = this;
    let low = 0;
    let high = entries.length >> 2;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (entries[middle * ENTRY] < key) low = middle + 1;
      else high = middle;
    }
    return low * ENTRY;
  }
}

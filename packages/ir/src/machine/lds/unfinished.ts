/** Follows which LDS operations of a wave may be unfinished, given the waits that are written. */
import {
  NO_WAIT,
  type CounterEffects,
  type EventKind,
  type FunctionCounters,
} from '../../capabilities/counters.js';
import type { LdsAccess } from '../../capabilities/values.js';

/** An operation's kind, and the number of younger ones in its queue. */
export interface Aged {
  readonly kind: EventKind;
  readonly age: number;
}

/** Operations of one kind, the oldest first. Those ahead of `first` have finished. */
interface Line<Item> {
  readonly kind: EventKind;
  readonly isDma: boolean;
  readonly items: Item[];
  /** What its queue's clock showed when each was the youngest. */
  readonly times: number[];
  first: number;
}

export class Unfinished<Item extends { readonly access: LdsAccess }> {
  private readonly lines: Line<Item>[] = [];
  private readonly clocks = new Map<number, number>();
  private knownDmas: Item[] | undefined;

  constructor(
    private readonly counters: FunctionCounters,
    start: ReadonlyMap<Item, Aged> = new Map(),
  ) {
    for (const [item, { kind, age }] of [...start].sort((a, b) => b[1].age - a[1].age))
      this.add(item, kind, -age);
  }

  /** What happens before the instruction starts its own operations. */
  wait({ wait, finishes }: CounterEffects): void {
    if (wait === undefined && finishes.length === 0) return;
    for (const line of this.lines)
      this.finish(line, finishes.includes(line.kind) ? 0 : (wait?.[line.kind.counter] ?? NO_WAIT));
  }

  /** `item` stands for the instruction's operation on LDS, if that is to be followed. */
  issue({ events }: CounterEffects, item: Item | undefined): void {
    if (events.length === 0) return;
    for (const { kind } of events)
      if (kind.queue >= 0) this.clocks.set(kind.queue, this.clockOf(kind) + 1);
    // A flat access counts first as an access to memory, and then as one to LDS.
    const { kind } = (item?.access.mayMissLds ? events.at(1) : undefined) ?? events[0];
    if (item !== undefined && kind.counter >= 0) this.add(item, kind, this.clockOf(kind));
    for (const line of this.lines) {
      const { capacity, stallsWhenFull } = this.counters.counters[line.kind.counter];
      if (stallsWhenFull) this.finish(line, capacity);
    }
  }

  all(): Item[] {
    return itemsIn(this.lines);
  }

  /** The list never changes once it is given out. */
  dmas(): readonly Item[] {
    return (this.knownDmas ??= itemsIn(this.lines.filter(({ isDma }) => isDma)));
  }

  /** Of the last time that it started. */
  ageOf(item: Item): number {
    for (const line of this.lines) {
      const at = line.items.lastIndexOf(item);
      if (at >= 0) return this.ageAt(line, at);
    }
    return NO_WAIT;
  }

  snapshot(): Map<Item, Aged> {
    const ages = new Map<Item, Aged>();
    for (const line of this.lines) {
      for (let at = line.first; at < line.items.length; at++)
        ages.set(line.items[at], { kind: line.kind, age: this.ageAt(line, at) });
    }
    return ages;
  }

  private add(item: Item, kind: EventKind, time: number): void {
    const { isDma } = item.access;
    let line = this.lines.find((each) => each.kind === kind && each.isDma === isDma);
    if (line === undefined)
      this.lines.push((line = { kind, isDma, items: [], times: [], first: 0 }));
    line.items.push(item);
    line.times.push(time);
    if (isDma) this.knownDmas = undefined;
  }

  private finish(line: Line<Item>, age: number): void {
    const { first } = line;
    while (line.first < line.items.length && this.ageAt(line, line.first) >= age) line.first++;
    if (line.isDma && line.first > first) this.knownDmas = undefined;
  }

  private ageAt({ kind, times }: Line<Item>, at: number): number {
    return Math.min(this.clockOf(kind) - times[at], this.counters.counters[kind.counter].capacity);
  }

  private clockOf({ queue }: EventKind): number {
    return this.clocks.get(queue) ?? 0;
  }
}

function itemsIn<Item>(lines: readonly Line<Item>[]): Item[] {
  const all: Item[] = [];
  for (const { items, first } of lines)
    for (let at = first; at < items.length; at++) all.push(items[at]);
  return all;
}

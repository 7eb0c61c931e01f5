/** Follows which LDS operations of a wave may be unfinished, given the waits that are written. */
import {
  NO_WAIT,
  type CounterEffects,
  type EventKind,
  type FunctionCounters,
} from '../../capabilities/counters.js';
import type { Instruction } from '../../model/model.js';
import type { Segment } from '../values/slice.js';

/** An instruction that waits, or starts an operation. */
export interface CounterStep {
  readonly instruction: Instruction;
  readonly effects: CounterEffects;
}

export class CounterSteps {
  private readonly bySegment = new Map<Segment, CounterStep[]>();

  constructor(readonly counters: FunctionCounters) {}

  of(segment: Segment): readonly CounterStep[] {
    let steps = this.bySegment.get(segment);
    if (steps === undefined) {
      this.bySegment.set(segment, (steps = []));
      for (let at = segment.first; at !== undefined && at !== segment.barrier; at = at.next) {
        const effects = this.counters.effects(at);
        // A soft wait may yet be removed.
        if (!effects.isPlain && effects.role !== 'soft-wait')
          steps.push({ instruction: at, effects });
      }
    }
    return steps;
  }
}

/** An operation's kind, and the number of younger ones in its queue. */
export interface Aged {
  readonly kind: EventKind;
  readonly age: number;
}

export class Unfinished<Item> {
  /** With the number that its queue's clock had when it was the youngest. */
  private readonly items = new Map<Item, { kind: EventKind; time: number }>();
  private readonly clocks = new Map<number, number>();

  constructor(
    private readonly counters: FunctionCounters,
    start: ReadonlyMap<Item, Aged> = new Map(),
  ) {
    for (const [item, { kind, age }] of start) this.items.set(item, { kind, time: -age });
  }

  /** What happens before the instruction starts its own operations. */
  wait({ wait, finishes }: CounterEffects): void {
    if (wait === undefined && finishes.length === 0) return;
    this.forEach((item, kind, age) => {
      if (age >= (wait?.[kind.counter] ?? NO_WAIT) || finishes.includes(kind))
        this.items.delete(item);
    });
  }

  /** `item` stands for the instruction's first operation, if that is to be followed. */
  issue({ events }: CounterEffects, item: Item | undefined): void {
    for (const { kind } of events)
      if (kind.queue >= 0) this.clocks.set(kind.queue, this.clockOf(kind) + 1);
    const kind = events.at(0)?.kind;
    if (item !== undefined && kind !== undefined && kind.counter >= 0)
      this.items.set(item, { kind, time: this.clockOf(kind) });
  }

  forEach(visit: (item: Item, kind: EventKind, age: number) => void): void {
    for (const [item, { kind, time }] of this.items) {
      const { capacity, stallsWhenFull } = this.counters.counters[kind.counter];
      const age = Math.min(this.clockOf(kind) - time, capacity);
      if (stallsWhenFull && age === capacity) this.items.delete(item);
      else visit(item, kind, age);
    }
  }

  snapshot(): Map<Item, Aged> {
    const ages = new Map<Item, Aged>();
    this.forEach((item, kind, age) => ages.set(item, { kind, age }));
    return ages;
  }

  private clockOf({ queue }: EventKind): number {
    return this.clocks.get(queue) ?? 0;
  }
}

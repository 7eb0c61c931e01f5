import { capacityOf, type Chip, type Counter } from './chip.js';
import type { Membership, Queue } from './operations.js';
import type { Statement } from './program.js';

/** One execution of an instruction. Without a statement, it is something that the caller left. */
export interface Operation {
  readonly statement: Statement | undefined;
}

export interface Entry {
  readonly operation: Operation;
  readonly membership: Membership;
}

/** The operations that a wave has in flight. Each finishes as late as the hardware may let it. */
export class Wave {
  /** Oldest first. */
  private readonly queues = new Map<string, { readonly queue: Queue; entries: Entry[] }>();

  constructor(private readonly chip: Chip) {}

  copy(): Wave {
    const copy = new Wave(this.chip);
    for (const [key, { queue, entries }] of this.queues) {
      if (entries.length > 0) copy.queues.set(key, { queue, entries: [...entries] });
    }
    return copy;
  }

  /** Visits each entry, with the number of younger ones that can't finish before it. */
  forEach(visit: (entry: Entry, behind: number) => void): void {
    for (const { queue, entries } of this.queues.values()) {
      entries.forEach((entry, at) => visit(entry, queue.ordered ? entries.length - 1 - at : 0));
    }
  }

  issue(operation: Operation, memberships: readonly Membership[]): void {
    for (const membership of memberships) {
      const { queue } = membership;
      const key = `${queue.counter} ${queue.kind}`;
      if (queue.counter === 'x') this.drainTranslationsBut(queue.kind);
      const line = this.queues.get(key) ?? { queue, entries: [] };
      this.queues.set(key, line);
      line.entries.push({ operation, membership });
      if (queue.ordered) this.shorten(line.entries, capacityOf(queue.counter, this.chip));
    }
  }

  /**
   * Any one queue may be the slow one while the counter's others empty, so each keeps as many
   * operations as the count allows.
   */
  wait(counter: Counter, count: number): void {
    for (const { queue, entries } of this.queues.values()) {
      if (queue.counter === counter && (queue.ordered || count === 0)) this.shorten(entries, count);
    }
  }

  drain(): void {
    this.queues.clear();
  }

  /** Stops following other operations. Those behind a followed one stay, in all of their queues. */
  keepOnly(followed: ReadonlySet<Operation>): void {
    const from = (entries: Entry[], operations: ReadonlySet<Operation>): Entry[] => {
      const first = entries.findIndex(({ operation }) => operations.has(operation));
      return first < 0 ? [] : entries.slice(first);
    };
    const lines = [...this.queues.values()];
    const staying = lines.flatMap(({ entries }) => from(entries, followed));
    const kept = new Set(staying.map(({ operation }) => operation));
    for (const line of lines) line.entries = from(line.entries, kept);
  }

  private shorten(entries: Entry[], length: number): void {
    if (entries.length <= length) return;
    for (const { operation, membership } of entries.splice(0, entries.length - length)) {
      if (this.chip.translates && membership.queue.counter !== 'x') this.translated(operation);
    }
  }

  /** An operation that has finished has had its address translated, as have those before it. */
  private translated(operation: Operation): void {
    for (const { queue, entries } of this.queues.values()) {
      if (queue.counter !== 'x') continue;
      entries.splice(0, entries.findIndex((entry) => entry.operation === operation) + 1);
    }
  }

  /** The hardware finishes vector translations before it starts a scalar one, and the reverse. */
  private drainTranslationsBut(kind: string): void {
    for (const line of this.queues.values()) {
      if (line.queue.counter === 'x' && line.queue.kind !== kind) line.entries = [];
    }
  }
}

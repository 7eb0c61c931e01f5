import { lastWhere } from '../search.js';
import { Cursor, StatementError } from './cursor.js';
import { evaluate, type Lookup, type Value } from './expression.js';

/** Every assignment to one symbol. A text stands for an expression that had no value yet. */
interface History {
  readonly times: number[];
  readonly values: (bigint | string)[];
}

const MAX_CHAIN = 200;

/**
 * Symbols with all the values that they have had, so that operands can be decoded long after they
 * were read. A time is the number of items of code that came before.
 */
export class Symbols {
  /** Set when a lookup finds a symbol that is assigned only after the time asked for. */
  lookedAhead = false;
  private readonly histories = new Map<string, History>();

  constructor(private readonly predefined: Lookup) {}

  assign(name: string, value: bigint | string, time: number): void {
    const history = this.histories.get(name);
    if (history === undefined) {
      this.histories.set(name, { times: [time], values: [value] });
    } else if (history.times[history.times.length - 1] === time) {
      history.values[history.values.length - 1] = value;
    } else {
      history.times.push(time);
      history.values.push(value);
    }
  }

  has(name: string): boolean {
    return this.histories.has(name);
  }

  /** The value at that time; before its first assignment, a symbol has that one's value. */
  valueAt(name: string, time: number, others?: Lookup): Value {
    const entry = this.entryAt(name, time);
    if (entry === undefined) return others?.(name) ?? this.predefined(name);
    return typeof entry.value === 'bigint' ? entry.value : this.resolve(name, time, others);
  }

  /** The expression that a symbol stands for, if it had no value when it was assigned. */
  aliasAt(name: string, time: number): string | undefined {
    const value = this.entryAt(name, time)?.value;
    return typeof value === 'string' ? value : undefined;
  }

  private resolve(start: string, startTime: number, others: Lookup | undefined): Value {
    // Remembering each answer ends cycles, and keeps shared parts from being evaluated again.
    const seen = new Map<string, Value>();
    const visit = (name: string, time: number, depth: number): Value => {
      const entry = this.entryAt(name, time);
      if (entry === undefined) return others?.(name) ?? this.predefined(name);
      if (typeof entry.value === 'bigint') return entry.value;
      const key = `${entry.time} ${name}`;
      if (seen.has(key)) return seen.get(key);
      if (depth > MAX_CHAIN) {
        const message = `'${start}' is defined through more than ${MAX_CHAIN} other symbols`;
        throw new StatementError(message, 'limit');
      }
      seen.set(key, undefined);
      const value = evaluate(new Cursor(entry.value), (part) => visit(part, entry.time, depth + 1));
      seen.set(key, value);
      return value;
    };
    const { lookedAhead } = this;
    const value = visit(start, startTime, 0);
    this.lookedAhead = lookedAhead;
    return value;
  }

  private entryAt(
    name: string,
    time: number,
  ): { time: number; value: bigint | string } | undefined {
    const history = this.histories.get(name);
    if (history === undefined) return undefined;
    const { times, values } = history;
    const last = times.length - 1;
    const index = times[last] <= time ? last : lastWhere(last, (at) => times[at] <= time);
    if (times[index] > time) this.lookedAhead = true;
    return { time: times[index], value: values[index] };
  }
}

import { lastWhere } from '../search.js';
import { Cursor, StatementError } from './cursor.js';
import { Definitions } from './definitions.js';
import { evaluate, type Lookup, type Value } from './expression.js';

/** One assignment. A text stands for an expression that had no value yet. */
interface Entry {
  readonly time: number;
  /** How many such texts had been assigned before it, which orders the assignments of one time. */
  readonly order: number;
  value: bigint | string;
}

const ONE_NAME = /^\(*\s*(?:"([^"]*)"|([\w.$?]+))\s*\)*$/;
const MAX_CHAIN = 200;

/**
 * Symbols with all the values that they have had, so that operands can be decoded long after they
 * were read. A time is the number of items of code that came before.
 */
export class Symbols {
  /** Set when a lookup finds a symbol that is assigned only after the time asked for. */
  lookedAhead = false;
  readonly definitions = new Definitions();
  /** The times, in order, at which a condition or a count that is no plain number chose the code. */
  readonly choices: number[] = [];
  private readonly histories = new Map<string, Entry[]>();
  private texts = 0;

  constructor(private readonly predefined: Lookup) {}

  assign(name: string, value: bigint | string, time: number): void {
    const order = typeof value === 'string' ? ++this.texts : this.texts;
    const history = this.histories.get(name);
    if (history === undefined) return void this.histories.set(name, [{ time, order, value }]);
    const last = history[history.length - 1];
    // A value that nothing can have used is not kept.
    const isUnused = last.time === time && last.order === order && history.length > 1;
    if (isUnused && typeof last.value === 'bigint') last.value = value;
    else history.push({ time, order, value });
  }

  isSetOnce(name: string): boolean {
    return this.histories.get(name)?.length === 1;
  }

  /** The expressions that symbols were set to without a value yet, each with its time. */
  expressions(): [text: string, time: number][] {
    return [...this.histories.values()].flatMap((history) =>
      history.flatMap(({ value, time }): [string, number][] =>
        typeof value === 'string' ? [[value, time]] : [],
      ),
    );
  }

  has(name: string): boolean {
    return this.histories.has(name);
  }

  /** The value at that time; before its first assignment, a symbol has that one's value. */
  valueAt(name: string, time: number, others?: Lookup): Value {
    const entry = this.entryAt(name, time);
    if (entry === undefined) return others?.(name) ?? this.predefined(name);
    return typeof entry.value === 'bigint' ? entry.value : this.resolve(name, entry, others);
  }

  /** The name at the end of a chain of symbols that are each set to just the next. */
  originalOf(start: string, time: number): string {
    let name = start.startsWith('(') ? (ONE_NAME.exec(start)?.[2] ?? start) : start;
    let entry = this.entryAt(name, time);
    for (let depth = 0; typeof entry?.value === 'string' && depth < MAX_CHAIN; depth++) {
      const match = ONE_NAME.exec(entry.value);
      if (match === null) break;
      name = match[1] ?? match[2];
      entry = this.entryFor(name, entry);
    }
    return name;
  }

  private resolve(start: string, first: Entry, others: Lookup | undefined): Value {
    // Remembering each answer ends cycles, and keeps shared parts from being evaluated again.
    const seen = new Map<Entry, Value>();
    const visit = (name: string, entry: Entry | undefined, depth: number): Value => {
      if (entry === undefined) return others?.(name) ?? this.predefined(name);
      if (typeof entry.value === 'bigint') return entry.value;
      if (seen.has(entry)) return seen.get(entry);
      if (depth > MAX_CHAIN) {
        const message = `'${start}' is defined through more than ${MAX_CHAIN} other symbols`;
        throw new StatementError(message, 'limit');
      }
      seen.set(entry, undefined);
      const lookup: Lookup = (part) => visit(part, this.entryFor(part, entry), depth + 1);
      const value = evaluate(new Cursor(entry.value), lookup);
      seen.set(entry, value);
      return value;
    };
    return visit(start, first, 0);
  }

  private entryAt(name: string, time: number): Entry | undefined {
    const history = this.histories.get(name);
    if (history === undefined) return undefined;
    const last = history.length - 1;
    const at = history[last].time <= time ? last : lastWhere(last, (i) => history[i].time <= time);
    if (history[at].time > time) this.lookedAhead = true;
    return history[at];
  }

  /** What a name in an assignment's text means: its last assignment before that, else its first. */
  private entryFor(name: string, { order }: Entry): Entry | undefined {
    const history = this.histories.get(name);
    return history?.[lastWhere(history.length, (at) => history[at].order < order)];
  }
}

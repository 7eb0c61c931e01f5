import type { Origin } from '../expand/origin.js';

/** A statement that sets a symbol, as it was first read. */
export interface Assignment {
  readonly time: number;
  readonly value: bigint | undefined;
}

/** Where symbols and macros are defined, for an editor. A statement counts once, however often it is expanded. */
export class Definitions {
  readonly symbols = new Map<string, Map<Origin, Assignment>>();
  readonly macros = new Map<string, Set<Origin>>();

  addSymbol(name: string, origin: Origin, time: number, value: bigint | undefined): void {
    let assignments = this.symbols.get(name);
    if (assignments === undefined)
      this.symbols.set(name, (assignments = new Map<Origin, Assignment>()));
    if (!assignments.has(origin)) assignments.set(origin, { time, value });
  }

  addMacro(name: string, origin: Origin): void {
    this.macros.set(name, (this.macros.get(name) ?? new Set<Origin>()).add(origin));
  }
}

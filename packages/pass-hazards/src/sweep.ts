import type { Func, HazardRow, Hazards, Instruction } from '@gpuc/ir';
import { Search, type Breach } from './search.js';
import { candidatesIn } from './setup.js';

/** Deals with the worst of an instruction's breaches; `all` has the others too. */
export type Settle = (worst: Breach, all: readonly Breach[]) => void;

/** Looks for the breaches of some rows in one function, which may be edited meanwhile. */
export class Sweep {
  readonly search: Search;
  private readonly rowsOf: ReturnType<Hazards['rowsIn']>;

  constructor(
    readonly func: Func,
    readonly hazards: Hazards,
    private readonly isWanted: (row: HazardRow) => boolean,
  ) {
    this.search = new Search(hazards);
    this.rowsOf = hazards.rowsIn(func, isWanted);
  }

  breachesAt(second: Instruction): Breach[] | undefined {
    const step = this.hazards.stepOf(second);
    return this.search.breachesAt(second, step, this.rowsOf(step), false);
  }

  /** The instructions that are the second end of some breach, in the function's order. */
  suspects(): Instruction[] {
    const candidates = candidatesIn(this.func, this.hazards, this.isWanted);
    return candidates.filter((at) => this.breachesAt(at) !== undefined);
  }

  /**
   * Searches again after each breach is settled, since its cure may serve others. `accepts` may
   * pass over some breaches of the rows that `isTaken` picks.
   */
  settle(
    suspects: readonly Instruction[],
    isTaken: (row: HazardRow) => boolean,
    settle: Settle,
    accepts: (breach: Breach) => boolean = () => true,
  ): void {
    for (const second of suspects) {
      const settled = new Set<HazardRow>();
      while (!second.erased) {
        const step = this.hazards.stepOf(second);
        const rows = this.rowsOf(step).filter((row) => !settled.has(row) && isTaken(row));
        const all = this.search.breachesAt(second, step, rows, true)?.filter(accepts);
        if (all === undefined || all.length === 0) break;
        const worst = all.reduce((a, b) => (b.missing > a.missing ? b : a));
        settled.add(worst.row);
        settle(worst, all);
      }
    }
  }
}

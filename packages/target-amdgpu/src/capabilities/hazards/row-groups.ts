import type { Machine } from './rows.js';
import type { Kind } from './steps.js';

/** The rows of which some kinds are one end. Hundreds of kinds share a few dozen groups. */
export interface RowGroup {
  /** Dense in the module. */
  readonly id: number;
  readonly rows: readonly Machine[];
}

/** The rows that two kinds are the ends of. */
export interface SharedRows {
  readonly rows: readonly Machine[];
  /** The longest `reach` of any of them. */
  readonly reach: number;
}

/** Sorts a chip's rows by the kinds of instruction that they concern, asking about each kind once. */
export class RowGroups {
  private readonly groups = new Map<string, RowGroup>();
  private readonly opened: (RowGroup | undefined)[] = [];
  private readonly closed: (RowGroup | undefined)[] = [];
  private readonly pairs: (SharedRows | undefined)[][] = [];

  constructor(readonly all: readonly Machine[]) {}

  openedBy(first: Kind): RowGroup {
    return (this.opened[first.id] ??= this.group((row) => row.isFirst(first)));
  }

  closedBy(second: Kind): RowGroup {
    return (this.closed[second.id] ??= this.group(
      ({ row }) => second.info.known && second.info.unit !== 'meta' && row.second(second),
    ));
  }

  /** Only rows with a `reach`. */
  sharedBy(opened: RowGroup, closed: RowGroup): SharedRows {
    return (this.pairs[closed.id][opened.id] ??= intersect(opened, closed));
  }

  private group(has: (row: Machine) => boolean): RowGroup {
    const rows = this.all.filter(has);
    const key = rows.map((row) => this.all.indexOf(row)).join();
    let group = this.groups.get(key);
    if (group === undefined) {
      this.groups.set(key, (group = { id: this.groups.size, rows }));
      this.pairs.push([]);
    }
    return group;
  }
}

function intersect(opened: RowGroup, closed: RowGroup): SharedRows {
  const rows = closed.rows.filter((row) => row.reach < Infinity && opened.rows.includes(row));
  return { rows, reach: Math.max(0, ...rows.map(({ reach }) => reach)) };
}

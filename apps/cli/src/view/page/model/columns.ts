// The figures beside the code.
import type { Column, RowId } from '../../data.js';
import type { Scene } from './scene.js';

export const HEAT_LEVELS = 4;

export interface ShownColumn extends Column {
  /** The highest value of one instruction. */
  readonly peak: number;
  /** Set on each column that is no cost, but for the first. */
  readonly isMinor: boolean;
}

/** The columns that have anything but zeros, with a value for each fold. Costs come last, next to the code. */
export function columnsOf({ listing, parents }: Scene): ShownColumn[] {
  const columns = (listing.figures?.columns ?? []).toSorted(
    (a, b) => Number(a.isCost) - Number(b.isCost),
  );
  return columns.flatMap((column, index) => {
    const peak = column.values.reduce((most: number, value) => Math.max(most, value ?? 0), 0);
    if (peak === 0) return [];
    const values = listing.rows.map((_, row) => column.values[row] ?? null);
    for (let row = values.length - 1; row >= 0; row--) {
      const [value, fold] = [values[row], parents[row]];
      if (value === null || fold < 0) continue;
      const sofar = values[fold] ?? 0;
      values[fold] = column.combine === 'sum' ? sofar + value : Math.max(sofar, value);
    }
    return [{ ...column, values, peak, isMinor: !column.isCost && index > 0 }];
  });
}

/** A cost that weighs nothing, such as a stall that other work hides, is drawn faintly. */
const FAINTEST = 0.01;

/** A row's cost beside the column's highest, from 0 to 1 for one instruction. */
export function costShare(
  { values, weights, peak }: ShownColumn,
  index: number,
  id: RowId,
): number {
  const share = (values[index] ?? 0) / peak;
  return weights[id] === 0 ? Math.min(share, FAINTEST) : share;
}

/** From 0, for nothing, to `HEAT_LEVELS`, for a share of 1. */
export function heatOf(share: number): number {
  return Math.min(HEAT_LEVELS, Math.ceil(share * HEAT_LEVELS));
}

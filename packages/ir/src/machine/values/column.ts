import type { RegisterMap } from './register-map.js';
import type { Value } from './value.js';

/**
 * A value for each wave, by its number, or just one that stands for every wave. Most scalar code is
 * the same in all waves, and so is computed once. A column never changes once it is stored.
 */
export type Column = readonly Value[];

export type Registers = RegisterMap<Column>;

export function valueIn(column: Column, wave: number): Value {
  return column[column.length === 1 ? 0 : wave];
}

/** A work-group has at most 32 waves. */
export function waveMask(waves: readonly number[]): number {
  let mask = 0;
  for (const wave of waves) mask |= 1 << wave;
  return mask;
}

/** The short form of the column, if these waves all have one value. */
export function compacted(column: Column, waves: readonly number[]): Column {
  const first = valueIn(column, waves[0]);
  for (let at = 1; at < waves.length; at++) if (valueIn(column, waves[at]) !== first) return column;
  return [first];
}

/** A column to fill in for these waves, which are in ascending order. */
export function blankColumn(waves: readonly number[]): Value[] {
  const column: Value[] = [];
  for (let wave = waves[waves.length - 1]; wave >= 0; wave--) column.push(0);
  return column;
}

import {
  gatherMeasurements,
  type Func,
  type MeasuredFunction,
  type Module,
  type PipelineStep,
} from '@gpuc/ir';
import type { CellDetails, Column, Figures, RowId } from '../data.js';
import type { Examiner } from './examiner.js';
import type { Version } from './version.js';

/** Gives each version the figures that `gpuc inspect` would print for it. */
export function measure(
  module: Module,
  versions: ReadonlyMap<Func, Version>,
  measures: readonly PipelineStep[],
  examiner: Examiner,
): void {
  const fitting = measures.filter(({ pass }) => pass.levels.includes(module.level));
  const outcomes = fitting.flatMap((step) => examiner(step)?.outcome ?? []);
  for (const measured of gatherMeasurements(module, outcomes)) {
    const version = versions.get(measured.func);
    if (version !== undefined) version.figures = figuresOf(measured, version);
  }
}

function figuresOf({ summary, columns, loops }: MeasuredFunction, version: Version): Figures {
  const rowIndex = new Map(version.rows.map(({ id }, index) => [id, index]));
  const columnOf = (column: (typeof columns)[number]): Column => {
    const { name, title, description = title, combine, isCost, cells } = column;
    const values = version.rows.map((): number | null => null);
    const details: Record<RowId, CellDetails> = {};
    const weights: Record<RowId, number> = {};
    for (const { at, value, weight, note, causes, data } of cells) {
      const id = version.idOf(at) ?? '';
      const index = rowIndex.get(id);
      if (index === undefined) continue;
      values[index] = value;
      if (weight !== undefined && weight !== value) weights[id] = weight;
      if (note ?? causes ?? data)
        details[id] = { note, data, causes: causes && version.idsOf(causes) };
    }
    return { name, title, description, combine, isCost: isCost === true, values, weights, details };
  };
  return {
    summary,
    columns: columns.map(columnOf),
    loops: loops.map(({ header, figures }) => ({ ...figures, header: header.index })),
  };
}

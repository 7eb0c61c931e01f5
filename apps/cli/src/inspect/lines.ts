// Joins the cells of the instructions that each line gives.
import type { Cell, Column, Instruction, Location, MeasuredFunction } from '@gpuc/ir';
import type { LineReport, Place } from './report.js';

export function placeOf({ file, line, column, binary, source }: Location): Place {
  const origin = source && {
    source: { file: source.file, line: source.line, column: source.column },
  };
  if (binary === undefined) return { file, line, column, ...origin };
  const { offset, address } = binary;
  return { file, line: 0, column: 0, binary: { offset, address }, ...origin };
}

/** A macro's use stands for the instructions that it gives. */
function textOf({ text }: Instruction, { macroStack, sourceLine }: Location): string {
  return macroStack === undefined ? text : (sourceLine?.trim() ?? text);
}

/** In the order of the file. */
export function linesOf(measured: MeasuredFunction, onlyCosts: boolean): LineReport[] {
  const table = new LineTable(measured);
  for (const column of measured.columns) {
    if (onlyCosts && !column.isCost) continue;
    for (const cell of column.cells) if (!onlyCosts || cell.value > 0) table.add(column, cell);
  }
  return table.sorted();
}

function join(
  byColumn: Record<string, number>,
  { name, combine }: Column<Instruction>,
  value: number,
): void {
  if (!Object.hasOwn(byColumn, name)) byColumn[name] = value;
  else
    byColumn[name] = combine === 'sum' ? byColumn[name] + value : Math.max(byColumn[name], value);
}

interface Tally {
  count: number;
  explained: number;
}

class LineTable {
  /** By file and line. In machine code the line is that of the listing. */
  private readonly files = new Map<string, Map<number, LineReport>>();
  private readonly byInstruction = new Map<Instruction, LineReport>();
  /** By line and column: how many cells have added to it, and the value of the one that explains it. */
  private readonly tallies = new Map<LineReport, Map<string, Tally>>();
  private readonly depthOf: MeasuredFunction['depthOf'];
  private readonly zeros: Record<string, number>;

  constructor({ columns, depthOf }: MeasuredFunction) {
    this.depthOf = depthOf;
    const sums = columns.filter(({ combine }) => combine === 'sum');
    this.zeros = Object.fromEntries(sums.map(({ name }) => [name, 0]));
  }

  add(column: Column<Instruction>, cell: Cell<Instruction>): void {
    const { name, combine, isCost } = column;
    const { at, value, weight = value, note, causes, data } = cell;
    const line = this.lineOf(at);
    join(line.values, column, value);
    const isCostly = isCost === true && value > 0;
    const isExplained = note !== undefined || causes !== undefined || data !== undefined;
    if (!isCostly && !isExplained) return;
    const tally = this.tallyOf(line, name);
    if (isExplained && value > tally.explained) {
      tally.explained = value;
      const placed = causes?.map(({ location, text }) => ({ location: placeOf(location), text }));
      (line.details ??= {})[name] = { note, causes: placed, data };
    }
    if (!isCostly) return;
    join((line.weights ??= {}), column, weight);
    if (combine === 'sum' && ++tally.count > 1)
      (line.details ??= {})[name] = { ...line.details[name], sumOf: tally.count };
  }

  sorted(): LineReport[] {
    return [...this.files.values()].flatMap((lines) =>
      [...lines].sort(([a], [b]) => a - b).map(([, line]) => line),
    );
  }

  private tallyOf(line: LineReport, column: string): Tally {
    const tallies = this.tallies.get(line) ?? new Map<string, Tally>();
    const tally = tallies.get(column) ?? { count: 0, explained: -Infinity };
    this.tallies.set(line, tallies.set(column, tally));
    return tally;
  }

  private lineOf(at: Instruction): LineReport {
    const known = this.byInstruction.get(at);
    if (known !== undefined) return known;
    const { location } = at;
    const lines = this.files.get(location.file) ?? new Map<number, LineReport>();
    const line = lines.get(location.line) ?? {
      location: placeOf(location),
      text: textOf(at, location),
      values: { ...this.zeros },
      loopDepth: 0,
    };
    line.loopDepth = Math.max(line.loopDepth, this.depthOf(at.block));
    this.files.set(location.file, lines.set(location.line, line));
    this.byInstruction.set(at, line);
    return line;
  }
}

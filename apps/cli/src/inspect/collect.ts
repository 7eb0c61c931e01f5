// Turns what the passes have measured into reports by line, while the module is still at hand.
import { ExitStatus, gatherMeasurements, isGpucError, runPipeline } from '@gpuc/ir';
import type { Cell, Column, Instruction, Location, MeasuredFunction, Module } from '@gpuc/ir';
import type { PassOutcome, PipelineRequest, PipelineResult } from '@gpuc/ir';
import type { Detail, FunctionReport, Inspection, InspectionRequest } from './report.js';
import type { LineReport, Place } from './report.js';

/** The outcome that carries an `Inspection`, as its one result. No pass can have this name. */
const CARRIER = '<inspection>';

/** Runs the passes, and puts one outcome with the reports in place of their bulky results. */
export async function runInspection(
  request: PipelineRequest,
  wanted: InspectionRequest,
  variant: string | undefined,
): Promise<PipelineResult> {
  const run = await runPipeline({ ...request, wants: { ...request.wants, results: true } });
  const passes = run.passes.map((pass): PassOutcome => ({ ...pass, results: [] }));
  if (run.module === undefined || passes.length === 0) return { ...run, passes };
  try {
    const result = inspectionOf(run.module, run.passes, wanted, variant);
    const carrier = { ...passes[0], name: CARRIER, results: [{ function: '', result }] };
    return { ...run, passes: [...passes, carrier] };
  } catch (error) {
    if (!isGpucError(error)) throw error;
    const diagnostics = [...run.diagnostics, error.diagnostic];
    return { status: ExitStatus.failed, diagnostics, passes };
  }
}

/** Parts the outcomes of `runInspection` into the reports and the passes' own. */
export function takeInspections(outcomes: readonly PassOutcome[]): {
  inspections: Inspection[];
  passes: PassOutcome[];
} {
  const carriers = outcomes.filter(({ name }) => name === CARRIER);
  return {
    inspections: carriers.map(({ results }) => results[0].result as Inspection),
    passes: outcomes.filter(({ name }) => name !== CARRIER),
  };
}

function inspectionOf(
  module: Module,
  outcomes: readonly PassOutcome[],
  wanted: InspectionRequest,
  variant: string | undefined,
): Inspection {
  const functions = gatherMeasurements(module, outcomes)
    .filter(({ func }) => isWanted(func.name, func.location, wanted.functions))
    .map((measured) => reportOf(measured, wanted, variant));
  const { source } = module;
  const isOwnText =
    !source.isDerived &&
    functions.every(
      ({ location }) => location.binary === undefined && location.file === source.name,
    );
  const isShown = wanted.lines === 'source' && functions.length > 0 && isOwnText;
  return { functions, source: isShown ? source.text : undefined };
}

function isWanted(name: string, { binary }: Location, names: readonly string[]): boolean {
  return names.length === 0 || names.some((each) => each === name || each === binary?.name);
}

function reportOf(
  { func, figures, summary, columns, loops }: MeasuredFunction,
  wanted: InspectionRequest,
  variant: string | undefined,
): FunctionReport {
  const { name, location } = func;
  const { binary } = location;
  return {
    name,
    demangled: binary?.name === name ? undefined : binary?.name,
    member: binary?.member,
    target: binary?.target,
    variant,
    location: placeOf(location),
    figures,
    summary,
    columns: columns.map(({ name, title, description, isCost = false }) => ({
      name,
      title,
      description,
      isCost,
    })),
    loops: loops.map(({ header, depth, figures }) => ({
      location: placeOf((header.first ?? header).location),
      label: header.name,
      depth,
      figures,
    })),
    lines: wanted.lines === 'none' ? [] : linesOf(columns, wanted.lines === 'costs'),
  };
}

function placeOf({ file, line, column, binary, source }: Location): Place {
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
function linesOf(columns: readonly Column<Instruction>[], onlyCosts: boolean): LineReport[] {
  const table = new LineTable(columns);
  for (const column of columns) {
    if (onlyCosts && !column.isCost) continue;
    for (const cell of column.cells) if (!onlyCosts || cell.value > 0) table.add(column, cell);
  }
  return table.sorted();
}

class LineTable {
  /** By file and line. In machine code the line is that of the listing. */
  private readonly files = new Map<string, Map<number, LineReport>>();
  private readonly byInstruction = new Map<Instruction, LineReport>();
  /** Of each line's detail in a column, the value of the cell that gave it. */
  private readonly weights = new Map<Detail, number>();
  private readonly zeros: Record<string, number>;

  constructor(columns: readonly Column<Instruction>[]) {
    const sums = columns.filter(({ combine }) => combine === 'sum');
    this.zeros = Object.fromEntries(sums.map(({ name }) => [name, 0]));
  }

  add({ name, combine }: Column<Instruction>, cell: Cell<Instruction>): void {
    const { at, value, note, causes, data } = cell;
    const line = this.lineOf(at);
    const before = Object.hasOwn(line.values, name) ? line.values[name] : value;
    line.values[name] = combine === 'sum' ? before + value : Math.max(before, value);
    if (note === undefined && causes === undefined && data === undefined) return;
    const earlier = line.details?.[name];
    if (earlier !== undefined && (this.weights.get(earlier) ?? 0) >= value) return;
    const placed = causes?.map(({ location, text }) => ({ location: placeOf(location), text }));
    const detail = { note, causes: placed, data };
    this.weights.set(detail, value);
    (line.details ??= {})[name] = detail;
  }

  sorted(): LineReport[] {
    return [...this.files.values()].flatMap((lines) =>
      [...lines].sort(([a], [b]) => a - b).map(([, line]) => line),
    );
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
    };
    this.files.set(location.file, lines.set(location.line, line));
    this.byInstruction.set(at, line);
    return line;
  }
}

// Turns what the passes have measured into reports by line, while the module is still at hand.
import { ExitStatus, gatherMeasurements, isGpucError, runPipeline } from '@gpuc/ir';
import type { Location, MeasuredFunction, Module } from '@gpuc/ir';
import type { PassOutcome, PipelineRequest, PipelineResult } from '@gpuc/ir';
import { Sources } from '../files/sources.js';
import { linesOf, placeOf } from './lines.js';
import type { FunctionReport, Inspection, InspectionRequest } from './report.js';

/** The outcome that carries an `Inspection`, as its one result. No pass can have this name. */
const CARRIER = '<inspection>';

/** Runs the passes, and puts one outcome with the reports in place of their bulky results. */
export async function runInspection(
  request: PipelineRequest,
  wanted: InspectionRequest,
  variant: string | undefined,
): Promise<PipelineResult> {
  const sources = new Sources(request.input);
  const run = await runPipeline({
    ...request,
    wants: { ...request.wants, results: true },
    onInclude(path): void {
      request.onInclude?.(path);
      sources.addIncluded(path);
    },
  });
  const passes = run.passes.map((pass): PassOutcome => ({ ...pass, results: [] }));
  if (run.module === undefined || passes.length === 0) return { ...run, passes };
  try {
    const result = inspectionOf(run.module, run.passes, sources, wanted, variant);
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
  sources: Sources,
  wanted: InspectionRequest,
  variant: string | undefined,
): Inspection {
  const measured = gatherMeasurements(module, outcomes).filter(({ func }) =>
    isWanted(func.name, func.location, wanted.functions),
  );
  return {
    functions: measured.map((each) => reportOf(each, wanted, variant)),
    sources: wanted.lines === 'source' ? sourcesOf(module, measured, sources) : [],
  };
}

/** A file counts only if it has each instruction where the reader says, which line markers can undo. */
function sourcesOf(
  { source }: Module,
  measured: readonly MeasuredFunction[],
  sources: Sources,
): Inspection['sources'] {
  sources.add(source);
  const byFile = new Map<string, readonly string[]>();
  for (const block of measured.flatMap(({ func }) => func.blocks)) {
    for (const { location } of block.instructions) {
      if (location.binary !== undefined) return [];
      if (byFile.get(location.file)?.length !== 0)
        byFile.set(location.file, sources.linesAround(location));
    }
  }
  return [...byFile].flatMap(([file, lines]) => (lines.length > 0 ? { file, lines } : []));
}

function isWanted(name: string, { binary }: Location, names: readonly string[]): boolean {
  return names.length === 0 || names.some((each) => each === name || each === binary?.name);
}

function reportOf(
  measured: MeasuredFunction,
  wanted: InspectionRequest,
  variant: string | undefined,
): FunctionReport {
  const { func, figures, summary, columns, loops } = measured;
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
    lines: wanted.lines === 'none' ? [] : linesOf(measured, wanted.lines === 'costs'),
  };
}

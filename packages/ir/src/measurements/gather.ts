// Joins what several passes have measured, and turns their numbers back into instructions and blocks.
import { GpucError, messageOf, type JsonValue } from '../diagnostic.js';
import { findCycles } from '../graph/cycles.js';
import type { Block, Func, Instruction, Module } from '../model/model.js';
import type { PassOutcome } from '../pipeline/run-pass.js';
import type { Cell, Column, Figures, Measurements, SummaryRow } from './measurements.js';

export interface MeasuredLoop {
  readonly header: Block;
  /** Those of nested loops too. */
  readonly blocks: readonly Block[];
  /** 1 for an outermost loop. */
  readonly depth: number;
  readonly figures: Figures;
}

export interface MeasuredFunction {
  readonly func: Func;
  readonly figures: Figures;
  readonly summary: readonly SummaryRow[];
  readonly columns: readonly Column<Instruction>[];
  /** In the order of the code. */
  readonly loops: readonly MeasuredLoop[];
  /** How many loops hold a block. */
  readonly depthOf: (block: Block) => number;
}

/**
 * The functions that some pass has measured, in the module's order. The module must be as it was
 * when the passes ran. Throws a `GpucError` that names the pass if a result is malformed.
 */
export function gatherMeasurements(
  module: Module,
  outcomes: readonly PassOutcome[],
): MeasuredFunction[] {
  /** By name, then by how many earlier functions have that name. */
  const byName = new Map<string, (Contribution[] | undefined)[]>();
  for (const outcome of outcomes) {
    for (const { function: name, namesakes = 0, result } of outcome.results) {
      const measurements = measurementsIn(result);
      if (measurements === undefined) continue;
      const alike = byName.get(name) ?? [];
      byName.set(name, alike);
      (alike[namesakes] ??= []).push({ outcome, measurements });
    }
  }
  return module.functions.flatMap((func) => {
    const contributions = byName.get(func.name)?.shift();
    return contributions === undefined ? [] : gather(func, contributions);
  });
}

interface Contribution {
  readonly outcome: PassOutcome;
  readonly measurements: Measurements;
}

function gather(func: Func, contributions: readonly Contribution[]): MeasuredFunction {
  const gathered = new Gathered(func);
  const rankOf = ({ measurements }: Contribution): number => measurements.rank ?? Number.MAX_VALUE;
  for (const { outcome, measurements } of contributions.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    try {
      if (outcome.changed) throw new Error('it also changed the program');
      gathered.add(measurements);
    } catch (error) {
      const message = `pass '${outcome.name}' from '${outcome.package}' gave bad measurements: ${messageOf(error)}`;
      throw new GpucError('plugin', message, func.location);
    }
  }
  return gathered.result();
}

function measurementsIn(result: JsonValue): Measurements | undefined {
  const isEnvelope = typeof result === 'object' && result !== null && 'measurements' in result;
  return isEnvelope ? ((result.measurements ?? undefined) as Measurements | undefined) : undefined;
}

class Gathered {
  private figures: Figures = {};
  private readonly summary: SummaryRow[] = [];
  private readonly columns: Column<Instruction>[] = [];
  /** By the index of the header. */
  private readonly loops = new Map<number, Figures>();
  private readonly byId: (Instruction | undefined)[];

  constructor(private readonly func: Func) {
    this.byId = new Array<undefined>(func.instructionIdLimit).fill(undefined);
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.byId[at.id] = at;
    }
  }

  add({ figures = {}, summary = [], columns = [], loops = [] }: Measurements): void {
    this.figures = joined(this.figures, figures);
    for (const { label, text } of summary) {
      if (typeof label !== 'string' || typeof text !== 'string')
        throw new Error("each row of 'summary' needs a 'label' and a 'text'");
      this.summary.push({ label, text });
    }
    for (const column of columns) this.columns.push(this.resolveColumn(column));
    for (const { header, figures: own } of loops)
      this.loops.set(header, joined(this.loops.get(header) ?? {}, own));
  }

  result(): MeasuredFunction {
    const { func, figures, summary, columns } = this;
    const { blocks, graph } = func;
    const forest = this.loops.size > 0 ? findCycles(graph, graph.successors.keys()) : undefined;
    const depthOf = ({ index }: Block): number => forest?.innermost(index)?.depth ?? 0;
    const loops = (forest?.cycles ?? [])
      .toSorted((a, b) => a.header - b.header)
      .map((cycle): MeasuredLoop => {
        const { header, depth } = cycle;
        return {
          header: blocks[header],
          depth,
          figures: this.loops.get(header) ?? {},
          // Listing them for every loop of a deep nest would take quadratic time.
          get blocks(): Block[] {
            return cycle.nodes().map((node) => blocks[node]);
          },
        };
      });
    return { func, figures, summary, columns, loops, depthOf };
  }

  private resolveColumn(column: Column): Column<Instruction> {
    const { name, title, combine, cells } = column;
    const isNamed = typeof name === 'string' && typeof title === 'string';
    if (!isNamed || !['max', 'sum'].includes(combine) || !Array.isArray(column.cells))
      throw new Error("a column needs a 'name', a 'title', 'cells', and a 'combine' of max or sum");
    if (this.columns.some((other) => other.name === name))
      throw new Error(`there is already a column '${name}'`);
    return { ...column, cells: cells.map((cell) => this.resolveCell(cell, name)) };
  }

  private resolveCell(cell: Cell, column: string): Cell<Instruction> {
    const { at, value, weight, note, causes, data } = cell;
    if (!Number.isFinite(value)) throw new Error(`a cell of '${column}' has no number as 'value'`);
    if (weight !== undefined && !Number.isFinite(weight))
      throw new Error(`a cell of '${column}' has no number as 'weight'`);
    const resolve = (id: number): Instruction => {
      const instruction = typeof id === 'number' ? this.byId[id] : undefined;
      if (instruction !== undefined) return instruction;
      throw new Error(`a cell of '${column}' must name instructions by their 'id'`);
    };
    return { at: resolve(at), value, weight, note, causes: causes?.map(resolve), data };
  }
}

function joined(figures: Figures, more: Figures): Figures {
  const taken = Object.keys(more).find((name) => Object.hasOwn(figures, name));
  if (taken !== undefined) throw new Error(`there is already a figure '${taken}'`);
  return { ...figures, ...more };
}

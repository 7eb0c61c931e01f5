import type {
  Annotation,
  Block,
  Diagnostic,
  DiagnosticNote,
  Func,
  Instruction,
  Location,
  Module,
  PassOutcome,
  PipelineObserver,
} from '@gpuc/ir';
import type { Finding, FindingStep, Key, Line, Listing, Note, Stage, ViewData } from './data.js';
import { renderPageDot } from './dot.js';

/** Graphviz's time grows steeply; past this the page lists the blocks without a drawing. */
const MAX_DRAWN_BLOCKS = 1500;

interface FunctionRecord {
  readonly name: string;
  readonly listings: Listing[];
  readonly listingAt: number[];
  readonly notes: Note[];
  readonly findings: Finding[];
  listed?: { readonly func: Func; readonly revision: number };
}

/** Watches a pipeline and keeps each stage of each function. */
export class Recorder implements PipelineObserver {
  private readonly stages: Stage[] = [];
  private readonly records = new Map<string, FunctionRecord>();
  private readonly recordOf = new Map<Func, FunctionRecord>();
  private readonly keys = new Map<Instruction | Block, Key>();
  private readonly places = new Map<string, { key: Key; record: FunctionRecord }>();
  /** The later claims to a place, by their text: each trip of an `.irp` has the same place. */
  private readonly expansions = new Map<string, Key>();
  private readonly graphs = new Map<string, number>();
  private readonly diagnostics = new Map<Diagnostic, number>();
  private module: Module | undefined;

  /** `only` limits the record to the functions of that name. */
  constructor(private readonly only: string | undefined) {}

  beforePass(name: string, module: Module): void {
    if (module === this.module) return;
    const stage = this.module === undefined ? 'input' : `lowered for ${name}`;
    this.module = module;
    this.addStage(
      { name: stage, summary: `${module.format}, ${module.level}`, edited: false },
      module,
    );
  }

  reported(diagnostic: Diagnostic): void {
    this.diagnostics.set(diagnostic, this.stages.length);
  }

  afterPass(
    { name, summary }: PassOutcome,
    module: Module,
    annotations: readonly Annotation[],
  ): void {
    const stage = this.stages.length;
    this.addStage({ name, summary, edited: true }, module);
    for (const { at, tag, text, causes = [] } of annotations) {
      const { function: func } = 'block' in at ? at.block : at;
      const note = { stage, at: this.keyOf(at), tag, text, causes: causes.map(this.keyOf) };
      this.recordOf.get(func)?.notes.push(note);
    }
  }

  /** `draw` turns a graph in Graphviz's language into SVG. */
  finish(file: string, module: Module, draw: (dot: string) => string): ViewData {
    // With an empty pipeline, no pass has shown the module yet.
    this.beforePass('', module);
    const unplaced: Finding[] = [];
    for (const [diagnostic, stage] of this.diagnostics) {
      const { severity, rule, location, notes = [], path = [] } = diagnostic;
      const steps = {
        notes: notes.map((note) => this.stepOf(note, path)),
        path: path.map((step) => this.stepOf(step, [step])),
      };
      const findings = this.placeOf(location)?.record.findings ?? unplaced;
      findings.push({
        ...this.stepOf(diagnostic, path.slice(-1)),
        stage,
        severity,
        rule,
        ...steps,
      });
    }
    const functions = [...this.records.values()].map((record) => ({
      ...record,
      listed: undefined,
      listingAt: this.stages.map((_, stage) => record.listingAt[stage] ?? -1),
    }));
    const drawings = [...this.graphs.keys()].map(draw);
    return { file, stages: this.stages, functions, drawings, findings: unplaced };
  }

  private addStage(stage: Stage, module: Module): void {
    const index = this.stages.push(stage) - 1;
    for (const func of module.functions) {
      if (this.only !== undefined && func.name !== this.only) continue;
      const record = this.recordFor(func, index);
      if (record.listed?.func !== func || record.listed.revision !== func.revision) {
        record.listings.push(this.list(func, record));
        record.listed = { func, revision: func.revision };
      }
      record.listingAt[index] = record.listings.length - 1;
    }
  }

  /** Matches functions across a lowering by name, keeping apart any that share one. */
  private recordFor(func: Func, stage: number): FunctionRecord {
    let record = this.recordOf.get(func);
    for (let copy = 1; record === undefined; copy++) {
      const name = copy === 1 ? func.name : `${func.name} (${copy})`;
      const named = this.records.get(name);
      if (named?.listingAt[stage] !== undefined) continue;
      record = named ?? { name, listings: [], listingAt: [], notes: [], findings: [] };
      this.records.set(name, record);
      this.recordOf.set(func, record);
    }
    return record;
  }

  private list(func: Func, record: FunctionRecord): Listing {
    const lineOf = (instruction: Instruction): Line => {
      const key = this.keyOf(instruction);
      const { location } = instruction;
      const place = placeName(location);
      // An inserted instruction borrows its neighbour's location, so the first claim stands.
      const claim = this.places.get(place);
      if (claim === undefined) this.places.set(place, { key, record });
      else if (claim.key !== key) this.expansions.set(`${place}\n${instruction.text}`, key);
      return [key, location.line, instruction.text];
    };
    const blocks = func.blocks.map((block) => ({
      key: this.keyOf(block),
      name: block.name,
      successors: func.graph.successors[block.index],
      lines: block.instructions.map(lineOf),
    }));
    const drawing =
      blocks.length > MAX_DRAWN_BLOCKS ? -1 : numberIn(this.graphs, renderPageDot(func));
    return { blocks, drawing };
  }

  private placeOf(
    location: Location | undefined,
  ): { key: Key; record: FunctionRecord } | undefined {
    return location && this.places.get(placeName(location));
  }

  private readonly keyOf = (item: Instruction | Block): Key => numberIn(this.keys, item);

  /** A step of `path` that quotes the instruction at this place tells which expansion is meant. */
  private stepOf(
    { message, location }: DiagnosticNote,
    path: readonly DiagnosticNote[],
  ): FindingStep {
    const place = location && placeName(location);
    const quote = path.find((step) => step.location && placeName(step.location) === place);
    const quoted = quote && this.expansions.get(`${place}\n${quote.message}`);
    const at = quoted ?? this.placeOf(location)?.key;
    const where = at === undefined && location?.line ? `${location.file}:${location.line}: ` : '';
    return { message: where + message, at };
  }
}

function numberIn<Item>(numbers: Map<Item, number>, item: Item): number {
  const number = numbers.get(item) ?? numbers.size;
  numbers.set(item, number);
  return number;
}

function placeName({ file, line, macroStack = [] }: Location): string {
  const frames = macroStack.map(({ name, position }) => `${name}:${position.line}`);
  return [file, line, ...frames].join(':');
}

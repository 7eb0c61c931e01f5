import {
  GpucError,
  type Annotation,
  type Diagnostic,
  type Examination,
  type Func,
  type Input,
  type Module,
  type PassOutcome,
  type PipelineObserver,
  type PipelineStep,
} from '@gpuc/ir';
import type { Finding, FunctionData, FunctionEntry, Stage, Tally, ViewIndex } from '../data.js';
import { tolerant, type Examiner } from './examiner.js';
import { measure } from './figures.js';
import { findingOf } from './findings.js';
import { inheritAcrossEdit, inheritAcrossLowering } from './inherit.js';
import { machineFactsOf } from './machine-facts.js';
import { readPrinted, twinOf } from './printed.js';
import { RowIds } from './row-ids.js';
import { Sources } from '../../files/sources.js';
import { Version } from './version.js';
import { versionFinder, type VersionFinder } from './version-finder.js';

/** Browsers can't scroll through many more rows. */
const MAX_INSTRUCTIONS = 500_000;

/** One function through all stages. */
interface History {
  readonly name: string;
  readonly ids: RowIds;
  readonly versions: Version[];
  /** By stage: an index into `versions`. */
  readonly versionAt: number[];
}

export interface RecorderSettings {
  readonly input: Input;
  /** Limits the record to the functions of this name. */
  readonly only: string | undefined;
  readonly pipeline: readonly PipelineStep[];
  /** The passes that give figures, which run on each version. */
  readonly measures: readonly PipelineStep[];
}

/** Watches a pipeline, and keeps each version of each function with what is true of it. */
export class Recorder implements PipelineObserver {
  readonly sources: Sources;
  /** The diagnostics about functions that are left out. */
  readonly omitted = new Set<Diagnostic>();
  private readonly failures = new Set<string>();
  private readonly stages: Stage[] = [];
  private readonly histories = new Map<string, History>();
  private readonly fileFindings: Finding[] = [];
  private module: Module | undefined;
  private current = new Map<Func, { history: History; version: Version }>();
  private versionOf: VersionFinder = () => undefined;
  private nextStep = 0;
  /** By stage: the checks and analyses that have run on this module, and run again after an edit. */
  private readonly readers = new Map<number, PipelineStep>();
  private diagnostics: Diagnostic[] = [];
  /** What a pass said of the code that it changed, until that code is listed. */
  private unheard: Examination | undefined;

  constructor(private readonly settings: RecorderSettings) {
    this.sources = new Sources(settings.input);
  }

  reported(diagnostic: Diagnostic): void {
    this.diagnostics.push(diagnostic);
  }

  afterPass(outcome: PassOutcome, _module: Module, annotations: readonly Annotation[]): void {
    const { pipeline } = this.settings;
    // A default pipeline leaves out the passes of other levels.
    while (pipeline[this.nextStep].label !== outcome.name) this.nextStep++;
    const step = pipeline[this.nextStep++];
    const { check, summary: purpose } = step.pass;
    const findsDivergence = !step.print && 'explain' in step.pass;
    const stage = this.addStage({
      name: outcome.name,
      summary: outcome.summary,
      purpose,
      findsDivergence,
    });
    if (findsDivergence || (check && !step.print)) this.readers.set(stage, step);
    const said = { outcome, annotations, diagnostics: this.diagnostics.splice(0) };
    if (outcome.changed) this.unheard = said;
    else this.hear(stage, said);
  }

  reached(module: Module, examine: (step: PipelineStep) => Examination): void {
    const examiner = tolerant(examine, (why) => this.failures.add(why));
    const versions =
      module === this.module ? this.listEdits(module, examiner) : this.listAll(module, examiner);
    measure(module, versions, this.settings.measures, examiner);
  }

  finish(): { index: ViewIndex; functions: FunctionData[] } {
    for (const diagnostic of this.diagnostics) this.report(this.stages.length - 1, diagnostic);
    const { stages } = this;
    const functions: FunctionData[] = [];
    const entries = [...this.histories.values()].map(({ name, versions, versionAt }) => {
      const listingAt = stages.map((_, stage) => versionAt[stage] ?? -1);
      functions.push({ listings: versions.map(({ listing }) => listing), listingAt });
      return entryOf(
        name,
        listingAt.map((index) => versions[index]),
      );
    });
    const index = {
      file: this.settings.input.name,
      stages,
      functions: entries,
      findings: this.fileFindings,
      omitted: this.omitted.size,
      failures: [...this.failures],
    };
    return { index, functions };
  }

  private addStage(stage: Stage): number {
    const index = this.stages.push(stage) - 1;
    for (const { history } of this.current.values())
      history.versionAt[index] = history.versions.length - 1;
    return index;
  }

  /** For a module that was just read or lowered. */
  private listAll(module: Module, examiner: Examiner): Map<Func, Version> {
    const name = this.module
      ? `lowered for ${this.settings.pipeline[this.nextStep].label}`
      : 'input';
    this.module = module;
    this.current = new Map();
    this.readers.clear();
    this.sources.add(module.source);
    const stage = this.addStage({ name, summary: `${module.format}, ${module.level}` });
    const versions = this.list(module, examiner, undefined);
    for (const { history, version } of this.current.values()) {
      const before = history.versions.at(-2);
      if (before !== undefined) inheritAcrossLowering(before, version);
    }
    for (const diagnostic of this.diagnostics.splice(0)) this.report(stage, diagnostic);
    return versions;
  }

  /** An edit may mend a finding, leave it or cause one, and only the check can tell which. */
  private listEdits(module: Module, examiner: Examiner): Map<Func, Version> {
    const stage = this.stages.length - 1;
    const printed = readPrinted(module, this.stages[stage].name);
    if (printed !== undefined) this.sources.add(printed.source);
    const before = new Map(this.current);
    const versions = this.list(module, examiner, printed);
    if (this.unheard !== undefined) this.hear(stage, this.unheard);
    const repeated = new Set<number>();
    for (const [readerStage, step] of this.readers) {
      const said = readerStage === stage ? undefined : examiner(step);
      if (said === undefined) continue;
      repeated.add(readerStage);
      this.hear(readerStage, said, new Set(versions.values()));
    }
    for (const [func, version] of versions) {
      const old = before.get(func)?.version;
      if (old !== undefined) inheritAcrossEdit(old, version, repeated);
    }
    return versions;
  }

  /** Makes a version of each function that is new or has changed. */
  private list(
    module: Module,
    examiner: Examiner,
    printed: Module | undefined,
  ): Map<Func, Version> {
    const { only } = this.settings;
    const stage = this.stages.length - 1;
    const facts = machineFactsOf(module, examiner);
    const isWholeFile = module.functions.length === 1;
    const versions = new Map<Func, Version>();
    module.functions.forEach((func, index) => {
      const known = this.current.get(func);
      if ((only ?? func.name) !== func.name || known?.version.revision === func.revision) return;
      refuseHuge(func);
      const history = known?.history ?? this.historyFor(func, stage);
      const context = { ids: history.ids, sources: this.sources, facts, isWholeFile };
      const edits = known && {
        stage,
        before: known.version.entries,
        twin: twinOf(func, index, printed),
      };
      const version = new Version(func, stage, context, edits);
      history.versionAt[stage] = history.versions.push(version) - 1;
      this.current.set(func, { history, version });
      versions.set(func, version);
    });
    this.versionOf = versionFinder([...this.current.values()].map(({ version }) => version));
    return versions;
  }

  /** Matches functions across a lowering by name, keeping apart any that share one. */
  private historyFor(func: Func, stage: number): History {
    for (let copy = 1; ; copy++) {
      const name = copy === 1 ? func.name : `${func.name} (${copy})`;
      const known = this.histories.get(name);
      if (known?.versionAt[stage] !== undefined) continue;
      const history = known ?? {
        name,
        ids: new RowIds(this.settings.input.name),
        versions: [],
        versionAt: [],
      };
      this.histories.set(name, history);
      return history;
    }
  }

  /** With `among`, the pass has run again, and only these versions have not heard it yet. */
  private hear(stage: number, said: Examination, among?: ReadonlySet<Version>): void {
    const heard = (version: Version | undefined): Version | undefined =>
      version && among?.has(version) === false ? undefined : version;
    for (const annotation of said.annotations) {
      const { function: func } = 'block' in annotation.at ? annotation.at.block : annotation.at;
      heard(this.current.get(func)?.version)?.annotate(stage, annotation);
    }
    for (const remark of said.outcome.remarks) heard(this.versionOf(remark))?.remark(stage, remark);
    for (const diagnostic of said.diagnostics) {
      if (among === undefined) this.report(stage, diagnostic);
      else heard(this.versionOf(diagnostic))?.report(stage, diagnostic);
    }
  }

  private report(stage: number, diagnostic: Diagnostic): void {
    const version = this.versionOf(diagnostic);
    const isInCode = diagnostic.function !== undefined || Boolean(diagnostic.location?.line);
    if (version !== undefined) version.report(stage, diagnostic);
    else if (this.settings.only !== undefined && isInCode) this.omitted.add(diagnostic);
    else this.fileFindings.push(findingOf(diagnostic, stage, () => undefined));
  }
}

function entryOf(name: string, byStage: readonly (Version | undefined)[]): FunctionEntry {
  const tallies = byStage.map((version, at): Tally => {
    const { findings = [], entries = [] } = version ?? {};
    const found = findings.filter(({ stage }) => stage <= at);
    const errors = found.filter(({ severity }) => severity === 'error').length;
    const edited = entries.filter(({ kind, edit }) => kind === 'instruction' && edit?.stage === at);
    return { errors, warnings: found.length - errors, changes: edited.length };
  });
  return { name, tallies };
}

function refuseHuge(func: Func): void {
  const size = func.blocks.reduce((sum, { instructions }) => sum + instructions.length, 0);
  if (size <= MAX_INSTRUCTIONS) return;
  const message = `'${func.name}' has ${size} instructions; the page can show ${MAX_INSTRUCTIONS} of one function`;
  throw new GpucError('input', message, func.location);
}

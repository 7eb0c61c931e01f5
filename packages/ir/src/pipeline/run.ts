import { GpucError, isGpucError, type Diagnostic } from '../diagnostic.js';
import { levels, type Module } from '../model/model.js';
import type { FinishAssembly, Lowering } from '../plugin/lowering.js';
import type { Annotation } from '../plugin/pass.js';
import type { Registry } from '../plugin/registry.js';
import { wholeFile } from '../source/source-file.js';
import { applySplices, inOrder, type Splice } from '../source/splice.js';
import { ModuleFacts } from './analyses.js';
import { auditSuppressions } from './audit-suppressions.js';
import { planFinalPass } from './final-pass.js';
import { watchLateEdits } from './late-edits.js';
import { gateFor, namesAskedFor, replacedBy, standsInForNeeded, stepsUpTo } from './narrowing.js';
import { planPipeline, type PipelineStep } from './plan.js';
import { proveEdits } from './prove-edits.js';
import { readInput } from './read.js';
import {
  ExitStatus,
  registryOf,
  statusOf,
  type PipelineRequest,
  type PipelineResult,
} from './request.js';
import { RuleFilter } from './rule-filter.js';
import { describeStep, runPass, type PassOutcome } from './run-pass.js';
import { noTarget, selectTarget } from './select-target.js';

/** Reads one input and runs a pipeline on it. Bad input or usage is a result, never thrown. */
export async function runPipeline(request: PipelineRequest): Promise<PipelineResult> {
  const run = new PipelineRun(request);
  try {
    return await run.execute();
  } catch (error) {
    if (!isGpucError(error)) throw error;
    const diagnostics = [...run.diagnostics, error.diagnostic];
    return { status: ExitStatus.failed, diagnostics, passes: run.outcomes, cause: error.cause };
  } finally {
    run.dispose();
  }
}

class PipelineRun {
  readonly diagnostics: Diagnostic[] = [];
  readonly outcomes: PassOutcome[] = [];
  private readonly registry: Registry;
  private readonly rules: RuleFilter;
  private readonly targetWarnings = new Set<string>();
  private steps: readonly PipelineStep[] = [];
  private lowering: Lowering | undefined;
  private functionNames: ReadonlySet<string> | undefined;
  /** The step that runs on the assembly of a lowering. */
  private final: PipelineStep | undefined;
  /** By place, the step that first found unknown code there. */
  private readonly unknownPlaces = new Map<string, number>();

  constructor(private readonly request: PipelineRequest) {
    this.registry = registryOf(request);
    this.rules = new RuleFilter(request);
  }

  async execute(): Promise<PipelineResult> {
    const { request } = this;
    this.steps = stepsUpTo(await planPipeline(this.registry, request.passes), request.stopAfter);
    // An empty pipeline only copies the text, and so says nothing of it.
    const validate = request.validate && (this.steps.length > 0 || request.verifyEach);
    const options = { ...request, validate };
    const { module: input, encoding } = await readInput(this.registry, request.input, options);
    if (request.skipOtherLevels) {
      this.steps = this.steps.filter(({ pass }) => pass.levels.includes(input.level));
    }
    this.functionNames = namesAskedFor(request, input);
    let facts = await this.factsAbout(input);
    if (request.verifyEach) verify(input);
    for (const fault of validate ? (input.validate?.(request.verifyEach) ?? []) : []) {
      if (!this.rules.isUnwanted(fault.rule, fault.location)) this.report(fault);
    }
    const finish = await this.planFinish(facts);
    this.showProgram(facts);
    for (let index = 0; index < this.steps.length; index++) {
      const before = facts;
      facts = await this.reachLevelOf(index, facts);
      if (facts !== before) this.showProgram(facts);
      // As for assembly, a run that gives no program has nothing to prove.
      const late =
        request.emit === 'none'
          ? undefined
          : watchLateEdits(this.steps, index, facts, this.lowering !== undefined);
      this.runStep(index, facts);
      if (this.outcomes[index].changed) await late?.prove(this.registry, this.report);
    }

    if (request.auditSuppressions && this.steps.length > 0) {
      const idle = await auditSuppressions(
        input.source,
        this.diagnostics,
        this.rules,
        this.registry,
      );
      idle.forEach(this.report);
    }

    const { module } = facts;
    const { emit } = request;
    const lowers = emit !== undefined && emit !== 'none' && emit !== module.format;
    let output: string | Uint8Array | undefined;
    let splices: Splice[] | undefined;
    if (lowers) {
      if (module.reread) await this.provenText(facts, undefined);
      output = await (await this.loweringFor(facts, `--emit=${emit}`)).emit(emit, module, finish);
    } else if (emit !== 'none') {
      splices = splicesOf(module);
      output = await this.provenText(facts, splices);
    }
    const isEdit = module === input && !lowers;
    return {
      status: statusOf(this.diagnostics),
      diagnostics: this.diagnostics,
      passes: this.outcomes,
      output,
      format: lowers ? emit : module.format,
      encoding: isEdit ? encoding : undefined,
      splices: isEdit ? splices : undefined,
      module,
    };
  }

  dispose(): void {
    this.lowering?.dispose();
  }

  private readonly report = (reported: Diagnostic): void => {
    const diagnostic = this.rules.atLevel(reported);
    if (diagnostic === undefined || this.isRepeat(diagnostic)) return;
    this.diagnostics.push(diagnostic);
    this.request.observer?.reported?.(diagnostic);
  };

  /** Every check stops at the same unknown code, which is worth saying once. */
  private isRepeat({ incomplete, rule, location }: Diagnostic): boolean {
    if (!incomplete || rule !== 'unknown-code') return false;
    const key = JSON.stringify(location);
    const step = this.unknownPlaces.get(key) ?? this.outcomes.length;
    this.unknownPlaces.set(key, step);
    return step !== this.outcomes.length;
  }

  /** Sets aside the pass that is to run on the assembly of a lowering, if there will be one. */
  private async planFinish({ module, target }: ModuleFacts): Promise<FinishAssembly | undefined> {
    const { registry, request } = this;
    if (module.format === 'asm' || (request.emit !== 'asm' && request.emit !== 'obj')) return;
    const { steps, final, isAsked } = await planFinalPass(
      registry,
      this.steps,
      target.found?.item.finalPass,
    );
    if (final === undefined) return;
    this.steps = steps;
    this.final = final;
    return async (assembly, spec) => {
      const name = `${module.source.name} (assembly).s`;
      const flags = {
        ...request.target,
        cpu: spec.cpu,
        features: [request.target?.features, spec.features].filter(Boolean).join() || undefined,
      };
      const { module: output } = await readInput(
        registry,
        { name, content: assembly },
        { target: flags },
      );
      const facts = new ModuleFacts(
        output,
        await selectTarget(registry, output, flags, () => undefined),
      );
      this.steps = [...steps, final];
      // A run that did not ask for a check is not incomplete for want of one.
      const report = (diagnostic: Diagnostic): void =>
        this.report(isAsked ? diagnostic : { ...diagnostic, incomplete: undefined });
      this.runStep(steps.length, facts, report);
      if (!isAsked && !this.outcomes[steps.length].changed) {
        this.outcomes.pop();
        return assembly;
      }
      return this.provenText(facts, undefined);
    };
  }

  /** The module's text, unless its edits would do harm. */
  private async provenText(facts: ModuleFacts, splices: Splice[] | undefined): Promise<string> {
    const { module } = facts;
    try {
      const text = splices ? applySplices(module.source.text, splices) : module.print();
      await proveEdits(this.registry, facts, text, this.report);
      return text;
    } catch (error) {
      if (!isGpucError(error) || error.diagnostic.rule !== 'unsafe-edit') throw error;
      const { rule, message, location, notes = [] } = error.diagnostic;
      const editors = this.steps.filter((_, index) => this.outcomes[index].changed);
      const blamed = editors.map((step) => ({ message: `${describeStep(step)} made edits` }));
      const outcome = { message: 'nothing is written for this file' };
      throw new GpucError(rule, message, location, [...notes, ...blamed, outcome]);
    }
  }

  private async factsAbout(module: Module): Promise<ModuleFacts> {
    const flags = this.request.target ?? {};
    const target = await selectTarget(this.registry, module, flags, (warning) => {
      // Each pause in lowering gives a new module, of which the same would be said again.
      if (!this.targetWarnings.has(warning.message)) this.report(warning);
      this.targetWarnings.add(warning.message);
    });
    // A mistyped chip is refused even if no pass asks about it.
    target.subtargetOf(module);
    return new ModuleFacts(module, target);
  }

  private async reachLevelOf(index: number, facts: ModuleFacts): Promise<ModuleFacts> {
    const { pass, label } = this.steps[index];
    const { format, level, source } = facts.module;
    const reachable = levels.slice(levels.indexOf(level));
    if (!pass.levels.some((candidate) => reachable.includes(candidate))) {
      const wanted = pass.levels.map((name) => LEVEL_NAMES[name]).join(' or ');
      const message = `pass '${label}' runs on ${wanted}, but this is ${LEVEL_NAMES[level]}`;
      throw new GpucError('level', message, wholeFile(source.name));
    }
    // MIR that will be lowered anyway must first reach the place that the pass asks for.
    const { emit } = this.request;
    const placed = pass.placement && format === 'mir' && (emit === 'asm' || emit === 'obj');
    if (this.lowering === undefined && !placed && pass.levels.includes(level)) return facts;
    const lowering = await this.loweringFor(facts, `pass '${label}'`);
    const module = await lowering.advanceTo(index, facts.module);
    return module === facts.module ? facts : this.factsAbout(module);
  }

  private async loweringFor({ module, target }: ModuleFacts, reason: string): Promise<Lowering> {
    const { emit, signal } = this.request;
    this.rules.isLowering = true;
    this.lowering ??= await target.found?.item.startLowering?.({
      // Printing changes nothing, so it can't stand in for one of LLVM's passes.
      passes: this.steps.map(({ pass, print }) =>
        print ? { ...pass, placement: undefined } : pass,
      ),
      emit: emit === 'none' ? undefined : emit,
      options: this.request,
      signal,
      report: this.report,
    });
    if (this.lowering !== undefined) return this.lowering;
    const cause = target.found
      ? `target '${target.found.item.name}' can't do that`
      : noTarget(module.targetSpec.triple);
    const message = `${reason} needs this ${LEVEL_NAMES[module.level]} lowered, but ${cause}`;
    throw new GpucError('level', message, wholeFile(module.source.name));
  }

  /** Where a module is lowered, the target sees to these itself. */
  private warnOfIgnoredSettings(step: PipelineStep, { module, target }: ModuleFacts): void {
    const replaces = replacedBy(step);
    if (replaces === undefined) return;
    for (const setting of target.found?.item.settingsObeyedBy?.(replaces, module, this.request) ??
      []) {
      const message = `pass '${step.label}' does not act on ${setting}, as LLVM's ${replaces} would`;
      const location = wholeFile(module.source.name);
      this.report({ severity: 'warning', rule: 'target', message, location });
    }
  }

  private runStep(index: number, facts: ModuleFacts, report = this.report): void {
    const { observer, verifyEach, wants } = this.request;
    const step = this.steps[index];
    const annotations: Annotation[] = [];
    const isRequired =
      step === this.final ||
      standsInForNeeded(this.steps, index, facts, this.lowering !== undefined);
    if (this.lowering === undefined) this.warnOfIgnoredSettings(step, facts);
    observer?.beforePass?.(step.label, facts.module);
    const outcome = runPass(step, {
      facts,
      wants: { remarks: false, statistics: false, results: false, annotations: false, ...wants },
      rules: this.rules,
      keepAnalyses: this.steps.slice(index + 1).some(({ pass }) => pass.analyses?.length),
      admits: isRequired ? undefined : gateFor(step, this.functionNames, this.request),
      report,
      annotate: (annotation) => annotations.push(annotation),
    });
    this.outcomes.push(outcome);
    if (outcome.changed && (verifyEach || step.source.verify)) verify(facts.module, step);
    observer?.afterPass?.(outcome, facts.module, annotations);
    if (outcome.changed) this.showProgram(facts);
  }

  private showProgram(facts: ModuleFacts): void {
    const { rules, request } = this;
    request.observer?.reached?.(facts.module, (step) => {
      const reported: Diagnostic[] = [];
      const annotations: Annotation[] = [];
      const outcome = runPass(step, {
        facts,
        wants: { remarks: true, statistics: false, results: true, annotations: true },
        rules,
        keepAnalyses: true,
        report: (diagnostic) => reported.push(diagnostic),
        annotate: (annotation) => annotations.push(annotation),
      });
      const diagnostics = reported.flatMap((diagnostic) => rules.atLevel(diagnostic) ?? []);
      return { outcome, diagnostics, annotations };
    });
  }
}

/** Undefined also if a plugin has put its own `print` over the one that the splices stand for. */
function splicesOf(module: Module): Splice[] | undefined {
  const isOverridden = Object.hasOwn(module, 'print') && !Object.hasOwn(module, 'splices');
  return module.splices && !isOverridden ? inOrder(module.splices()) : undefined;
}

const LEVEL_NAMES = {
  llvm: 'LLVM IR',
  'machine-ssa': 'MIR from before register allocation',
  machine: 'machine code with allocated registers',
} as const;

function verify(module: Module, culprit?: PipelineStep): void {
  const fault = module.verify().find(({ severity }) => severity === 'error');
  if (fault === undefined) return;
  const { rule, message, location, notes } = fault;
  if (culprit === undefined) throw new GpucError(rule, message, location, notes);
  const blamed = `${describeStep(culprit)} left invalid code: ${message}`;
  throw new GpucError('plugin', blamed, location, notes);
}

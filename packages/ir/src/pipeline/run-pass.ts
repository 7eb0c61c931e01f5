import { GpucError, type Diagnostic, type JsonValue } from '../diagnostic.js';
import type { Module } from '../model/model.js';
import type { OptionSchema, OptionValues } from '../plugin/options.js';
import type { Annotation, ModuleContext, Statistics, Wants } from '../plugin/pass.js';
import { wholeFile, type Location } from '../source/source-file.js';
import type { ModuleFacts } from './analyses.js';
import type { Gate } from './narrowing.js';
import type { PipelineStep } from './plan.js';
import type { RuleFilter } from './rule-filter.js';
import { blame } from './search.js';
import { requireDiagnostic, requireJson } from './well-formed.js';

/** What one pass did to one module. Plain data. */
export interface PassOutcome {
  /** As in the pipeline: `waitcnt`, `print<uniformity>`. */
  readonly name: string;
  readonly package: string;
  readonly version: string | undefined;
  readonly changed: boolean;
  readonly summary: string;
  readonly statistics: Statistics;
  readonly remarks: readonly Diagnostic[];
  readonly results: readonly {
    readonly function: string;
    /** Where earlier functions have the same name, as code without labels may: how many. */
    readonly namesakes?: number;
    readonly result: JsonValue;
  }[];
  /** The text of a `print<...>` step. */
  readonly printed: string | undefined;
  readonly milliseconds: number;
}

export interface PassEnvironment {
  readonly facts: ModuleFacts;
  readonly wants: Wants;
  readonly rules: RuleFilter;
  /** Whether a later pass may ask for the analyses that this one computes. */
  readonly keepAnalyses: boolean;
  /** By default the pass runs on every function. */
  readonly admits?: Gate;
  readonly report: (diagnostic: Diagnostic) => void;
  readonly annotate: (annotation: Annotation) => void;
}

export function describeStep({ label, source }: PipelineStep): string {
  return `pass '${label}' from '${source.name}'`;
}

export function runPass(step: PipelineStep, environment: PassEnvironment): PassOutcome {
  const { pass, source } = step;
  const { facts, wants, rules, annotate, admits = (): boolean => true } = environment;
  const { module } = facts;
  // Not `performance.now`, whose first use loads a dozen of Node's modules.
  const started = process.hrtime.bigint();
  const revisionBefore = revisionOf(module);
  const statistics: Record<string, number> = {};
  const remarks: Diagnostic[] = [];
  const results: PassOutcome['results'][number][] = [];
  const named = new Map<string, number>();
  let printed = '';
  let current: string | undefined;
  let isSkipped = module.functions.length > 0;

  const count = (statistic: string, amount = 1): void => {
    statistics[statistic] = (statistics[statistic] ?? 0) + amount;
  };
  const report = (diagnostic: Diagnostic): void => {
    if (source.verify) requireDiagnostic(diagnostic);
    if (rules.isUnwanted(diagnostic.rule, diagnostic.location, pass)) count('findings suppressed');
    else
      environment.report(current === undefined ? diagnostic : { function: current, ...diagnostic });
  };
  const shared: ModuleContext<OptionValues<OptionSchema>> = {
    options: step.options,
    wants,
    report,
    count,
    ruleLevel: (rule) => rules.levelOf(rule, pass),
    isSilenced: (rule, location) => rules.isSilenced(rule, location, pass),
    incomplete: (rule, message, location) =>
      report({ severity: 'warning', rule, message, location, incomplete: true }),
    remark: (rule, message, location) => {
      if (!wants.remarks || rules.levelOf(rule) === 'off') return;
      const remark: Diagnostic = { severity: 'note', rule, message, location };
      if (source.verify) requireDiagnostic(remark);
      remarks.push(remark);
    },
  };

  const file = { location: wholeFile(module.source.name) };
  let place: { readonly location: Location } = file;
  let summary: string;
  const asker = describeStep(step);
  try {
    // A copy, so that a pass does not run on the functions that it adds.
    for (const func of [...module.functions]) {
      const namesakes = named.get(func.name);
      if (wants.results) named.set(func.name, (namesakes ?? 0) + 1);
      if (!admits(func)) continue;
      isSkipped = false;
      place = func;
      current = func.name;
      const context = Object.assign(facts.contextFor(func, pass, asker), shared, {
        annotate,
        result: (result: JsonValue): void => {
          if (!wants.results) return;
          if (source.verify) requireJson(result, 'a result');
          results.push({ function: func.name, ...(namesakes && { namesakes }), result });
        },
      });
      pass.capabilities?.forEach((capability) => context.capability(capability));
      if (step.print) printed += pass.print?.(func, context) ?? '';
      else rejectPromise(pass.run(func, context));
      if (!environment.keepAnalyses) facts.release(func);
    }
    place = file;
    current = undefined;
    // What a pass has begun on some functions may be wrong until it is finished.
    if (!step.print && pass.finish && !isSkipped) rejectPromise(pass.finish(module, shared));
    summary = step.print ? '' : (pass.summarize?.(statistics) ?? listStatistics(statistics));
  } catch (error) {
    throw blame(error, `pass '${step.label}'`, source, place.location);
  }

  const changed = revisionOf(module) !== revisionBefore;
  if (changed) facts.noteChange();
  if (changed && (pass.check === true || step.print)) {
    const message = `${describeStep(step)} must only read the program, but changed it`;
    throw new GpucError('plugin', message, wholeFile(module.source.name));
  }
  return {
    name: step.label,
    package: source.name,
    version: source.version,
    changed,
    summary,
    statistics,
    remarks,
    results,
    printed: step.print ? printed : undefined,
    milliseconds: Number(process.hrtime.bigint() - started) / 1e6,
  };
}

/** An `async` pass would go on editing after its output had been written. */
function rejectPromise(returned: unknown): void {
  if (!(returned instanceof Promise)) return;
  returned.catch(() => undefined);
  throw new Error('it returned a promise, but passes must be synchronous');
}

function revisionOf(module: Module): number {
  return module.functions.reduce((sum, func) => sum + func.revision, module.revision ?? 0);
}

function listStatistics(statistics: Statistics): string {
  const entries = Object.entries(statistics).map(([name, value]) => `${name}: ${value}`);
  return entries.join(', ') || 'done';
}

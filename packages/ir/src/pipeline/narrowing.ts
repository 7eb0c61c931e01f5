// The ways to run less than a whole pipeline on a whole module, in search of a fault.
import { GpucError } from '../diagnostic.js';
import type { Func, Module } from '../model/model.js';
import { didYouMean } from '../suggest.js';
import type { ModuleFacts } from './analyses.js';
import { selectFunctions } from './explain.js';
import type { PipelineStep } from './plan.js';

export interface Narrowing {
  /** Ends the pipeline with the first pass of that name; `NAME,1` means the second. */
  readonly stopAfter?: string;
  /** The functions that passes run on; by default all. */
  readonly functions?: readonly string[];
  /**
   * Asked before a pass runs on a function. It is not asked about checks, `print<...>`, or a pass
   * without which lowered code would be wrong.
   */
  readonly mayRun?: (pass: string, func: Func) => boolean;
}

/** Whether a step is to run on a function. */
export type Gate = (func: Func) => boolean;

export function stepsUpTo(
  steps: readonly PipelineStep[],
  stopAfter?: string,
): readonly PipelineStep[] {
  if (stopAfter === undefined) return steps;
  const [, name, instance = '0'] = /^(.*?)(?:,(\d+))?$/s.exec(stopAfter) ?? [];
  const last = steps.filter(({ label }) => label === name).at(Number(instance));
  if (last !== undefined) return steps.slice(0, steps.indexOf(last) + 1);
  const labels = steps.map(({ label }) => label);
  const hint = labels.includes(name) ? '; instances count from 0' : didYouMean(name, labels);
  throw new GpucError('pipeline', `the pipeline has no '${stopAfter}' to stop after${hint}`);
}

/** The names of the functions asked for. Throws a `GpucError` for one that the input lacks. */
export function namesAskedFor({ functions }: Narrowing, input: Module): Set<string> | undefined {
  const found = functions?.flatMap((name) => selectFunctions(input, name));
  return found?.length ? new Set(found.map(({ name }) => name)) : undefined;
}

/** The pass of LLVM's that a step stands in for. */
export function replacedBy({ pass: { placement }, print }: PipelineStep): string | undefined {
  return !print && placement !== undefined && 'replaces' in placement
    ? placement.replaces
    : undefined;
}

/** Whether a step replaces a pass of LLVM's without which the lowered code would be wrong. */
export function standsInForNeeded(
  steps: readonly PipelineStep[],
  index: number,
  { module, target }: ModuleFacts,
  isLowering: boolean,
): boolean {
  const replaced = replacedBy(steps[index]);
  if (replaced === undefined) return false;
  const willLower = steps.slice(index + 1).some((step) => !step.pass.levels.includes(module.level));
  const isOptional = target.found?.item.optionalPasses?.includes(replaced) === true;
  const isBehind = target.found?.item.passesBehind?.(module).includes(replaced) === true;
  return (isLowering || willLower || isBehind) && !isOptional;
}

export function gateFor(
  { pass, label, print }: PipelineStep,
  names: ReadonlySet<string> | undefined,
  { mayRun }: Narrowing,
): Gate {
  const onlyReads = print || pass.check === true;
  return (func) =>
    names?.has(func.name) !== false && (onlyReads || mayRun?.(label, func) !== false);
}

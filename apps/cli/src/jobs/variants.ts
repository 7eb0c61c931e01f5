import {
  ExitStatus,
  GpucError,
  statusOf,
  wholeFile,
  type Diagnostic,
  type PipelineResult,
  type ReadOptions,
} from '@gpuc/ir';
import type { FileSettings, Variant } from '../config/settings.js';

type Run = (options: ReadOptions) => Promise<PipelineResult>;

interface Outcome {
  readonly variant: Variant;
  readonly result: PipelineResult;
}

/** The result over all variants, and the options that gave it if those were the same for all. */
export interface Combined extends PipelineResult {
  readonly options?: ReadOptions;
}

/** Checks a file under each chip and set of symbols. What several find is one diagnostic. */
export async function runEachVariant(settings: FileSettings, run: Run): Promise<Combined> {
  const outcomes: Outcome[] = [];
  /** By set of symbols: the chip that the file was last read for. */
  const chips = new Map<string, string | undefined>();
  const settled = new Set<string>();
  for (const variant of settings.variants) {
    const symbols = JSON.stringify(withoutChip(variant.options));
    if (settled.has(symbols)) continue;
    const result = await run(variant.options);
    const chip = result.module?.targetSpec.cpu;
    // The file names its own chip, so the others would only repeat this run.
    const isFixed = result.diagnostics.some(({ data }) => data?.ignoredChip);
    if (isFixed) settled.add(symbols);
    if (isFixed && chip !== undefined && chips.get(symbols) === chip) continue;
    chips.set(symbols, chip);
    outcomes.push({ variant, result: withoutChipWarning(result, settings) });
    if (result.status === ExitStatus.failed) break;
  }
  const { variant, result: last } = outcomes[outcomes.length - 1];
  const failed = last.status === ExitStatus.failed;
  if (outcomes.length === 1 && (!failed || settings.variants.length === 1)) {
    return { ...last, options: variant.options };
  }
  const diagnostics = combine(outcomes, failed ? last.diagnostics.at(-1) : undefined);
  const passes = outcomes.flatMap(({ result }) => result.passes);
  return { ...last, status: failed ? last.status : statusOf(diagnostics), diagnostics, passes };
}

/** For the commands that give one result. Several chips will do only if the file names its own. */
export function soleVariant({ variants }: FileSettings, name: string): ReadOptions {
  if (variants.length === 1) return variants[0].options;
  const [first, ...others] = variants.map(({ options }) => withoutChip(options));
  if (others.every((other) => JSON.stringify(other) === JSON.stringify(first))) return first;
  const message = "only 'gpuc check' takes several sets of symbols; choose one with flags";
  const notes = variants.map(({ label }) => ({ message: `the configuration has ${label}` }));
  throw new GpucError('usage', message, wholeFile(name), notes);
}

export function withoutChipWarning<Result extends { readonly diagnostics: readonly Diagnostic[] }>(
  result: Result,
  { chipIsDefault }: FileSettings,
): Result {
  if (!chipIsDefault) return result;
  return { ...result, diagnostics: result.diagnostics.filter(({ data }) => !data?.ignoredChip) };
}

function withoutChip(options: ReadOptions): ReadOptions {
  return { ...options, target: { ...options.target, cpu: undefined } };
}

function combine(outcomes: readonly Outcome[], failure: Diagnostic | undefined): Diagnostic[] {
  const found = new Map<string, { diagnostic: Diagnostic; labels: string[] }>();
  for (const { variant, result } of outcomes) {
    const occurrences = new Map<string, number>();
    for (const diagnostic of result.diagnostics) {
      if (diagnostic === failure) continue;
      const { rule, severity, message, location } = diagnostic;
      const text = JSON.stringify([rule, severity, message, location]);
      occurrences.set(text, (occurrences.get(text) ?? 0) + 1);
      const key = `${occurrences.get(text)} ${text}`;
      const entry = found.get(key) ?? { diagnostic, labels: [] };
      found.set(key, entry);
      entry.labels.push(variant.label);
      // The variant with the most repeats stands for all, so that a baseline sees each new one.
      if ((diagnostic.repeats?.length ?? 0) > (entry.diagnostic.repeats?.length ?? 0)) {
        entry.diagnostic = diagnostic;
      }
    }
  }
  const combined = [...found.values()].flatMap(({ diagnostic, labels }) => {
    if (labels.length === outcomes.length && !failure) return [diagnostic];
    return diagnostic.rule === 'unused-suppression' ? [] : [under(diagnostic, labels)];
  });
  const { label } = outcomes[outcomes.length - 1].variant;
  return failure ? [...combined, under(failure, [label])] : combined;
}

function under(diagnostic: Diagnostic, labels: readonly string[]): Diagnostic {
  const note = { message: `with ${labels.join(', and with ')}` };
  const data = { ...diagnostic.data, variants: labels };
  return { ...diagnostic, notes: [note, ...(diagnostic.notes ?? [])], data };
}

import { dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import {
  createSourceFile,
  ExitStatus,
  isGpucError,
  messageOf,
  runPipeline,
  type Diagnostic,
  type Module,
  type PipelineRequest,
  type ReadOptions,
} from '@gpuc/ir';
import { realPathOf, type Buffers } from './buffers.js';
import type { CheckResult, FileSetup, ServerHost } from './host.js';
import { isIn, placeOf } from './ranges.js';

/** What one check of one buffer found. */
export interface Checked {
  readonly path: string;
  readonly findings: readonly Diagnostic[];
  /** Why the file, as it stands, could not be checked. */
  readonly failure?: Diagnostic;
  /** Every path that was tried for an include or a configuration, found or not, and the baseline's. */
  readonly dependencies: ReadonlySet<string>;
  /** The files that are judged as a part of this one. */
  readonly included: ReadonlySet<string>;
  /** One for each variant that counts. None if there is no module. */
  readonly requests: readonly PipelineRequest[];
  readonly module?: Module;
}

/** Never throws. Once `signal` is aborted it stops early, and its result is of no use. */
export async function checkBuffer(
  host: ServerHost,
  buffers: Buffers,
  path: string,
  signal: AbortSignal,
): Promise<Checked> {
  const dependencies = new Set<string>();
  const nothing: Checked = { path, findings: [], dependencies, included: new Set(), requests: [] };
  const text = buffers.at(path)?.getText() ?? '';
  if (!/\S/.test(text)) return nothing;
  const dependOn = (file: string): void => void dependencies.add(resolve(file));
  const inputs = new Set<string>();
  const readAsText = new Set<string>();
  const reading: ReadOptions = {
    onInclude(file): void {
      inputs.add(file);
      [file, realPathOf(file)].forEach(dependOn);
    },
    readFile(file): string | undefined {
      readAsText.add(file);
      dependOn(file);
      return buffers.at(buffers.pathFor(file))?.getText();
    },
  };
  try {
    configsFor(path, host).forEach(dependOn);
    const setup = await host.setupFor(path);
    if (setup === undefined) return nothing;
    if (setup.baseline !== undefined) dependOn(setup.baseline);
    const outcome = await outcomeFor(path, text, (content) =>
      runChecks(setup, { ...reading, input: { name: path, content } }, signal),
    );
    if (outcome === undefined) return nothing;
    // A file that is only embedded as data has not been checked.
    const { source } = outcome.module ?? {};
    const isCode = (file: string): boolean =>
      source === undefined ||
      readAsText.has(file) ||
      (source.isDerived === true && source.text.includes(JSON.stringify(file)));
    const included = new Set([...inputs].filter(isCode).map((file) => buffers.pathFor(file)));
    return { ...nothing, ...outcome, included };
  } catch (error) {
    return { ...nothing, failure: failureOf(error) };
  }
}

/** Undefined for another processor's assembly, which editors send too. */
async function outcomeFor(
  path: string,
  text: string,
  attempt: (content: string) => Promise<Attempt>,
): Promise<Partial<Checked> | undefined> {
  const whole = await attempt(text);
  if (whole.status !== ExitStatus.failed) {
    return { ...outcomeOf(whole), failure: strayReturnIn(path, text) };
  }
  const failure = whole.diagnostics.at(-1);
  if (failure?.rule === 'architecture') return undefined;
  // While one line is half typed, the rest of the file keeps its findings.
  const rest = failure && withoutLine(text, path, failure);
  const second = rest === undefined ? undefined : await attempt(rest);
  if (second === undefined || second.status === ExitStatus.failed) {
    return { findings: whole.diagnostics.slice(0, -1), failure };
  }
  return { ...outcomeOf(second), failure };
}

/** Wherever a configuration for the file may be, now or later. */
function configsFor(path: string, { configName, chosenConfig }: ServerHost): string[] {
  if (chosenConfig !== undefined) return [chosenConfig];
  const from = (folder: string): string[] => [
    join(folder, configName),
    ...(dirname(folder) === folder ? [] : from(dirname(folder))),
  ];
  return [dirname(path), resolve()].flatMap(from);
}

/** Editors differ on whether it ends a line, so no edit below it is sure of its place. */
function strayReturnIn(path: string, text: string): Diagnostic | undefined {
  const offset = text.search(/\r(?!\n|$)/);
  if (offset < 0) return undefined;
  return {
    severity: 'warning',
    rule: 'input',
    message: 'this line holds a stray carriage return; findings below it may be shown a line off',
    location: createSourceFile(path, text).positionAt(offset),
  };
}

type Attempt = CheckResult & Pick<Checked, 'requests'>;

async function runChecks(
  setup: FileSetup,
  file: ReadOptions & Pick<PipelineRequest, 'input'>,
  signal: AbortSignal,
): Promise<Attempt> {
  const { plugins, passes, rules } = setup;
  const requestFor = (variant: ReadOptions): PipelineRequest => ({
    ...variant,
    ...file,
    plugins,
    passes,
    rules,
    emit: 'none',
    validate: true,
    skipOtherLevels: true,
    auditSuppressions: true,
  });
  const result = await setup.check(async (variant) => {
    // Lets a newer edit in, which makes this work stale.
    await setImmediate();
    signal.throwIfAborted();
    return runPipeline(requestFor(variant));
  });
  const variants = result.options ? [result.options] : setup.variants;
  return { ...result, requests: variants.map(requestFor) };
}

function outcomeOf({ diagnostics, requests, module }: Attempt): Partial<Checked> {
  return { findings: diagnostics, requests, module };
}

function withoutLine(text: string, path: string, { location }: Diagnostic): string | undefined {
  const place = location && placeOf(location);
  if (place === undefined || place.line === 0 || !isIn(path, place)) return undefined;
  return text
    .split('\n')
    .map((line, index) => (index === place.line - 1 ? '' : line))
    .join('\n');
}

function failureOf(error: unknown): Diagnostic {
  if (isGpucError(error)) return error.diagnostic;
  return { severity: 'error', rule: 'internal', message: `internal error: ${messageOf(error)}` };
}

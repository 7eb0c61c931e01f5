import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import {
  ExitStatus,
  isGpucError,
  messageOf,
  runPipeline,
  type Diagnostic,
  type Module,
  type PipelineRequest,
  type ReadOptions,
} from '@gpuc/ir';
import type { Buffers } from './buffers.js';
import type { CheckResult, FileSetup, ServerHost } from './host.js';
import { isIn, placeOf } from './ranges.js';

/** What one check of one buffer found. */
export interface Checked {
  readonly path: string;
  readonly findings: readonly Diagnostic[];
  /** Why the file, as it stands, could not be checked. */
  readonly failure?: Diagnostic;
  /** Every path that was tried for an include, found or not, and the baseline's. */
  readonly dependencies: ReadonlySet<string>;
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
  const included = new Set<string>();
  const nothing: Checked = { path, findings: [], dependencies, included, requests: [] };
  const text = buffers.at(path)?.getText() ?? '';
  if (!/\S/.test(text)) return nothing;
  const reading: ReadOptions = {
    onInclude: (file) => included.add(resolve(file)),
    readFile(file): string | undefined {
      dependencies.add(resolve(file));
      return buffers.at(file)?.getText();
    },
  };
  try {
    const setup = await host.setupFor(path);
    if (setup === undefined) return nothing;
    if (setup.baseline !== undefined) dependencies.add(resolve(setup.baseline));
    const attempt = (content: string): Promise<Attempt> =>
      runChecks(setup, { ...reading, input: { name: path, content } }, signal);

    const whole = await attempt(text);
    if (whole.status !== ExitStatus.failed) return { ...nothing, ...outcomeOf(whole) };
    const failure = whole.diagnostics.at(-1);
    // Editors send the host's assembly too.
    if (failure?.rule === 'architecture') return nothing;
    // While one line is half typed, the rest of the file keeps its findings.
    const rest = failure && withoutLine(text, path, failure);
    const second = rest === undefined ? undefined : await attempt(rest);
    if (second === undefined || second.status === ExitStatus.failed) {
      return { ...nothing, findings: whole.diagnostics.slice(0, -1), failure };
    }
    return { ...nothing, ...outcomeOf(second), failure };
  } catch (error) {
    return { ...nothing, failure: failureOf(error) };
  }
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

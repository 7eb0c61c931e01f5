import { isAbsolute, relative, sep } from 'node:path';
import {
  ExitStatus,
  GpucError,
  runPipeline,
  wholeFile,
  type Diagnostic,
  type OutputForm,
  type PassOutcome,
  type PipelineObserver,
  type PipelineRequest,
  type PipelineResult,
  type Registry,
} from '@gpuc/ir';
import type { Debugging } from '../command/debug-flags.js';
import type { BatchFlags } from '../command/shared-flags.js';
import type { ConfiguredFile } from '../config/settings.js';
import { diagnosticOf, withStack } from '../failure.js';
import { editedBytes, type Pieces } from '../files/edited-bytes.js';
import { identityOf, readBytes, STDIN_NAME, type InputFile } from '../files/inputs.js';
import type { InspectionRequest } from '../inspect/report.js';
import { stderr } from '../output/streams.js';
import { commandLine, printable } from '../output/text.js';
import type { PluginSearch } from '../plugins/discover.js';
import { renderDot } from '../view/dot.js';
import { debuggerFor } from './dumps.js';
import { withFixes, type Finding } from './fixes.js';
import { needsOwnProcess, runInOwnProcess, watchHeap } from './own-process.js';
import { emptyCoverage, sweep, type Coverage } from './sweep.js';
import { runEachVariant, soleVariant, withoutChipWarning, type Combined } from './variants.js';

/** What to do with each file. Plain data, so that it can cross threads. */
export interface Job {
  readonly flags: BatchFlags;
  readonly plugins: PluginSearch;
  readonly passes: string;
  /** An `edit` is the program, but only if it changed and can take the input's place. */
  readonly product: 'program' | 'edit' | 'patch' | 'nothing';
  readonly emit?: OutputForm | 'dot';
  readonly debugging?: Debugging;
  /** Passes over whatever does not fit the file, as `gpuc check` does. */
  readonly onlyWhereFit?: boolean;
  /** Set if every check runs, so that a comment that silences nothing is of no use. */
  readonly auditSuppressions?: boolean;
  /** Set for `gpuc inspect`. */
  readonly inspection?: InspectionRequest;
}

export interface FileResult {
  readonly name: string;
  readonly status: ExitStatus;
  /** If the file failed, the last one says why. */
  readonly diagnostics: readonly Finding[];
  readonly passes: readonly PassOutcome[];
  /** Text for stderr: what passes printed, and dumps. */
  readonly log: string;
  readonly milliseconds: number;
  /** The paths of the files that it includes, as far as it was read. */
  readonly included?: readonly string[];
  readonly output?: Pieces;
  readonly format?: string;
  /** Whether the output is in another form than the input. */
  readonly converted?: boolean;
  /** Set if no pass fits the file. */
  readonly skipped?: true;
  /** Set for a container, and for a file that has no device code. */
  readonly coverage?: Coverage;
  /** In one share of a container: what could not be read. */
  readonly failures?: readonly Diagnostic[];
}

export interface JobContext {
  readonly registry: Registry;
  readonly signal: AbortSignal;
  /** Called before each external program starts. */
  readonly onTool: () => void;
  /** Whether to write the log as it grows, which would mix the logs of files run side by side. */
  readonly live: boolean;
}

/** What a process that is started for one file is told. The file's bytes are its standard input. */
export interface LoneJob {
  readonly job: Job;
  readonly file: ConfiguredFile;
}

/** Ends a run whose module has turned out to need a process of its own. */
class TooLarge extends Error {}

/** Runs a job on one file. Never throws, and writes no file. */
export async function runJob(
  job: Job,
  file: ConfiguredFile,
  context: JobContext,
): Promise<FileResult> {
  const started = Date.now();
  let log = '';
  const say = (text: string): void =>
    context.live ? stderr.write(printable(text)) : void (log += printable(text));
  const included = new Set<string>();
  let result: FileResult = emptyResult(file.name);
  try {
    const debugging = job.debugging && (await debuggerFor(job.debugging, say));
    const requestFor = (content: Uint8Array): PipelineRequest => ({
      ...requestOf(job, file, content, context, say, included),
      ...debugging?.request,
    });
    const swept = job.onlyWhereFit
      ? await sweep(file, job.flags.mcpu, context.registry, requestFor(new Uint8Array()), (part) =>
          runOnce(job, part),
        )
      : undefined;
    if (swept !== undefined && 'coverage' in swept) {
      return { ...result, ...swept, log, milliseconds: Date.now() - started };
    }
    const content = swept ?? readBytes(file);
    const run = await runPassesUnlessLarge(job, file, requestFor(content), content);
    if (run === undefined) return await runJobAlone(job, file, content, context);
    if (isForHost(file, run)) return { ...result, skipped: true, coverage: emptyCoverage() };
    const { status, passes, format } = run;
    const skipped = job.onlyWhereFit && run.module && passes.length === 0 ? true : undefined;
    const diagnostics = diagnosticsOf(run, file, debugging?.warnings());
    result = { ...result, status, passes, format, skipped, diagnostics };
    if (status !== ExitStatus.failed) {
      result = { ...result, ...(await productOf(job, run, file, content)) };
    }
  } catch (error) {
    result = failedResult(result, error);
  }
  return { ...result, log, included: [...included], milliseconds: Date.now() - started };
}

export function emptyResult(name: string): FileResult {
  return { name, status: ExitStatus.clean, diagnostics: [], passes: [], log: '', milliseconds: 0 };
}

export function failedResult(result: FileResult, error: unknown): FileResult {
  const diagnostics = [...result.diagnostics, diagnosticOf(error, wholeFile(result.name))];
  return { ...result, status: ExitStatus.failed, diagnostics, output: undefined };
}

async function runPassesUnlessLarge(
  job: Job,
  file: ConfiguredFile,
  request: PipelineRequest,
  content: Uint8Array,
): Promise<Combined | undefined> {
  if (needsOwnProcess(content)) return undefined;
  const hasGrownLarge = watchHeap();
  let isFirst = true;
  const beforePass: PipelineObserver['beforePass'] = (name, module) => {
    if (isFirst && hasGrownLarge()) throw new TooLarge();
    isFirst = false;
    request.observer?.beforePass?.(name, module);
  };
  try {
    return await runPasses(job, file, {
      ...request,
      observer: { ...request.observer, beforePass },
    });
  } catch (error) {
    if (error instanceof TooLarge) return undefined;
    throw error;
  }
}

async function runJobAlone(
  job: Job,
  file: ConfiguredFile,
  content: Uint8Array,
  { signal, onTool }: JobContext,
): Promise<FileResult> {
  const { name } = file;
  const message: LoneJob = { job, file: { ...file, path: undefined, size: content.length } };
  onTool();
  const task = { name, command: ['job.js'], stdin: content, message, signal } as const;
  const { status, reply } = await runInOwnProcess(task);
  if (reply !== undefined) return reply as FileResult;
  const fault = `the process that worked on it exited with status ${status}`;
  throw new GpucError('internal', fault, wholeFile(name));
}

async function runPasses(
  job: Job,
  file: ConfiguredFile,
  request: PipelineRequest,
): Promise<Combined> {
  const { settings, name } = file;
  if (!job.onlyWhereFit) {
    const run = await runPipeline({ ...soleVariant(settings, name), ...request });
    return withoutChipWarning(run, settings);
  }
  const run = await runEachVariant(settings, (options) => {
    const { variants } = settings;
    const variant =
      variants.length > 1 ? variants.find((each) => each.options === options) : undefined;
    return runOnce(job, { ...options, ...request }, variant?.label);
  });
  // An edit that suits one chip or set of symbols may break another.
  if (job.flags.format !== 'sarif' || run.options === undefined) return run;
  return { ...run, diagnostics: await withFixes(run, { ...run.options, ...request }, file) };
}

async function runOnce(
  { inspection }: Job,
  request: PipelineRequest,
  variant?: string,
): Promise<PipelineResult> {
  if (inspection === undefined) return runPipeline(request);
  const { runInspection } = await import('../inspect/collect.js');
  return runInspection(request, inspection, variant);
}

function requestOf(
  { flags, passes, product, emit, onlyWhereFit, auditSuppressions }: Job,
  { name, settings }: ConfiguredFile,
  content: Uint8Array,
  { registry, signal, onTool }: JobContext,
  say: (text: string) => void,
  included: Set<string>,
): PipelineRequest {
  const reporting = flags.report !== undefined;
  const observer: PipelineObserver = { afterPass: ({ printed = '' }) => say(printed) };
  return {
    rules: settings.rules,
    auditSuppressions,
    skipOtherLevels: onlyWhereFit,
    plugins: registry,
    input: { name, content },
    passes,
    emit: emit === 'dot' ? 'none' : (emit ?? (product === 'nothing' ? 'none' : undefined)),
    validate: true,
    verifyEach: flags['verify-each'],
    wants: {
      remarks: flags.remarks || reporting,
      statistics: flags.stats || reporting,
      results: reporting,
    },
    signal,
    observer,
    onInclude: (path) => included.add(path),
    onCommand(command): void {
      onTool();
      if (flags.verbose) say(commandLine(command));
    },
  };
}

/** Among many files, a failure that names no place must still name its file. */
function diagnosticsOf(
  run: PipelineResult,
  file: InputFile,
  ahead: Diagnostic[] = [],
): Diagnostic[] {
  return [...ahead, ...run.diagnostics].map((diagnostic, index, all) => {
    const placed = { ...diagnostic, location: diagnostic.location ?? wholeFile(file.name) };
    const last = index === all.length - 1;
    return last ? withStack(placed, run.cause) : placed;
  });
}

/** Build folders hold the host's assembly too. */
function isForHost({ found }: InputFile, { diagnostics }: PipelineResult): boolean {
  return found === true && diagnostics.at(-1)?.rule === 'architecture';
}

async function productOf(
  { product, emit }: Job,
  run: PipelineResult,
  file: InputFile,
  original: Uint8Array,
): Promise<Pick<FileResult, 'output' | 'converted' | 'format'>> {
  if (product === 'nothing') return {};
  const { output = '', encoding, module, format } = run;
  if (emit === 'dot' && module !== undefined) {
    return { output: [Buffer.from(renderDot(module))], converted: true, format: 'dot' };
  }
  if (encoding === undefined || typeof output !== 'string') {
    if (product === 'program') return { output: [Buffer.from(output)], converted: true };
    const message = `the result is ${format}, not an edit of this file; use -o or --out-dir`;
    throw new GpucError('output', message, wholeFile(file.name));
  }
  const pieces = editedBytes(run, output, encoding, original);
  if (product === 'program') return { output: pieces };
  const edited = Buffer.concat(pieces);
  if (Buffer.compare(edited, original) === 0) return {};
  if (product === 'edit') return { output: [edited] };
  const { unifiedDiff } = await import('../output/patch.js');
  return { output: [unifiedDiff(pathInPatch(file), original, edited)] };
}

/** From the current folder, or from the root for a file outside it: a patch may not hold `..`. */
function pathInPatch({ path, name }: InputFile): string {
  if (path === undefined && name === STDIN_NAME) return 'stdin';
  const target = identityOf(name);
  const inside = relative('', target);
  const outside = isAbsolute(inside) || inside.split(sep)[0] === '..';
  return (outside ? target.split(sep).slice(1) : inside.split(sep)).join('/');
}

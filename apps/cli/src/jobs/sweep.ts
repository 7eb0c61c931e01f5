// Checks a container, or one share of it.
import { ExitStatus, statusOf, wholeFile } from '@gpuc/ir';
import type { Diagnostic, PassOutcome, PipelineRequest, ReadOptions, Registry } from '@gpuc/ir';
import type { PipelineResult } from '@gpuc/ir';
import type { ConfiguredFile } from '../config/settings.js';
import { diagnosticOf, withStack } from '../failure.js';
import { openFile, picksOf, type OpenFile } from '../files/containers.js';
import { ShareWalker } from './shares.js';

const UNCHECKED = 'unchecked-code';

type Runner = (request: PipelineRequest) => Promise<PipelineResult>;

/** What a container was found to hold. */
export interface Coverage {
  objects: number;
  kernels: number;
  /** Pieces of device code that could not be checked. */
  unchecked: number;
  /** Members in a packing that gpuc does not open. */
  unopened: number;
  /** The target id of each object that `--mcpu` left out. */
  readonly unpicked: string[];
}

export interface Swept {
  readonly status: ExitStatus;
  readonly diagnostics: readonly Diagnostic[];
  /** Why a part, or a member, could not be read. The rest is checked all the same. */
  readonly failures: readonly Diagnostic[];
  readonly passes: readonly PassOutcome[];
  readonly coverage: Coverage;
  readonly format: string | undefined;
}

export function emptyCoverage(): Coverage {
  return { objects: 0, kernels: 0, unchecked: 0, unopened: 0, unpicked: [] };
}

/** This thread's last file, which stays open while it has shares left. */
let current: { name: string; file: OpenFile; walker: ShareWalker | undefined } | undefined;

function closeCurrent(): void {
  current?.file.close();
  current = undefined;
}

/** The configuration's chip is for files that name none, so only the flag picks among objects. */
function optionsOf({ settings }: ConfiguredFile, picks: readonly string[]): ReadOptions {
  const [{ options }] = settings.variants;
  return picks.length > 1 ? { ...options, target: { ...options.target, cpu: undefined } } : options;
}

/** For a file that is no container, gives its bytes if finding that out has used them up. */
export async function sweep(
  file: ConfiguredFile,
  mcpu: string | undefined,
  registry: Registry,
  request: PipelineRequest,
  runPart: Runner,
): Promise<Swept | Uint8Array | undefined> {
  const picks = picksOf(mcpu);
  const options = optionsOf(file, picks);
  if (current?.name !== file.name) {
    closeCurrent();
    const opened = await openFile(file, registry, { ...options, picks });
    const walker = opened.contents && new ShareWalker(opened.contents);
    current = { name: file.name, file: opened, walker };
  }
  const { walker, file: opened } = current;
  try {
    if (walker === undefined) return opened.bytes;
    // An object that is a file of its own is checked whatever its chip, with the usual warning.
    const warns =
      picks.length === 1 && opened.contents?.length === 1 && opened.contents[0].kind === 'code';
    const target = warns ? options.target : { ...options.target, cpu: undefined };
    const whole = { ...options, target, ...request, auditSuppressions: false };
    return await checkShare(walker, file, whole, runPart);
  } finally {
    if ((file.share ?? 0) + 1 >= (file.shares ?? 1)) closeCurrent();
  }
}

async function checkShare(
  walker: ShareWalker,
  file: ConfiguredFile,
  request: PipelineRequest,
  runPart: Runner,
): Promise<Swept> {
  const { name, settings } = file;
  const location = wholeFile(name);
  const coverage = emptyCoverage();
  const [diagnostics, failures]: Diagnostic[][] = [[], []];
  const passes: PassOutcome[] = [];
  let format: string | undefined;
  for await (const visit of walker.visits(file)) {
    if (visit.kind === 'part') {
      const run = await runPart({
        ...request,
        input: { name, content: '', part: visit.read },
      }).catch((error: unknown) => void failures.push(diagnosticOf(error, location)));
      if (run === undefined) continue;
      const own = run.diagnostics.map((each) => ({ ...each, location: each.location ?? location }));
      const failure = run.status === ExitStatus.failed ? own.pop() : undefined;
      if (failure !== undefined) failures.push(withStack(failure, run.cause));
      for (const diagnostic of own) diagnostics.push(diagnostic);
      format ??= run.format;
      passes.push(...run.passes);
    } else if (visit.kind === 'object') {
      coverage.objects++;
      coverage.kernels += visit.kernels;
    } else if (visit.kind === 'failure') {
      failures.push(diagnosticOf(visit.error, location));
    } else if (visit.kind === 'unchecked') {
      coverage.unchecked++;
      const { [UNCHECKED]: severity = 'warning' } = settings.rules;
      if (severity === 'off') continue;
      diagnostics.push({
        severity,
        rule: UNCHECKED,
        message: visit.message,
        location,
        incomplete: true,
      });
    } else if (visit.target === undefined) {
      coverage.unopened++;
    } else {
      coverage.unpicked.push(visit.target);
    }
  }
  const status = failures.length > 0 ? ExitStatus.failed : statusOf(diagnostics);
  return { status, diagnostics, failures, passes, coverage, format };
}

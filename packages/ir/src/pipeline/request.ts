// What a run of a pipeline is given, and what it gives back.
import type { Diagnostic } from '../diagnostic.js';
import type { Module } from '../model/model.js';
import type { ReadOptions } from '../plugin/format.js';
import type { OutputForm } from '../plugin/lowering.js';
import type { Annotation, Wants } from '../plugin/pass.js';
import type { Plugin, PluginSource } from '../plugin/plugin.js';
import { createRegistry, type Registry } from '../plugin/registry.js';
import type { RuleLevel } from '../plugin/rule.js';
import type { Encoding } from '../source/encoding.js';
import type { Splice } from '../source/splice.js';
import type { Narrowing } from './narrowing.js';
import type { PipelineStep } from './plan.js';
import type { Input } from './read.js';
import type { PassOutcome } from './run-pass.js';

export interface InputRequest extends ReadOptions {
  readonly plugins: Registry | readonly (Plugin | PluginSource)[];
  readonly input: Input;
}

export interface PipelineRequest extends InputRequest, Narrowing {
  /** As for `--passes`. */
  readonly passes: string;
  /** By default the output is at the level where the last pass ran; `none` skips printing. */
  readonly emit?: OutputForm | 'none';
  /** Verifies the input, and the module after each pass that changed it. */
  readonly verifyEach?: boolean;
  /** Leaves out the passes that don't run at the input's level, rather than lowering or refusing. */
  readonly skipOtherLevels?: boolean;
  /** The levels that the user has set, by rule. */
  readonly rules?: Readonly<Record<string, RuleLevel>>;
  /** Silences every finding but this one, so that a pass that mends makes its repair alone. */
  readonly mendOnly?: Diagnostic;
  /** Reports `gpuc-ignore` comments that are misspelt or unused. For a pipeline of every check. */
  readonly auditSuppressions?: boolean;
  readonly wants?: Partial<Wants>;
  /** Stops any external tool that is running. */
  readonly signal?: AbortSignal;
  readonly observer?: PipelineObserver;
}

/** Sees the live module, which later passes go on to edit. */
export interface PipelineObserver {
  /**
   * Called for the program as read, as lowered, and after each pass that changed it. Until it returns,
   * `examine` runs a step that only reads, apart from the run: nothing of it is reported or counted.
   */
  reached?(module: Module, examine: (step: PipelineStep) => Examination): void;
  beforePass?(name: string, module: Module): void;
  /** Hears of each diagnostic as it is made. */
  reported?(diagnostic: Diagnostic): void;
  afterPass?(outcome: PassOutcome, module: Module, annotations: readonly Annotation[]): void;
}

/** All that a step says of a module. */
export interface Examination {
  readonly outcome: PassOutcome;
  readonly diagnostics: readonly Diagnostic[];
  readonly annotations: readonly Annotation[];
}

export const ExitStatus = { clean: 0, findings: 1, failed: 2, incomplete: 3 } as const;
export type ExitStatus = (typeof ExitStatus)[keyof typeof ExitStatus];

export interface PipelineResult {
  readonly status: ExitStatus;
  readonly diagnostics: readonly Diagnostic[];
  readonly passes: readonly PassOutcome[];
  /** Bytes for an object, otherwise text. Undefined if the run failed. */
  readonly output?: string | Uint8Array;
  /** The output's format: `llvm`, `mir`, `asm`, `obj`. */
  readonly format?: string;
  /** The input's encoding, set only if the output is the input with edits and so may replace it. */
  readonly encoding?: Encoding;
  /** With `encoding`: the output as edits to the input's text, in order, if its format has them. */
  readonly splices?: readonly Splice[];
  /** The module after the last pass. */
  readonly module?: Module;
  /** What a plugin threw, if that is why the run failed. */
  readonly cause?: unknown;
}

export function registryOf({ plugins }: InputRequest): Registry {
  return 'sources' in plugins ? plugins : createRegistry(plugins);
}

/** The status of a run that gave these diagnostics and did not fail. */
export function statusOf(diagnostics: readonly Diagnostic[]): ExitStatus {
  if (diagnostics.some((d) => d.severity === 'error' && !d.incomplete)) return ExitStatus.findings;
  return diagnostics.some((d) => d.incomplete) ? ExitStatus.incomplete : ExitStatus.clean;
}

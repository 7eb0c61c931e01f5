import type { PipelineRequest, PipelineResult, ReadOptions, Registry } from '@gpuc/ir';

/** What the server needs of the program that starts it, which knows the plugins and the settings. */
export interface ServerHost {
  readonly version: string;
  /** The name of a configuration file. Every open file is checked again when one changes. */
  readonly configName: string;
  /** The configuration that a flag puts in place of the nearest. */
  readonly chosenConfig?: string;
  /** Told of the editor's first folder, before any file is checked. */
  enter(folder: string): void;
  /**
   * Asked before each check, so that no setting is ever stale. Undefined if the file is ignored.
   * Throws a `GpucError` for a wrong configuration.
   */
  setupFor(path: string): Promise<FileSetup | undefined>;
}

export interface FileSetup {
  readonly plugins: Registry;
  /** The pipeline of every check. */
  readonly passes: string;
  readonly rules: PipelineRequest['rules'];
  /** Each chip and set of symbols that the file is read with. */
  readonly variants: readonly ReadOptions[];
  /** The path of the baseline, if there is one. */
  readonly baseline: string | undefined;
  /** Calls `run` for the variants, merges the results, and leaves out known findings. */
  check(run: (variant: ReadOptions) => Promise<PipelineResult>): Promise<CheckResult>;
}

export interface CheckResult extends PipelineResult {
  /** Set if this one variant stands for all, as when the file names its own chip. */
  readonly options?: ReadOptions;
}

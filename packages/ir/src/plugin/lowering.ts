import type { Diagnostic } from '../diagnostic.js';
import type { Module } from '../model/model.js';
import type { ReadOptions } from './format.js';
import type { Pass } from './pass.js';
import type { TargetSpec } from './target.js';

export type OutputForm = 'mir' | 'asm' | 'obj';

/** A machine pass's place among LLVM's own, which are named as for `llc -stop-before`. */
export type LlvmPlacement = { readonly replaces: string } | { readonly follows: string };

export interface LoweringRequest {
  /** The whole pipeline, so that LLVM's counterparts of its passes can be left out. */
  readonly passes: readonly Pass[];
  readonly emit: OutputForm | undefined;
  readonly options: ReadOptions;
  readonly signal: AbortSignal | undefined;
  /** Passes on a tool's warnings. */
  readonly report: (diagnostic: Diagnostic) => void;
}

/** Runs the last passes on the assembly that a lowering has made, and gives it back with their edits. */
export type FinishAssembly = (assembly: string, target: TargetSpec) => Promise<string>;

/** One module's way down through the levels. Failures are thrown as `GpucError`s. */
export interface Lowering {
  /** Takes the module to the point where `passes[index]` runs; may return the same module. */
  advanceTo(index: number, module: Module): Promise<Module>;
  /** Finishes the module after the last pass. */
  emit(form: OutputForm, module: Module, finish?: FinishAssembly): Promise<string | Uint8Array>;
  /** Removes temporary files. Called however the run ends. */
  dispose(): void;
}

import type { Module } from '../model/model.js';
import type { ReadOptions } from './format.js';
import type { Lowering, LoweringRequest } from './lowering.js';
import type { Rule } from './rule.js';

/** A target as LLVM names it. Any part may be missing. */
export interface TargetSpec {
  readonly triple?: string;
  readonly cpu?: string;
  /** As in `--mattr`: `+wavefrontsize64,-xnack`. The last mention of a feature wins. */
  readonly features?: string;
  /** The work-items in x, y and z, for a kernel that requires no size of its own. */
  readonly workGroupSize?: readonly number[];
}

/** Names a small interface of hardware facts that targets offer and passes ask for. */
export interface Capability<Facts> {
  readonly name: string;
  /** Rises when the interface changes in a way that breaks its users. */
  readonly version: number;
  /** Never set: it carries the interface's type. */
  readonly facts?: Facts;
}

export function defineCapability<Facts>(name: string, version: number): Capability<Facts> {
  return { name, version };
}

/** A target with its chip and features settled, for the functions of one module. */
export interface Subtarget {
  readonly spec: TargetSpec;
  /**
   * The facts of that name and version, or undefined if the target has none. Throws a `GpucError`
   * if they depend on the chip and none was named.
   */
  capability<Facts>(capability: Capability<Facts>): Facts | undefined;
}

/** Facts that a plugin adds to a target that is not its own, and that has none of that name. */
export interface AddedCapability<Facts = unknown> {
  /** The target's `name`. */
  readonly target: string;
  readonly capability: Capability<Facts>;
  /** Called once for each subtarget, when a pass first asks. Undefined if it has none for that one. */
  create(subtarget: Subtarget, module: Module): Facts | undefined;
}

export interface ChipSummary {
  readonly name: string;
  readonly family: string;
  readonly aliases: readonly string[];
}

export interface Target {
  readonly name: string;
  readonly summary: string;
  /** The first components of the triples that it serves, such as `amdgcn`, less any version. */
  readonly architectures: readonly string[];
  readonly chips: readonly ChipSummary[];
  /** The names that `--mattr` may give. If present, any other draws a warning. */
  featureNames?(): readonly string[];
  /** The rules that its readers report, and those that its capabilities add to the passes'. */
  readonly rules?: readonly Rule[];
  /** Whether a module that names no known triple is plainly written for this target. */
  recognises(module: Module): boolean;
  /** Throws a `GpucError` for an unknown chip. Called once for each distinct spec in a module. */
  configure(spec: TargetSpec, module: Module): Subtarget;
  /** False for a machine opcode after which control never reaches the next instruction. */
  fallsThrough?(opcode: string): boolean;
  /** The settings in force that LLVM's pass of that name obeys and a stand-in does not, described. */
  settingsObeyedBy?(llvmPass: string, module: Module, options: ReadOptions): readonly string[];
  /**
   * A pass, as a pipeline spells it, that runs on the assembly of every lowering if it is installed.
   * A pipeline that ends in that pass gives it its options instead.
   */
  readonly finalPass?: string;
  /** LLVM's passes that correct code can do without, so that a stand-in may skip a function. */
  readonly optionalPasses?: readonly string[];
  /**
   * Of LLVM's passes that mend hazards, those that this MIR is past, so that nothing would mend a new
   * one. The guard of a check that `follows` such a pass judges each edit.
   */
  passesBehind?(module: Module): readonly string[];
  /** Present if the target can take a module to a lower level. */
  startLowering?(request: LoweringRequest): Promise<Lowering>;
}

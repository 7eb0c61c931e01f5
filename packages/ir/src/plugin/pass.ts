import type { Diagnostic, JsonValue } from '../diagnostic.js';
import type { Block, Func, Instruction, Level, Module } from '../model/model.js';
import type { Location } from '../source/source-file.js';
import type { LlvmPlacement } from './lowering.js';
import type { OptionSchema, OptionValues } from './options.js';
import type { Rule, RuleLevel } from './rule.js';
import type { Capability, TargetSpec } from './target.js';

export interface AnalysisContext {
  readonly level: Level;
  /** The function's target, from the file and the flags together. */
  readonly targetSpec: TargetSpec;
  /** Facts about the function's target. Stops the run with a message if the target has none. */
  capability<Facts>(capability: Capability<Facts>): Facts;
  optionalCapability<Facts>(capability: Capability<Facts>): Facts | undefined;
  /** The analysis of the function as it now stands; computed again only after an edit. */
  analysis<Result>(analysis: Analysis<Result>): Result;
}

/** Facts about one function that passes share. Its name identifies it in the cache. */
export interface Analysis<Result> {
  readonly name: string;
  readonly analyses?: readonly Analysis<unknown>[];
  compute(func: Func, context: AnalysisContext): Result;
}

/** Something that a pass has to say about an instruction, for `gpuc view` or an editor. */
export interface Annotation {
  readonly at: Instruction | Block;
  /** The viewer colours `divergent`, `divergent-branch`, `divergent-loop` and `wait`. */
  readonly tag: string;
  readonly text: string;
  /** What led to it. The viewer goes on through their annotations of a like tag. */
  readonly causes?: readonly Instruction[];
  /** A few words for an editor to show after the instruction, in place of `text` in a hover. */
  readonly hint?: string;
  /** Set if an editor is to show `text` only on these registers, each named alone: `v4`. */
  readonly registers?: readonly string[];
}

/** What a caller will show, so that a pass can skip the work for the rest. */
export interface Wants {
  readonly remarks: boolean;
  readonly statistics: boolean;
  readonly results: boolean;
  readonly annotations: boolean;
  /** With `annotations`: also those that have a `hint` or `registers`. */
  readonly hints?: boolean;
}

export interface ModuleContext<Options> {
  readonly options: Options;
  readonly wants: Wants;
  /** An error here is a finding (exit status 1). For bad input, throw a `GpucError`. */
  report(diagnostic: Diagnostic): void;
  /** The level that the user has set for a rule, else the one that this pass declares. */
  ruleLevel?(rule: string): RuleLevel | undefined;
  /** Whether the rule is off, or suppressed at that place. `report` drops such a finding; don't mend it. */
  isSilenced?(rule: string, location: Location | undefined): boolean;
  /** Says that some code could not be analysed, so that the run does not count as clean. */
  incomplete(rule: string, message: string, location: Location): void;
  /** Says why something was or was not done. */
  remark(rule: string, message: string, location: Location): void;
  /** Adds to a statistic. */
  count(statistic: string, amount?: number): void;
}

export interface PassContext<Options> extends AnalysisContext, ModuleContext<Options> {
  /** Stores this function's entry in the run's report. */
  result(value: JsonValue): void;
  annotate(annotation: Annotation): void;
}

export interface ExplanationStep {
  /** How the step follows from the one before, such as `source`, `data`, `join` or `exit`. */
  readonly kind: string;
  readonly message: string;
  readonly location: Location;
  /** The place in the original program, as `file:line:column`, where debug information has it. */
  readonly origin?: string;
  readonly data?: Readonly<Record<string, JsonValue>>;
}

export interface Explanation {
  readonly heading: string;
  readonly steps: readonly ExplanationStep[];
}

/** Something that may go wrong at an instruction; see `Pass.guard`. */
export interface PossibleHazard {
  readonly at: Instruction;
  /** Tells it from the instruction's other hazards. It must not depend on positions in the code. */
  readonly cause: string;
  readonly rule: string;
  readonly severity: 'error' | 'warning';
  /** The instruction that it collides with. */
  readonly earlier?: Instruction;
  describe(): string;
  /**
   * The ways by which it comes about, so that a hazard of the input can't hide a new one at the same
   * place. Hazards may share one list.
   */
  routes?(): readonly HazardRoute[];
}

/** An instruction that starts a hazard, or a branch that leads on to it. */
export interface HazardRoute {
  readonly at: Instruction;
  /** Which way control leaves a branch, as an index among its successors; unset at a start. */
  readonly successor?: number;
  /** How near the hazard is to being safe on that way. An edit may not lower it. */
  readonly margin: number;
}

export type Statistics = Readonly<Record<string, number>>;

export interface Pass<Schema extends OptionSchema = OptionSchema> {
  readonly name: string;
  readonly summary: string;
  readonly levels: readonly Level[];
  readonly options?: Schema;
  /** What it can't run without; checked before it starts on a function. */
  readonly capabilities?: readonly Capability<unknown>[];
  /** The analyses that it may ask its context for. */
  readonly analyses?: readonly Analysis<unknown>[];
  /** A check changes nothing, and `gpuc check` runs it. */
  readonly check?: boolean;
  /** It changes nothing, its results hold `measurements`, and `gpuc inspect` runs it. */
  readonly measures?: boolean;
  /** The rules that it reports or mends, but for those that the target declares. */
  readonly rules?: readonly Rule[];
  /** Where it runs when the target lowers a module for it. */
  readonly placement?: LlvmPlacement;

  run(func: Func, context: PassContext<OptionValues<Schema>>): void;
  /** Runs after `run` has seen every function, for work that spans them. */
  finish?(module: Module, context: ModuleContext<OptionValues<Schema>>): void;
  /** The pass's one line about a module. By default, its statistics are listed. */
  summarize?(statistics: Statistics): string;
  /** What a check's silence does not cover, from the sums over all files. `gpuc check` ends with it. */
  caveat?(statistics: Statistics): string | undefined;
  /** Serves `print<NAME>` in a pipeline. */
  print?(func: Func, context: PassContext<OptionValues<Schema>>): string;
  /**
   * Lists every hazard of the function, with no facts about paths and none left out as a repeat.
   * Whatever the pipeline, edited assembly is refused if it has one that the input lacks.
   */
  guard?(func: Func, context: AnalysisContext): readonly PossibleHazard[];
  /** Serves `gpuc explain`. Undefined if the function has no such value, or nothing to say. */
  explain?(
    func: Func,
    value: string | undefined,
    context: AnalysisContext,
  ): Explanation | undefined;
}

/** Gives `context.options` the types that the pass's `options` declare. */
export function definePass<const Schema extends OptionSchema = Record<never, never>>(
  pass: Pass<Schema>,
): Pass {
  return pass;
}

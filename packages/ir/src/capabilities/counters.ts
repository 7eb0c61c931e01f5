import type { Block, Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { RegisterRange } from './instructions.js';
import type { ScalarDetail, ScalarStep } from './scalar-steps.js';

/** Counts unfinished operations. A wait for N stalls until it is at most N. */
export interface Counter {
  readonly name: string;
  /** The most that it can hold. A wait can ask for one less at most. */
  readonly capacity: number;
  /** Issue stalls while it is full, so `capacity` younger operations prove an older one done. */
  readonly stallsWhenFull: boolean;
}

/** What a wait asks of each counter, by the counter's index. */
export type WaitCounts = readonly number[];

/** The count for a counter that is not waited for; above every real count. */
export const NO_WAIT = 0xffff;

/** A class of operation that goes on after its instruction has issued. */
export interface EventKind {
  /** Its index in `kinds`; below 64. */
  readonly id: number;
  /** For messages: `LDS access`. */
  readonly name: string;
  /** -1 for a condition that no wait ends; see `Fixup`. */
  readonly counter: number;
  /** Operations of one queue finish in the order of their issue. -1 if they finish in any order. */
  readonly queue: number;
  /**
   * Its queue if every access that may take two routes is known to take this counter's, and if every
   * order that is in doubt holds.
   */
  readonly likelyQueue: number;
  /** Takes the place of an error if `likelyQueue` alone proves it done. The default is `flat-wait`. */
  readonly likelyRule?: WaitRule;
  /** Takes the place of `missing-wait`, where it is in doubt that its registers need a wait. */
  readonly registerRule?: WaitRule;
  /** For an access that may take two routes, the id of its kind on the other; else -1. */
  readonly twin: number;
  /** Another counter whose reaching zero proves it done; else -1. */
  readonly impliedBy: number;
  /** While its queue holds no other kind, any count of `impliedBy` proves what that count of its own would. */
  readonly isImpliedInOrder?: boolean;
  /** While one is pending, a new wait on its counter must ask for zero. */
  readonly forcesZero: boolean;
  /** In cycles, for the stall model. */
  readonly latency: number;
}

/** A small number by which a target labels operations, so that a `Need` can name them. */
export type Mark = number;

export interface CounterEvent {
  readonly kind: EventKind;
  /** Registers that it has yet to write. */
  readonly writes: readonly RegisterRange[];
  /** Registers that it has yet to read. */
  readonly holds: readonly RegisterRange[];
  readonly marks: readonly Mark[];
}

export interface WaitRule {
  /** As in diagnostics and `gpuc-ignore` comments. */
  readonly name: string;
  /** An author may mean what a warning reports. An optional rule applies only when asked for. */
  readonly severity: 'error' | 'warning' | 'optional';
  /** What is wrong with the instruction that breaks it. */
  readonly message: string;
  /** Whether it is broken can't be told, so a check that meets it is incomplete. */
  readonly incomplete?: true;
}

/** Every operation that bears one of the marks must have finished. */
export interface Need {
  readonly rule: WaitRule;
  readonly marks: readonly Mark[];
}

/** Holds while an operation with `mark` is pending, and none with `unless`. */
export interface MarkCondition {
  readonly mark: Mark;
  readonly unless?: Mark;
}

/** Code other than a wait that must precede an instruction if the condition holds there. */
export interface Fixup extends MarkCondition {
  /** Undefined if the code is only an optimisation. */
  readonly rule: WaitRule | undefined;
  /** One instruction each, in the module's format. Empty if it turns out not to be wanted. */
  code(): readonly string[];
}

export type CounterRole =
  | 'code'
  /** Ends a block. */
  | 'terminator'
  /** Produces no machine code. */
  | 'meta'
  /** Does nothing but wait. */
  | 'wait'
  /** A wait that must become an ordinary one, or may go if it is met already. */
  | 'soft-wait';

/** What an instruction means to the counters, in the order in which it happens. */
export interface CounterEffects {
  readonly role: CounterRole;
  /** True only if all that follows is empty, as it is for most instructions. */
  readonly isPlain: boolean;
  readonly wait: WaitCounts | undefined;
  /** What it needs besides its registers. */
  readonly needs: readonly Need[];
  /** Kinds whose registers it may overwrite at once, as the hardware keeps the order. */
  readonly follows: readonly EventKind[];
  readonly fixups: readonly Fixup[];
  /** Kinds that have finished once it has run. */
  readonly finishes: readonly EventKind[];
  /** A mark that it takes away. */
  readonly clears: MarkCondition | undefined;
  readonly events: readonly CounterEvent[];
  /** What must be met before anything else runs. */
  readonly needsAfter: readonly Need[];
  /** It may start operations on registers that `events` does not name. */
  readonly hidesResults: boolean;
  /** Why it can't be analysed. */
  readonly problem: string | undefined;
}

export interface RegisterAccesses {
  readonly reads: readonly RegisterRange[];
  readonly writes: readonly RegisterRange[];
  /** Registers that it may or may not read, and the rule to report if one is not ready. */
  readonly doubtfulReads?: { readonly range: RegisterRange; readonly rule: WaitRule };
}

/** A place where control comes into a function. */
export interface CounterEntry {
  readonly block: Block;
  /** What may be pending there. */
  readonly events: readonly CounterEvent[];
  /** What must be met before anything runs. */
  readonly needs: readonly Need[];
  /** Nothing is known to come in here; the code is analysed only for its own sake. */
  readonly isDead?: boolean;
}

/** The facts for one function. They may be kept across edits of waits. */
export interface FunctionCounters {
  readonly counters: readonly Counter[];
  readonly kinds: readonly EventKind[];
  readonly entries: readonly CounterEntry[];
  /**
   * True where people write the code and mean what they write, false for a compiler's own form, in
   * which every rule is enforced.
   */
  readonly isSource: boolean;
  /** Whether soft waits stay even where they are met. */
  readonly keepsSoftWaits: boolean;

  /** Cheap for an instruction that only reads and writes registers. */
  effects(instruction: Instruction): CounterEffects;
  /** The registers that must be ready when it issues. */
  accesses(instruction: Instruction): RegisterAccesses;
  /** A cheap guess, which may say yes wrongly, at whether it accesses one of these ascending registers. */
  mayAccess(instruction: Instruction, registers: readonly number[]): boolean;
  scalarStep(instruction: Instruction): ScalarStep | undefined;
  scalarDetail?(instruction: Instruction): ScalarDetail | undefined;
  /** Whether a wait ahead of the instruction may be there to order it, and so must stay ahead. */
  isOrdered(instruction: Instruction): boolean;
  /** Whether a wait with these counts may serve a purpose even where it is met already. */
  hasSideEffect(counts: WaitCounts): boolean;

  /** The fewest instructions that wait for the counts. */
  waitCode(counts: WaitCounts): string[];
  /** Whether the instruction has a field for the counter. */
  canWaitOn(instruction: Instruction, counter: number): boolean;
  /** The instruction's text with these counts in the fields that it has. */
  withCounts(instruction: Instruction, counts: WaitCounts): string;
  /** Puts code ahead of `anchor`, and mends what that would break, such as a clause. */
  insertBefore(anchor: Instruction, text: string): Instruction;
  /** Takes out a wait, and keeps the distances that its neighbours rely on. */
  removeWait(wait: Instruction): void;
}

export interface Counters {
  of(func: Func): FunctionCounters;
}

export const countersCapability = defineCapability<Counters>('counters', 1);

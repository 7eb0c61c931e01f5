import type { Block, Func, Instruction } from '../model/model.js';
import type { RuleLevel } from '../plugin/rule.js';
import { defineCapability } from '../plugin/target.js';

/** An instruction as the rules about wait states see it. Only the target looks further into it. */
export interface HazardStep {
  /** What it adds to the distance between its neighbours. */
  readonly waitStates: number;
  /** Why no rule can be checked against it, if none can. */
  readonly problem: string | undefined;
  readonly isCall: boolean;
  /** It does nothing but give wait states. */
  readonly isPadding: boolean;
  /** The padding beside it may serve a purpose that no rule describes. */
  readonly keepsPadding: boolean;
}

/** Instructions that end a hazard if they stand between its two ends. */
export interface HazardCure {
  /** In the module's format. */
  readonly code: readonly string[];
  readonly steps: readonly HazardStep[];
  /** It works only directly ahead of the second end. */
  readonly staysInPlace: boolean;
  /** The text with which an instruction of the cure's own kind would do its work as well. */
  mergedInto(existing: Instruction): string | undefined;
}

/** What `HazardRow.next` returns when nothing earlier on the path can matter. */
export const HAZARD_ENDED = -1;

/**
 * A pair of instructions that the code must keep apart, as a state machine that reads a path
 * backwards from the second of them. It starts in state 0, and has a bounded number of states.
 */
export interface HazardRow {
  /** What goes wrong, with `%` for the register. */
  readonly name: string;
  /** The rule that reports it, which the target declares, and that rule's level. */
  readonly rule: string;
  readonly level: RuleLevel;
  /** Nothing is known about the pair, so finding it makes a check incomplete. */
  readonly isUnknown: boolean;
  /** Whose word it rests on. */
  readonly source: string;
  /**
   * Present if a search may run far. There is then one search for each subject, such as a register,
   * and it depends on the subject alone, so that searches from different places can share results.
   */
  readonly subjects: ((second: HazardStep) => readonly number[]) | undefined;
  /** Above 0 if `earlier` completes the hazard: how much of the cure is missing. */
  missing(state: number, earlier: HazardStep, second: HazardStep, subject: number): number;
  next(state: number, earlier: HazardStep, second: HazardStep, subject: number): number;
  /** Whether the first end is behind the search, which goes on to see what made it dangerous. */
  isPastFirst(state: number): boolean;
  describe(first: HazardStep, second: HazardStep, subject: number): HazardWording;
  /** Undefined if no added instruction cures it. */
  cure(second: HazardStep, subject: number, missing: number): HazardCure | undefined;
}

export interface HazardWording {
  readonly message: string;
  /** For a row with a distance: its length, and what it counts, in the singular. */
  readonly distance?: { readonly needed: number; readonly unit: string };
  /** What to do, where there is no cure. */
  readonly advice?: string;
}

/** A block where control comes in from outside its function's graph. */
export interface HazardEntry {
  /** Stands for whatever ran before. */
  readonly step: HazardStep;
  readonly isCalled: boolean;
  readonly isDead: boolean;
}

export interface Hazards {
  /** No row that counts wait states asks for more. */
  readonly longestDistance: number;
  /** No such row spans more instructions. */
  readonly longestSpan: number;
  readonly cyclesPerWaitState: number;
  /** Whether the rows explain every use of padding on this chip, so that the rest may go. */
  readonly explainsPadding: boolean;
  /** False for code to which the compiler has yet to add its own cures. */
  readonly isFinished: boolean;
  /** The code was decoded from bytes, in which the repetitions of one source line look unrelated. */
  readonly isDecoded: boolean;
  stepOf(instruction: Instruction): HazardStep;
  /** Gives, for a step of this function, the rows of which it may be the second end. */
  rowsIn(
    func: Func,
    isWanted: (row: HazardRow) => boolean,
  ): (second: HazardStep) => readonly HazardRow[];
  /**
   * A quick first look: the instructions that may be the second end of a breach of these rows, and
   * those with a `problem`, in the function's order. With `withoutPadding`, also those that may be
   * once padding is removed. If this is left out, every instruction is searched from.
   */
  candidatesIn?(
    func: Func,
    isWanted: (row: HazardRow) => boolean,
    withoutPadding?: boolean,
  ): readonly Instruction[];
  entryAt(block: Block): HazardEntry | undefined;
  /** The calls and tail calls in the module that are known to reach the function. */
  callsOf(func: Func): readonly Instruction[];
  calleeOf(call: Instruction): Func | undefined;
  /** The instructions that return to a call; undefined if its callee is not known. */
  returnsTo(call: Instruction): readonly Instruction[] | undefined;
  /** The fewest instructions that give these wait states, as a cure. */
  padding(waitStates: number): HazardCure;
  /** Inserts a line of a cure, and keeps the clauses, delays and addresses around it right. */
  insertBefore(anchor: Instruction, text: string): Instruction;
}

export const hazardsCapability = defineCapability<Hazards>('hazards', 1);

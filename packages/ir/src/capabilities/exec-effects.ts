import type { Block, Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { RegisterRange } from './instructions.js';

/** The registers that the hardware touches: a description's, less any that are only marks. */
export interface RegisterUse {
  readonly reads: readonly RegisterRange[];
  readonly writes: readonly RegisterRange[];
  readonly partialWrites: readonly RegisterRange[];
}

/** A scalar input: a register, a constant, or, with neither, a value that is not known. */
export interface ScalarInput {
  readonly register: RegisterRange | undefined;
  /** As a signed 32-bit number, which a wider operation extends by its sign. */
  readonly constant: number | undefined;
}

/** A scalar operation that treats each bit alike, and so can work on lane masks. */
export interface BitwiseOperation {
  /**
   * Bit `l + 2 * r` is the result for the input bits `l` and `r`: 0b1000 is AND, and 0b1010 copies
   * `left`. `select` gives the whole of one input or the other.
   */
  readonly table: number | 'select';
  readonly left: ScalarInput;
  readonly right: ScalarInput;
  readonly results: readonly RegisterRange[];
  /** A register that gets the value that `right` had before. */
  readonly saved: RegisterRange | undefined;
}

/** How an instruction treats the lanes of a wave. */
export interface LaneBehaviour {
  /**
   * `scalar`: it gives one result for the wave. `lanewise`: it works in each lane that is on, and a
   * scalar result has a bit for each lane. `undefine`: it is no code, but says that the values of
   * its `writes` no longer matter.
   */
  readonly kind: 'scalar' | 'lanewise' | 'undefine';
  /** Why lanes with equal inputs may get different results; completes "it is divergent: ...". */
  readonly divergence: string | undefined;
  /** It has inputs that `maskInputs` lists. */
  readonly readsMask: boolean;
  /** The bits of its scalar results are zero for the lanes that are off. */
  readonly clearsIdleLanes: boolean;
  /** `bitwise` may have an answer for it. */
  readonly mayBeBitwise: boolean;
}

/** What an instruction does, and costs, when no lane is on. */
export interface IdleBehaviour {
  /** What it does all the same, beyond writing scalar registers; completes "it ...". */
  readonly effect: string | undefined;
  /** Running it may do harm, but leaving it out can only change the scalar registers that it writes. */
  readonly mayBeLeftOut: boolean;
  /** `memory` takes its time even with no lanes; `wait` stalls for other instructions. */
  readonly cost: 'none' | 'alu' | 'memory' | 'wait';
  readonly cycles: number;
}

/** A branch over code that no lane would run. */
export interface Skip {
  readonly branch: Instruction;
  readonly target: Block;
  /** Where control goes when a lane is on. */
  readonly body: Block;
  /** The chance of that, from 0 to 1; a half if the file does not say. */
  readonly entryChance: number;
}

/** The place for a new skip: it follows `after`, and goes to `before`. */
export interface Shortcut {
  readonly after: Instruction;
  readonly before: Instruction;
}

/** How machine code uses the mask of running lanes. */
export interface ExecEffects {
  /** The blocks at which control can come into a function. */
  entries(func: Func): readonly Block[];
  registers(instruction: Instruction): RegisterUse;
  lanes(instruction: Instruction): LaneBehaviour;
  /** The scalar inputs from which each lane takes its own bit. */
  maskInputs(instruction: Instruction): readonly ScalarInput[];
  bitwise(instruction: Instruction): BitwiseOperation | undefined;
  /** The scalar registers that matter to whatever runs after a return. */
  liveAfterReturn(instruction: Instruction): readonly RegisterRange[];

  /** Needs a chip, for its latencies. */
  idle(instruction: Instruction): IdleBehaviour;
  /** The cycles that a branch costs when it is taken; it costs one when it is not. */
  takenBranchCycles(): number;
  /** Undefined unless the instruction is a branch that is taken just when no lane is on. */
  skipAt(instruction: Instruction): Skip | undefined;
  removeSkip(skip: Skip): void;
  /** Why no such branch can be put there; completes "no branch is added: ...". */
  obstacleTo(shortcut: Shortcut): string | undefined;
  /** Adds the branches, with the blocks, labels and spacing that they need. */
  addSkips(func: Func, shortcuts: readonly Shortcut[]): void;
}

export const execEffectsCapability = defineCapability<ExecEffects>('exec-effects', 1);

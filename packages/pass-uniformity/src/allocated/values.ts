import type { Instruction, RegisterRange } from '@gpuc/ir';

/** The mask with every lane's bit set. */
export const FULL = 0;
/** The mask with no lane's bit set. */
export const EMPTY = 1;
/** Stands for any scalar value of which nothing is known; two of them need not be equal. */
export const OPAQUE = 2;

export const Op = {
  Constant: 0,
  /** A vector register on entry. */
  Entry: 1,
  /** A value of exec of which nothing is known. */
  UnknownExec: 2,
  /** A lanewise instruction's results. */
  Lanewise: 3,
  /** The same, where its scalar result is zero in the lanes that are off. */
  Compare: 4,
  Bitwise: 5,
  Select: 6,
  VectorPhi: 7,
  MaskPhi: 8,
  ExecPhi: 9,
} as const;
export type Op = (typeof Op)[keyof typeof Op];

/** One value that a value is computed from. */
export class Input {
  /** Set where lanes that got the value from different writes may be on together. */
  mixed = false;
  /** The next in the list of the value's uses. */
  nextUse: Input | undefined = undefined;

  constructor(
    readonly user: Value,
    readonly value: number,
    /** Exec where it is read; for a phi, at the end of the predecessor. */
    readonly exec: number,
    readonly register: RegisterRange,
    /** Whether each lane takes a bit of it, rather than its own copy. */
    readonly isMask: boolean,
  ) {}
}

const NO_INPUTS: readonly Input[] = [];

/**
 * A write to a register, or a phi where several reach one block. Values are numbered in an order in
 * which only a back edge leads to a lower number. So while a value is in a register, no lower one
 * has been computed again since: a fact that ties it to a lower one still holds.
 */
export class Value {
  inputs: readonly Input[] = NO_INPUTS;
  firstUse: Input | undefined = undefined;
  /** The truth table of a bitwise operation. */
  table = 0;
  /** Why it is divergent whatever its inputs are. */
  source: string | undefined = undefined;
  writesExec = false;
  /** How many registers a lanewise instruction names as its results. */
  results = 0;
  /** For a phi at a loop's header: the header's first value. Inputs from `forwardInputs` on come round the loop. */
  loopStart = -1;
  forwardInputs = 0;
  /** For an entry value, the register. */
  register: RegisterRange = 0;

  constructor(
    readonly id: number,
    readonly op: Op,
    /** Exec just before it; for a phi, at the start of its block. */
    readonly exec: number,
    readonly instruction: Instruction | undefined,
  ) {}

  get isPhi(): boolean {
    return this.op >= Op.VectorPhi;
  }
}

import type { Block, Func, Instruction } from '../model/model.js';
import { defineCapability } from '../plugin/target.js';
import type { RegisterUse } from './exec-effects.js';

/** What an instruction does to vector registers in the lanes that are off. */
export interface IdleLaneAccess {
  readonly reads: boolean;
  /** With `some`, which lanes it writes is not known, even among those that run. */
  readonly writes: 'none' | 'some' | 'all';
}

/** What it takes to follow values through allocated code, in every register and lane. */
export interface RegisterFlow {
  /**
   * With what the code behind a call or a return may read. MIR lists that. Assembly keeps no calling
   * convention that can be relied on, so there it is every register, as it is for unknown code.
   */
  of(instruction: Instruction): RegisterUse;
  idleLanes(instruction: Instruction): IdleLaneAccess;
  /**
   * Where a call or a tail call goes, if its code must show what it reads: `unseen` if the function
   * is not known or not in the module. Undefined for any other instruction.
   */
  calleeOf(instruction: Instruction): Func | 'unseen' | undefined;
  /** The successor that control goes to only if no lane is on. */
  idleSuccessor(block: Block): Block | undefined;
}

export const registerFlowCapability = defineCapability<RegisterFlow>('register-flow', 1);

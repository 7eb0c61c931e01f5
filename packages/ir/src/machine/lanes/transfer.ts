// What an instruction does to the registers that are live, in a lane that runs and in one that is off.
import { firstRegister, registerCount, registerRange } from '../../capabilities/instructions.js';
import type { RegisterRange } from '../../capabilities/instructions.js';
import type { Func, Instruction } from '../../model/model.js';
import { scalarLimitOf } from '../facts.js';
import { addAll, countIn, emptySet, mark, type RegisterSet } from '../register-set.js';
import type { LaneFacts } from './segments.js';

/** A set for a lane that runs, and one for a lane that is off. Scalar registers are in both. */
export interface Views {
  running: RegisterSet;
  idle: RegisterSet;
}

/** Undefined if that is not known. */
export type CalleeReads = (callee: Func) => Views | undefined;

/** A run of instructions as a whole: what it reads first, and what it does not overwrite. */
export interface Summary {
  readonly read: Views;
  readonly spared: Views;
}

export class Transfer {
  readonly all: RegisterSet;
  readonly scalars: RegisterSet;
  private readonly limit: number;
  private readonly scalarLimit: number;
  private readonly vectors: RegisterRange;

  /** Without `countsCaller`, a return reads nothing for the code that it returns to. */
  constructor(
    private readonly facts: LaneFacts,
    private readonly calleeReads: CalleeReads,
    private readonly countsCaller: boolean,
  ) {
    this.limit = facts.instructions.registerLimit;
    this.scalarLimit = scalarLimitOf(facts.instructions);
    this.vectors = registerRange(this.scalarLimit, this.limit - this.scalarLimit);
    this.all = emptySet(this.limit).fill(-1);
    this.scalars = emptySet(this.limit);
    mark(this.scalars, registerRange(0, this.scalarLimit), true, this.limit);
  }

  stepBack(instruction: Instruction, live: Views, spared?: Views): void {
    const { instructions, effects, flow } = this.facts;
    const { limit, scalarLimit } = this;
    const control = instructions.describe(instruction).flow;
    const callee = control === 'next' ? undefined : flow.calleeOf(instruction);
    const seen = control === 'call' && typeof callee === 'object' && this.calleeReads(callee);
    const isReturn = control === 'return' && callee === undefined;
    const isBare = seen || (isReturn && !this.countsCaller);
    const { reads, writes, partialWrites } = isBare
      ? effects.registers(instruction)
      : flow.of(instruction);
    const idleLanes = flow.idleLanes(instruction);

    if (seen) {
      addAll(live.running, seen.running);
      addAll(live.idle, seen.idle);
    }
    for (let at = 0; at < writes.length; at++) {
      const range = writes[at];
      if (partialWrites.includes(range)) continue;
      if (idleLanes.writes === 'some' && firstRegister(range) >= scalarLimit) continue;
      const idleLimit = idleLanes.writes === 'all' ? limit : scalarLimit;
      this.mark(live, range, false, idleLimit);
      if (spared !== undefined) this.mark(spared, range, false, idleLimit);
    }
    for (let at = 0; at < reads.length; at++)
      this.mark(live, reads[at], true, idleLanes.reads && !isBare ? limit : scalarLimit);
    // The lanes that are off have the caller's values, in every register.
    if (control === 'return' && !isBare) mark(live.idle, this.vectors, true, limit);
  }

  summarize(code: readonly Instruction[]): Summary {
    const [read, spared] = [this.views(0), this.views(-1)];
    for (let at = code.length - 1; at >= 0; at--) this.stepBack(code[at], read, spared);
    return { read, spared };
  }

  /** `held` and the registers to which the instruction may give a value in such a lane. */
  withWrites(held: RegisterSet, instruction: Instruction, isOn: boolean): RegisterSet {
    const { instructions, flow } = this.facts;
    if (held === this.all || (!isOn && flow.idleLanes(instruction).writes === 'none')) return held;
    const { known, clobbers } = instructions.describe(instruction);
    if (!known) return this.all;
    const { writes } = flow.of(instruction);
    let more = held;
    for (const range of clobbers.length > 0 ? [...writes, ...clobbers] : writes) {
      if (countIn(range, more, more, more) === registerCount(range)) continue;
      if (more === held) more = held.slice();
      mark(more, range, true, this.limit);
    }
    return more;
  }

  private views(word: number): Views {
    return { running: emptySet(this.limit).fill(word), idle: emptySet(this.limit).fill(word) };
  }

  private mark(views: Views, range: RegisterRange, isIn: boolean, idleLimit: number): void {
    mark(views.running, range, isIn, this.limit);
    mark(views.idle, range, isIn, idleLimit);
  }
}

import {
  builderCapability,
  type RegisterKind,
  type RegisterPool,
} from '../capabilities/builder.js';
import {
  firstRegister,
  instructionsCapability,
  registerCount,
} from '../capabilities/instructions.js';
import { registerRange, type RegisterRange } from '../capabilities/instructions.js';
import type { Func, Instruction } from '../model/model.js';
import type { Analysis, AnalysisContext } from '../plugin/pass.js';
import { liveness, type Liveness } from './lanes/liveness.js';
import { pendingResults } from './pending-results.js';
import { hasRegister, type RegisterSet } from './register-set.js';

/**
 * Hands out consecutive registers for new code, or undefined if there are none. It stays right for
 * the function's older instructions while edits only add code that uses what it has given.
 */
export interface FreeRegisters {
  /**
   * For code that goes just ahead of the instruction, and writes only the lanes that run. Each call
   * for one instruction gives other registers.
   */
  before(instruction: Instruction, kind: RegisterKind, count?: number): RegisterRange | undefined;
  /** Registers that keep their values through the whole function, and are never handed out again. */
  reserve(kind: RegisterKind, count?: number): RegisterRange | undefined;
}

/** It prefers what costs no occupancy, and takes more of the register file only if it must. */
export const freeRegisters: Analysis<FreeRegisters> = {
  name: 'free-registers',
  analyses: [liveness, pendingResults],
  compute: (func, context) => new RegisterSupply(func, context),
};

class RegisterSupply implements FreeRegisters {
  private readonly live: Liveness;
  private readonly pending: readonly (RegisterSet | undefined)[];
  private readonly pools: Record<RegisterKind, RegisterPool>;
  private readonly idLimit: number;
  /** The registers that the function's own code names, and those that were lent to new code. */
  private readonly used: Uint8Array;
  private readonly lent: Uint8Array;
  private readonly lentAt = new Map<Instruction, Set<number>>();
  /** Code that it can't see may write any register. */
  private isOpaque = false;

  constructor(func: Func, context: AnalysisContext) {
    const instructions = context.capability(instructionsCapability);
    const builder = context.capability(builderCapability);
    const used = (this.used = new Uint8Array(instructions.registerLimit));
    this.lent = new Uint8Array(used.length);
    for (const instruction of func.blocks.flatMap((block) => block.instructions)) {
      const { known, flow, reads, writes } = instructions.describe(instruction);
      this.isOpaque ||= !known || flow === 'call' || flow === 'indirect';
      for (const range of known ? [...reads, ...writes] : []) mark(used, range);
    }
    const poolOf = (kind: RegisterKind): RegisterPool =>
      builder.poolOf(func, kind, (register) => used[register] === 1);
    this.pools = { scalar: poolOf('scalar'), vector: poolOf('vector') };
    this.live = context.analysis(liveness);
    this.pending = context.analysis(pendingResults);
    this.idLimit = func.instructionIdLimit;
  }

  before(instruction: Instruction, kind: RegisterKind, count = 1): RegisterRange | undefined {
    if (instruction.id >= this.idLimit) {
      throw new Error(`'${instruction.text}' is newer than the analysis of free registers`);
    }
    const pool = this.poolOf(kind, count);
    const live = this.live.before(instruction);
    const pending = this.pending[instruction.id];
    const taken = this.lentAt.get(instruction) ?? new Set<number>();
    const isFree = (register: number): boolean =>
      !hasRegister(live, register) &&
      !(pending && hasRegister(pending, register)) &&
      !taken.has(register);
    // No hazard can involve a register that the function never names.
    const isSpare = (register: number): boolean =>
      register < pool.costlyFrom && this.used[register] === 0 && isFree(register);
    const range = firstTuple(pool, count, isSpare) ?? firstTuple(pool, count, isFree);
    if (range === undefined) return undefined;
    mark(this.lent, range);
    for (let at = 0; at < count; at++) taken.add(firstRegister(range) + at);
    this.lentAt.set(instruction, taken);
    return range;
  }

  reserve(kind: RegisterKind, count = 1): RegisterRange | undefined {
    const pool = this.poolOf(kind, count);
    const isUnused = (register: number): boolean => !this.used[register] && !this.lent[register];
    const range = this.isOpaque ? undefined : firstTuple(pool, count, isUnused);
    if (range !== undefined) pool.reserve(range);
    return range;
  }

  private poolOf(kind: RegisterKind, count: number): RegisterPool {
    if (Object.hasOwn(this.pools, kind) && Number.isInteger(count) && count > 0) {
      return this.pools[kind];
    }
    throw new Error(`ask for one or more 'scalar' or 'vector' registers, not ${count} '${kind}'`);
  }
}

function mark(registers: Uint8Array, range: RegisterRange): void {
  registers.fill(1, firstRegister(range), firstRegister(range) + registerCount(range));
}

function firstTuple(
  pool: RegisterPool,
  count: number,
  isFree: (register: number) => boolean,
): RegisterRange | undefined {
  let [run, last] = [0, -1];
  for (const register of pool.registers) {
    if (!isFree(register)) continue;
    run = register === last + 1 ? run + 1 : 1;
    last = register;
    const range = registerRange(register - count + 1, count);
    if (run >= count && pool.isTuple(range)) return range;
  }
  return undefined;
}

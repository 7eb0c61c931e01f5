import {
  firstRegister,
  registerCount,
  type BitwiseOperation,
  type Func,
  type Instruction,
  type RegisterRange,
  type ScalarInput,
} from '@gpuc/ir';
import { hasRegister, type MachineFacts, type RegisterSet } from '@gpuc/ir/machine';

// A register holds a 32-bit constant, or a symbol: a larger number that names an unknown value.
const FIRST_SYMBOL = 2 ** 32;
/** How far back to look for what registers held at a branch. */
const HISTORY = 64;

export interface Change {
  readonly register: number;
  readonly writer: Instruction;
  /** The register was marked undefined at the start, so its old value does not matter. */
  readonly wasUndefined: boolean;
}

/**
 * Runs scalar code symbolically with no lane on, to find what it really changes. The usual way of
 * merging a lane mask, `m = (m & ~exec) | (c & exec)`, writes `m` twice and changes nothing.
 */
export class IdleWave {
  private readonly values = new Map<number, number>();
  /** Symbols for values that are marked undefined. */
  private readonly undefinedSymbols = new Set<number>();
  /** Each register written since the start: its value then, and its latest writer. */
  private readonly written = new Map<number, { before: number; writer: Instruction }>();
  private nextSymbol = FIRST_SYMBOL;

  /** Starts just behind `start`, knowing that exec is zero there. */
  constructor(
    start: Instruction,
    private readonly machine: MachineFacts,
    entries: ReadonlySet<number>,
  ) {
    for (const instruction of historyOf(start, entries)) this.run(instruction);
    for (const register of registersIn(machine.instructions.exec)) {
      const mask = this.read(register);
      for (const [holder, value] of this.values) {
        if (value === mask && mask >= FIRST_SYMBOL) this.values.set(holder, 0);
      }
      this.values.set(register, 0);
    }
    this.written.clear();
  }

  /** Whether no lane is on. */
  get isIdle(): boolean {
    return registersIn(this.machine.instructions.exec).every((r) => this.read(r) === 0);
  }

  run(instruction: Instruction): void {
    const { instructions, effects } = this.machine;
    const { known, clobbers } = instructions.describe(instruction);
    if (!known || clobbers.length > 0) return this.values.clear();
    const lanes = effects.lanes(instruction);
    const operation = lanes.mayBeBitwise ? effects.bitwise(instruction) : undefined;
    const zero = lanes.clearsIdleLanes && this.isIdle;
    const results = new Map<number, number>();
    for (const range of effects.registers(instruction).writes) {
      if (instructions.isVectorRegister(firstRegister(range))) continue;
      registersIn(range).forEach((register, half) => {
        const value = zero ? 0 : operation && this.resultOf(operation, range, half);
        results.set(register, value ?? this.nextSymbol++);
      });
    }
    for (const [register, value] of results) {
      const before = this.written.get(register)?.before ?? this.read(register);
      if (lanes.kind === 'undefine') this.undefinedSymbols.add(value);
      this.written.set(register, { before, writer: instruction });
      this.values.set(register, value);
    }
  }

  /** The registers that may now differ from what they held at the start. */
  changes(): Change[] {
    return [...this.written]
      .filter(([register, { before }]) => this.read(register) !== before)
      .map(([register, { before, writer }]) => {
        return { register, writer, wasUndefined: this.undefinedSymbols.has(before) };
      });
  }

  private read(register: number): number {
    const value = this.values.get(register) ?? this.nextSymbol++;
    this.values.set(register, value);
    return value;
  }

  private input({ register, constant }: ScalarInput, half: number): number {
    if (constant !== undefined) return half === 0 ? constant : constant >> 31;
    const known = register !== undefined && half < registerCount(register);
    return known ? this.read(firstRegister(register) + half) : this.nextSymbol++;
  }

  private resultOf(
    { table, left, right, results, saved }: BitwiseOperation,
    range: RegisterRange,
    half: number,
  ): number | undefined {
    if (results.includes(range))
      return combine(table, this.input(left, half), this.input(right, half));
    return range === saved ? this.input(right, half) : undefined;
  }
}

export function firstLiveChange(changes: readonly Change[], live: RegisterSet): Change | undefined {
  return changes.find(({ register }) => hasRegister(live, register));
}

/** Undefined if the result is neither a constant nor one of the inputs. */
function combine(table: number | 'select', left: number, right: number): number | undefined {
  if (table === 'select') return left === right ? left : undefined;
  const apply = (a: number, b: number): number =>
    (table & 1 ? ~a & ~b : 0) |
    (table & 2 ? a & ~b : 0) |
    (table & 4 ? ~a & b : 0) |
    (table & 8 ? a & b : 0);
  const symbol = Math.max(left, right);
  if (symbol < FIRST_SYMBOL) return apply(left, right);
  if (left !== right && Math.min(left, right) >= FIRST_SYMBOL) return undefined;
  // Each bit of the result depends on one bit of the symbol, so trying all zeros and all ones is enough.
  const [low, high] = [0, -1].map((bits) =>
    apply(left === symbol ? bits : left, right === symbol ? bits : right),
  );
  if (low === high) return low;
  return low === 0 && high === -1 ? symbol : undefined;
}

function registersIn(range: RegisterRange): number[] {
  const registers: number[] = [];
  for (let at = 0; at < registerCount(range); at++) registers.push(firstRegister(range) + at);
  return registers;
}

/** The instructions that must have run last, in order, ending with `last`. */
function historyOf(last: Instruction, entries: ReadonlySet<number>): Instruction[] {
  const func: Func = last.block.function;
  const history: Instruction[] = [];
  let { index } = last.block;
  let at: Instruction | undefined = last;
  for (let steps = 0; steps < HISTORY; steps++) {
    if (at !== undefined) {
      history.push(at);
      at = at.previous;
      continue;
    }
    const predecessors = func.graph.predecessors[index];
    if (predecessors.length !== 1 || entries.has(index)) break;
    index = predecessors[0];
    at = func.blocks[index].last;
  }
  return history.reverse();
}

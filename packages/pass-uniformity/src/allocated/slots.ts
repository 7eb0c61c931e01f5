import {
  firstRegister,
  registerCount,
  registerRange,
  type Cycle,
  type CycleForest,
  type Func,
  type Instructions,
  type RegisterRange,
} from '@gpuc/ir';
import type { MachineFacts } from '@gpuc/ir/machine';

export const EXEC_SLOT = 0;

/**
 * Numbers densely the registers that a function uses. A vector register is one slot. Scalar
 * registers matter only as lane masks, so each aligned group that can hold one is a slot.
 */
export class RegisterSlots {
  readonly registers: RegisterRange[] = [];
  readonly isVector: boolean[] = [];
  readonly maskWidth: number;
  private readonly byRegister: Int16Array;

  constructor(private readonly instructions: Instructions) {
    this.maskWidth = registerCount(instructions.exec);
    this.byRegister = new Int16Array(instructions.registerLimit).fill(-1);
    this.of(firstRegister(instructions.exec));
  }

  get count(): number {
    return this.registers.length;
  }

  of(register: number): number {
    const slot = this.byRegister[register];
    return slot >= 0 ? slot : this.add(register);
  }

  /** The slot of a register that the function uses, or -1. */
  find(register: number): number {
    return this.byRegister[register];
  }

  /** The slot that the range fills exactly, if it can hold a lane mask; otherwise -1. */
  ofMask(range: RegisterRange): number {
    const slot = this.byRegister[firstRegister(range)];
    return slot >= 0 && !this.isVector[slot] && this.registers[slot] === range ? slot : -1;
  }

  private add(register: number): number {
    const vector = this.instructions.isVectorRegister(register);
    const width = vector ? 1 : this.maskWidth;
    const first = register - (register % width);
    const slot = this.registers.push(registerRange(first, width)) - 1;
    this.isVector.push(vector);
    this.byRegister.fill(slot, first, first + width);
    return slot;
  }
}

export interface Survey {
  readonly slots: RegisterSlots;
  /** The slots that a cycle may write; undefined where it may write any. */
  readonly written: ReadonlyMap<Cycle, readonly number[] | undefined>;
  /** How many registers the instructions define, exec apart. */
  readonly definitions: number;
}

/** Goes backward, so that at a cycle's header each slot's next write says if the cycle has one. */
export function survey(func: Func, cycles: CycleForest, machine: MachineFacts): Survey {
  const { instructions, effects } = machine;
  const slots = new RegisterSlots(instructions);
  const written = new Map<Cycle, number[] | undefined>();
  const nextWrite = new Int32Array(instructions.registerLimit).fill(cycles.order.length);
  let nextClobber = cycles.order.length;
  let definitions = 0;

  for (let place = cycles.order.length - 1; place >= 0; place--) {
    const node = cycles.order[place];
    for (let at = func.blocks[node].last; at !== undefined; at = at.previous) {
      const description = instructions.describe(at);
      if (description.meta) continue;
      const registers = effects.registers(at);
      if (!description.known || description.clobbers.length > 0) nextClobber = place;
      if (effects.lanes(at).kind === 'lanewise') addSlots(slots, registers.reads);
      definitions += noteWrites(slots, registers.writes, nextWrite, place);
    }
    const cycle = cycles.innermost(node);
    if (cycle?.header !== node) continue;
    const inCycle = [...slots.registers.keys()].filter((slot) => nextWrite[slot] < cycle.end);
    written.set(cycle, nextClobber < cycle.end ? undefined : inCycle);
  }
  return { slots, written, definitions };
}

function addSlots(slots: RegisterSlots, ranges: readonly RegisterRange[]): void {
  for (let at = 0; at < ranges.length; at++) {
    const first = firstRegister(ranges[at]);
    for (let r = first + registerCount(ranges[at]) - 1; r >= first; r--) slots.of(r);
  }
}

function noteWrites(
  slots: RegisterSlots,
  ranges: readonly RegisterRange[],
  nextWrite: Int32Array,
  place: number,
): number {
  let definitions = 0;
  for (let at = 0; at < ranges.length; at++) {
    const first = firstRegister(ranges[at]);
    for (let r = first + registerCount(ranges[at]) - 1; r >= first; r--) {
      nextWrite[slots.of(r)] = place;
    }
    if (slots.find(first) !== EXEC_SLOT) definitions++;
  }
  return definitions;
}

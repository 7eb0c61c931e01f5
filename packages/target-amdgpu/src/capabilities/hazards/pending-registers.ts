import { firstRegister, registerCount, solveDataflow, type Func, type Instruction } from '@gpuc/ir';
import { eachRegister, type HazardEnd, type Pending, type Ranges } from '../../isa/hazards/ends.js';
import { REGISTER_LIMIT } from '../../isa/registers.js';
import type { Calls } from './calls.js';
import type { Step } from './steps.js';

/** A bit for each register. */
type Bits = Int32Array;

const NONE: readonly number[] = [];

/**
 * Follows forwards which registers a first end may have left open. A search for any other register
 * would find nothing, and might cross the whole function to learn that.
 */
export class PendingRegisters {
  private func: Func | undefined = undefined;
  /** Instructions from this id up are newer than the answers. 0 if a search can leave the function. */
  private idLimit = 0;
  private readonly answers = new Map<Pending, ReadonlyMap<Instruction, readonly number[]>>();

  constructor(
    private readonly stepOf: (instruction: Instruction) => Step,
    private readonly calls: Calls,
  ) {}

  /** The function may have been edited, by more than a cure. */
  forget(): void {
    this.func = undefined;
  }

  /** Those of the registers that the instruction touches which may be open when it runs. */
  at(second: Instruction, pending: Pending): readonly number[] {
    const func = second.block.function;
    if (func !== this.func) this.turnTo(func);
    if (second.id >= this.idLimit) return eachRegister(pending.touched(this.stepOf(second)));
    let answers = this.answers.get(pending);
    if (answers === undefined) this.answers.set(pending, (answers = this.solve(func, pending)));
    return answers.get(second) ?? NONE;
  }

  private turnTo(func: Func): void {
    const { calls } = this;
    const isAlone =
      calls.callsOf(func).length === 0 &&
      !func.blocks.some(({ instructions }) => instructions.some((at) => calls.calleeOf(at)));
    this.func = func;
    this.idLimit = isAlone ? func.instructionIdLimit : 0;
    this.answers.clear();
  }

  private solve(func: Func, pending: Pending): Map<Instruction, readonly number[]> {
    const answers = new Map<Instruction, readonly number[]>();
    const firsts: (boolean | undefined)[] = [];
    const seconds: (boolean | undefined)[] = [];
    const nothing = new Int32Array(Math.ceil(REGISTER_LIMIT / 32));
    solveDataflow<Bits>(func.graph, {
      direction: 'forward',
      seeds: new Map(func.blocks.map(({ index }) => [index, nothing])),
      transfer: (node, entry) => {
        const open = entry.slice();
        for (let at = func.blocks[node].first; at !== undefined; at = at.next) {
          const step = this.stepOf(at);
          const { kind } = step;
          if ((seconds[kind.id] ??= pending.second(kind))) {
            const touched = openAmong(open, pending, step);
            if (touched.length > 0) answers.set(at, touched);
          }
          if (pending.isDrainedBy(step)) open.fill(0);
          else if (pending.isEndedByWrite) mark(open, step.writes, false);
          if ((firsts[kind.id] ??= pending.first(kind))) mark(open, pending.opened(step), true);
        }
        return open;
      },
      join: (current, incoming) =>
        incoming.some((word, index) => (word & ~current[index]) !== 0)
          ? current.map((word, index) => word | incoming[index])
          : current,
    });
    return answers;
  }
}

function mark(bits: Bits, ranges: Ranges, isOpen: boolean): void {
  for (const range of ranges) {
    const end = firstRegister(range) + registerCount(range);
    for (let register = firstRegister(range); register < end; register++) {
      if (isOpen) bits[register >> 5] |= 1 << register;
      else bits[register >> 5] &= ~(1 << register);
    }
  }
}

function openAmong(bits: Bits, { touched }: Pending, second: HazardEnd): readonly number[] {
  let open = NONE;
  for (const range of touched(second)) {
    const end = firstRegister(range) + registerCount(range);
    for (let register = firstRegister(range); register < end; register++) {
      if (bits[register >> 5] & (1 << register) && !open.includes(register))
        open = [...open, register];
    }
  }
  return open;
}

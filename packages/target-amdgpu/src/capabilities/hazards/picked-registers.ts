import type { Func, Instruction } from '@gpuc/ir';
import { eachRegister, type HazardEnd, type Registers } from '../../isa/hazards/ends.js';
import type { Calls } from './calls.js';

/** Which registers a function's instructions have in some role, so that searches for others are spared. */
export class PickedRegisters {
  private func: Func | undefined = undefined;
  /** Undefined if a search can leave the function. */
  private ends: HazardEnd[] | undefined = undefined;
  private readonly registers = new Map<Registers, ReadonlySet<number>>();

  constructor(
    private readonly endOf: (instruction: Instruction) => HazardEnd,
    private readonly calls: Calls,
  ) {}

  /** The function may have been edited. */
  forget(): void {
    this.func = undefined;
  }

  mayHave(func: Func, pick: Registers, register: number): boolean {
    if (func !== this.func) this.load(func);
    if (this.ends === undefined) return true;
    let registers = this.registers.get(pick);
    if (registers === undefined) {
      registers = new Set(this.ends.flatMap((end) => eachRegister(pick(end))));
      this.registers.set(pick, registers);
    }
    return registers.has(register);
  }

  private load(func: Func): void {
    const { calls } = this;
    const code = func.blocks.flatMap(({ instructions }) => instructions);
    const isAlone = calls.callsOf(func).length === 0 && !code.some((at) => calls.calleeOf(at));
    this.func = func;
    this.ends = isAlone ? code.map(this.endOf) : undefined;
    this.registers.clear();
  }
}

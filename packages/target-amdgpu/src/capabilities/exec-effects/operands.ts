import { isMirInstruction, type Instruction, type MirOperand, type ScalarInput } from '@gpuc/ir';
import type { AsmInstruction, AsmOperand } from '../../asm/types.js';
import { rangeOfRegister } from '../../machine/describe/assembly.js';
import { namedRegister, NO_REGISTER, parseMirRegister } from '../../isa/registers.js';

export const UNKNOWN_INPUT: ScalarInput = { register: undefined, constant: undefined };

export function registerInput(register: number | undefined): ScalarInput {
  return register === undefined || register === NO_REGISTER
    ? UNKNOWN_INPUT
    : { register, constant: undefined };
}

/** Chips differ in how they extend a literal to 64 bits, so only small ones count there. */
function constantInput(value: number, wide: boolean): ScalarInput {
  const [low, high] = wide ? [-16, 2 ** 31 - 1] : [-(2 ** 31), 2 ** 32 - 1];
  const fits = Number.isInteger(value) && value >= low && value <= high;
  return fits ? { register: undefined, constant: value | 0 } : UNKNOWN_INPUT;
}

/** These read a part or a summary of a register, not the register. */
const SUMMARY = /(vccz|execz|scc|lds_direct|_lo16|_hi16)$/;

/** Reads the written operands of both formats as scalar values. */
export class OperandReader {
  private readonly registers = new Map<string, ScalarInput>();

  /** The operands that are not implicit, results first. */
  explicit(instruction: Instruction, wide: boolean): ScalarInput[] {
    if (!isMirInstruction(instruction)) {
      const { operands } = instruction as AsmInstruction;
      return operands.map((operand) => this.assembly(operand, wide));
    }
    const inputs: ScalarInput[] = [];
    for (const operand of instruction.operands) {
      if (!operand.isImplicit) inputs.push(this.mir(operand, wide));
    }
    return inputs;
  }

  assembly(operand: AsmOperand, wide: boolean): ScalarInput {
    if (operand.kind === 'register') return registerInput(rangeOfRegister(operand));
    if (operand.kind === 'special') return this.named(operand.name, namedRegister);
    const integer = operand.kind === 'immediate' && !operand.float;
    return integer ? constantInput(operand.value, wide) : UNKNOWN_INPUT;
  }

  private mir(operand: MirOperand, wide: boolean): ScalarInput {
    if (operand.kind === 'physical') return this.named(operand.name, parseMirRegister);
    return operand.kind === 'immediate' ? constantInput(operand.value, wide) : UNKNOWN_INPUT;
  }

  private named(name: string, parse: (name: string) => number | undefined): ScalarInput {
    let input = this.registers.get(name);
    if (input === undefined) {
      input = SUMMARY.test(name) ? UNKNOWN_INPUT : registerInput(parse(name));
      this.registers.set(name, input);
    }
    return input;
  }
}

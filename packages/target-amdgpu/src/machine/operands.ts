import {
  isMirInstruction,
  type Instruction,
  type MirInstruction,
  type MirOperand,
  type ScalarInput,
} from '@gpuc/ir';
import { isAsmInstruction, type AsmInstruction, type AsmOperand } from '../asm/types.js';
import { rangeOfRegister } from './describe/assembly.js';
import { MESSAGE_IDS } from '../isa/messages.js';
import { M0, namedRegister, NO_REGISTER, parseMirRegister, SGPR_BASE } from '../isa/registers.js';

/** The two forms of machine code. */
export type MachineInstruction = MirInstruction | AsmInstruction;

export function asMir(instruction: Instruction): MirInstruction | undefined {
  return isAsmInstruction(instruction) ? undefined : (instruction as MirInstruction);
}

/** The value of the last operand that is a number. */
export function lastImmediate(instruction: Instruction): number | undefined {
  const { operands } = instruction as MachineInstruction;
  for (let at = operands.length - 1; at >= 0; at--) {
    const operand = operands[at];
    if (operand.kind === 'immediate') return operand.value;
  }
  return undefined;
}

/** The immediate of an `s_sendmsg`, or its id alone; undefined for a name that no rule asks about. */
export function messageOf(instruction: Instruction): number | undefined {
  const named = isAsmInstruction(instruction) ? instruction.modifier('sendmsg') : undefined;
  if (named === undefined) return lastImmediate(instruction);
  const id = named.argument.split(',')[0].trim();
  return MESSAGE_IDS.get(id) ?? named.values?.[0] ?? (/^\d+$/.test(id) ? Number(id) : undefined);
}

/** The name of the first operand, if it is a named register or a word. */
export function firstName(instruction: Instruction): string | undefined {
  const operand = (instruction as MachineInstruction).operands.at(0);
  return operand !== undefined && 'name' in operand ? operand.name : undefined;
}

/** The nearest earlier instruction in the block that passes the test. */
export function findEarlier(
  instruction: Instruction,
  test: (earlier: Instruction) => boolean,
): Instruction | undefined {
  let at = instruction.previous;
  while (at !== undefined && !test(at)) at = at.previous;
  return at;
}

/** An SGPR or m0; of several SGPRs, the first. */
export function registerOf(operand: AsmOperand | undefined): number | undefined {
  if (operand?.kind === 'special') return operand.name === 'm0' ? M0 : undefined;
  const isSgpr = operand?.kind === 'register' && operand.file === 's';
  return isSgpr ? SGPR_BASE + operand.first : undefined;
}

/** An integer operand, as an unsigned 32-bit number. */
export function constantOf(operand: AsmOperand | undefined): number | undefined {
  return operand?.kind === 'immediate' && !operand.float ? operand.value >>> 0 : undefined;
}

const UNKNOWN_INPUT: ScalarInput = { register: undefined, constant: undefined };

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

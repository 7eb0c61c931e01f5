/** An instruction's operands as terms, the same for both formats. */
import {
  firstRegister,
  registerCount,
  registerRange,
  type MirInstruction,
  type RegisterRange,
  type ValueTerm,
} from '@gpuc/ir';
import type { AsmOperand, AsmOperation } from '../../asm/types.js';
import { BANK_SIZE, bankFieldOf } from '../../isa/modes.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { isVectorRegister } from '../../isa/registers.js';
import { registerTerm, UNKNOWN } from '../../isa/values/terms.js';
import { banksOf, usesOtherBanks, type Modes } from '../../machine/describe/modes.js';
import { OperandReader } from '../../machine/operands.js';

export interface Operand {
  /** Its first register and their number, if it is a register. */
  readonly register: number | undefined;
  readonly count: number;
  /** Its low and its high word. */
  readonly words: readonly [ValueTerm, ValueTerm];
}

const NOT_FOLLOWED: Operand = { register: undefined, count: 0, words: [UNKNOWN, UNKNOWN] };
const reader = new OperandReader();

function registerOperand(range: RegisterRange, shift = 0): Operand {
  const [register, count] = [firstRegister(range) + shift, registerCount(range)];
  return {
    register,
    count,
    words: [registerTerm(register), count > 1 ? registerTerm(register + 1) : UNKNOWN],
  };
}

/** A constant whose bits are not worked out, but are the same wherever it stands. */
function namedConstant(name: string): Operand {
  const word = (part: string): ValueTerm => ({
    kind: 'opaque',
    source: 'arithmetic',
    name: `${part} ${name}`,
    inputs: [],
  });
  return { register: undefined, count: 0, words: [word('low'), word('high')] };
}

/** Chips differ in how they extend a literal to 64 bits, so only a small one has a known high word. */
function constantOperand(value: number): Operand {
  if (!Number.isSafeInteger(value)) return NOT_FOLLOWED;
  const high =
    value >= -16 && value < 2 ** 31 ? value >> 31 : namedConstant(String(value)).words[1];
  return { register: undefined, count: 0, words: [value | 0, high] };
}

/** `results` is how many of them come ahead of the inputs. */
export function assemblyOperands(
  { operands }: AsmOperation,
  info: OpcodeInfo,
  modes: Modes,
  results: number,
): Operand[] {
  return operands.map((operand: AsmOperand, at) => {
    if (operand.kind === 'immediate')
      return operand.float
        ? namedConstant(`float ${operand.value}`)
        : constantOperand(operand.value);
    const { register } = reader.assembly(operand, false);
    if (register === undefined || (operand.kind === 'register' && operand.half))
      return NOT_FOLLOWED;
    const isBanked = usesOtherBanks(modes) && isVectorRegister(firstRegister(register));
    const field = isBanked ? bankFieldOf(info, at, results) : undefined;
    if (field === undefined || operand.kind !== 'register') return registerOperand(register);
    const banks = banksOf(modes, field);
    const first = (operand.first % BANK_SIZE) + banks[0] * BANK_SIZE;
    return banks.length === 1 ? registerOperand(register, first - operand.first) : NOT_FOLLOWED;
  });
}

/** Without the implicit ones. */
export function mirOperands(instruction: MirInstruction): Operand[] {
  const inputs = reader.explicit(instruction, false);
  return instruction.operands
    .filter(({ isImplicit }) => !isImplicit)
    .map(({ kind, value }, at) => {
      const { register } = inputs[at];
      if (kind === 'immediate') return constantOperand(value);
      return register === undefined ? NOT_FOLLOWED : registerOperand(register);
    });
}

/** A term for each register of the operand. */
export function wordsOf({ register, count }: Operand): ValueTerm[] {
  if (register === undefined) return [UNKNOWN];
  return registersIn([registerRange(register, count)]).map(registerTerm);
}

export function registersIn(ranges: readonly RegisterRange[]): number[] {
  const registers: number[] = [];
  for (const range of ranges) {
    const first = firstRegister(range);
    for (let at = 0; at < registerCount(range); at++) registers.push(first + at);
  }
  return registers;
}

import type { Instruction, MirInstruction } from '@gpuc/ir';
import { isAsmInstruction, type AsmInstruction } from '../../asm/types.js';

/** Counters are only asked about machine code, which has these two forms. */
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

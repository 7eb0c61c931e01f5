// A compiler builds a waterfall loop for any operand that it holds in vector registers, even a
// uniform one such as a descriptor from local memory. Reading the first lane is enough there.

import {
  createEmitter,
  debugSuffixOf,
  type LlvmBlock,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
  type ResourceAccess,
  type ResourceBackend,
  type ScalarOperand,
} from '@gpuc/ir';
import type { IsDivergent } from './values.js';

export interface ScalarCopy {
  readonly instruction: LlvmInstruction;
  readonly operand: ScalarOperand;
}

export function findScalarCopies(
  blocks: readonly LlvmBlock[],
  backend: ResourceBackend,
  accessFor: (instruction: LlvmInstruction) => ResourceAccess | undefined,
  isDivergent: IsDivergent,
): ScalarCopy[] {
  const instructions = blocks.flatMap((block) => block.instructions);
  const uniform = instructions.flatMap((instruction) =>
    (accessFor(instruction)?.operands ?? [])
      .filter(({ index }) => instruction.operands[index].kind === 'instruction')
      .filter(({ index }) => !isDivergent(instruction, index))
      .map((operand) => ({ instruction, operand })),
  );
  if (uniform.length === 0) return [];
  const inVectors = inVectorRegisters(instructions, backend);
  return uniform.filter(({ instruction, operand }) =>
    inVectors.has(instruction.operands[operand.index]),
  );
}

function inVectorRegisters(
  instructions: readonly LlvmInstruction[],
  backend: ResourceBackend,
): ReadonlySet<LlvmValue> {
  const found = new Set(instructions.filter((it) => backend.givesVectorRegisters(it)));
  // A set's iterator also visits what is added on the way.
  for (const { users } of found) {
    for (const user of users) if (backend.givesVectorRegisters(user) !== false) found.add(user);
  }
  return found;
}

/** Accesses in one block share the copy of a value. */
export function insertScalarCopies(
  func: LlvmFunction,
  copies: readonly ScalarCopy[],
  backend: ResourceBackend,
): void {
  const made = new Map<LlvmValue, { block: LlvmBlock; copy: LlvmValue }>();
  for (const { instruction, operand } of copies) {
    const { block } = instruction;
    const value = instruction.operands[operand.index];
    let known = made.get(value);
    if (known?.block !== block) {
      const emitter = createEmitter(func, debugSuffixOf(instruction), (text) =>
        func.insertBefore(instruction, text),
      );
      known = { block, copy: backend.toScalar(emitter, { value, name: operand.name }) };
      made.set(value, known);
    }
    func.setOperand(instruction, operand.index, known.copy);
  }
}

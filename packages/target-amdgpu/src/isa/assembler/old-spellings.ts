// What assemblers before LLVM 12 took, and published kernels still use.
import type { Chip } from '../chips.js';
import { versionOf } from '../syntax-facts.js';
import type { Form, Operand } from '../table/index.js';

/** Other lists of operands for the same instruction. */
export function oldSpellingsOf(form: Form, chip: Chip): Form[] {
  const { classes, operands } = form;
  if (chip.generation !== 9 || versionOf(chip)[1] !== 0) return [];
  // Beside a scalar base, the offset was written as a pair, of which only the first is read.
  if (classes.includes('global') && operands.some(({ role }) => role === 'saddr')) {
    const asPair = (operand: Operand): Operand =>
      operand.role === 'vaddr' && operand.registers
        ? { ...operand, registers: { ...operand.registers, width: 2 } }
        : operand;
    return [{ ...form, operands: operands.map(asPair) }];
  }
  return [];
}

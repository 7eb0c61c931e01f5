import type { AsmOperand } from '../types.js';

/** The symbols that count the registers used so far, with the file that each counts. */
export const REGISTER_COUNTS: ReadonlyMap<string, string> = new Map([
  ['.amdgcn.next_free_vgpr', 'v'],
  ['.amdgcn.next_free_sgpr', 's'],
  ['.kernel.vgpr_count', 'v'],
  ['.kernel.sgpr_count', 's'],
  ['.kernel.agpr_count', 'a'],
]);

/** One past the highest register of a file that these operands name. */
export function registersEnd(operands: readonly AsmOperand[], file: string): number {
  let end = 0;
  for (const operand of operands) {
    if (operand.kind === 'list') end = Math.max(end, registersEnd(operand.registers, file));
    else if (operand.kind === 'register' && operand.file === file)
      end = Math.max(end, operand.first + operand.count);
  }
  return end;
}

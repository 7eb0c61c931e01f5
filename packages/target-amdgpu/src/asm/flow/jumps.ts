import { opcodeInfo } from '../../isa/opcodes/index.js';
import type { AsmOperand, AsmOperation } from '../types.js';
import { scalarRegister } from './addresses.js';

/**
 * Whether the two instructions ahead of a jump move an address by a small constant to make its target.
 * No code lies across the end of the address space, so the high half then carries nothing into SCC.
 */
export function clearsScc(
  jump: AsmOperation,
  high: AsmOperation | undefined,
  low: AsmOperation | undefined,
): boolean {
  if (high === undefined || low === undefined) return false;
  const [lower, upper] = [low, high].map(({ opcode }) => opcodeInfo(opcode).scalar);
  if (upper?.verb !== 'add-carry' && upper?.verb !== 'subtract-borrow') return false;
  if (lower?.verb !== 'add' && lower?.verb !== 'subtract') return false;
  // A signed sum sets scc on overflow, which is not a carry.
  if (lower.signed || lower.width !== 32) return false;
  const isAbove = (at: number): boolean =>
    scalarRegister(low.operands[at]) >= 0 &&
    scalarRegister(high.operands[at]) === scalarRegister(low.operands[at]) + 1;
  return (
    scalarRegister(jump.operands[0]) === scalarRegister(low.operands[0]) &&
    isAbove(0) &&
    isAbove(1) &&
    valueOf(low.operands[2]) !== undefined &&
    valueOf(high.operands[2]) === 0
  );
}

function valueOf(operand: AsmOperand | undefined): number | undefined {
  return operand?.kind === 'immediate' ? operand.value : undefined;
}

import type { AsmOperand, AsmOperation } from '../types.js';
import { scalarRegister } from './addresses.js';

const LOW_HALF = /^s_(?:add|sub)_(?:co_)?u32$/;
const HIGH_HALF = /^s_(?:addc|subb|add_co_ci|sub_co_ci)_u32$/;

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
  if (!HIGH_HALF.test(high.opcode) || !LOW_HALF.test(low.opcode)) return false;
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

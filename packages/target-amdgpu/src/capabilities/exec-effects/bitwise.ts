import { firstRegister, type BitwiseOperation, type ScalarInput } from '@gpuc/ir';
import { execRange, isVectorRegister } from '../../isa/registers.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { TruthTable, type ScalarOperation } from '../../isa/scalar-operations.js';
import { registerInput } from '../../machine/operands.js';

export interface BitwiseOpcode extends Pick<ScalarOperation, 'exec'> {
  readonly table: number | 'select';
  readonly wide: boolean;
}

export function bitwiseOpcode({ name, scalar }: OpcodeInfo): BitwiseOpcode | undefined {
  if (name === 'copy') return { table: TruthTable.copy, wide: false, exec: undefined };
  if (scalar === undefined) return undefined;
  const table = scalar.verb === 'select' ? 'select' : scalar.table;
  return table === undefined ? undefined : { table, wide: scalar.width === 64, exec: scalar.exec };
}

export function bitwiseOperation(
  { table, wide, exec }: BitwiseOpcode,
  operands: readonly ScalarInput[],
): BitwiseOperation | undefined {
  if (operands.length < 2) return undefined;
  const [{ register: result }, left] = operands;
  if (result !== undefined && isVectorRegister(firstRegister(result))) return undefined;
  const results = result === undefined ? [] : [result];
  if (exec === undefined) {
    return { table, left, right: operands[2] ?? left, results, saved: undefined };
  }
  const mask = execRange(wide ? 64 : 32);
  const right = registerInput(mask);
  return exec === 'saveexec'
    ? { table, left, right, results: [mask], saved: result }
    : { table, left, right, results: [mask, ...results], saved: undefined };
}

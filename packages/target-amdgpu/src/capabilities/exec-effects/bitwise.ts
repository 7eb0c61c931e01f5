import { firstRegister, type BitwiseOperation, type ScalarInput } from '@gpuc/ir';
import { execRange, isVectorRegister } from '../../isa/registers.js';
import { registerInput } from './operands.js';

const COPY = 0b1010;

const TABLES: Readonly<Record<string, number | 'select'>> = {
  mov: COPY,
  not: 0b0101,
  and: 0b1000,
  or: 0b1110,
  xor: 0b0110,
  nand: 0b0111,
  nor: 0b0001,
  xnor: 0b1001,
  andn2: 0b0010,
  and_not1: 0b0010,
  orn2: 0b1011,
  or_not1: 0b1011,
  andn1: 0b0100,
  and_not0: 0b0100,
  orn1: 0b1101,
  or_not0: 0b1101,
  cselect: 'select',
};

export interface BitwiseOpcode {
  readonly table: number | 'select';
  readonly wide: boolean;
  /** These take exec as their second input and write it; their destination gets its old or new value. */
  readonly exec: 'saveexec' | 'wrexec' | undefined;
}

export function bitwiseOpcode(name: string): BitwiseOpcode | undefined {
  if (name === 'copy') return { table: COPY, wide: false, exec: undefined };
  const match = /^s_(\w+?)(?:_(saveexec|wrexec))?_b(32|64)$/.exec(name);
  if (match === null || !Object.hasOwn(TABLES, match[1])) return undefined;
  const exec = match[2] as BitwiseOpcode['exec'];
  return { table: TABLES[match[1]], wide: match[3] === '64', exec };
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

import type { ScalarDetail, ScalarStep, ValueSet } from '@gpuc/ir';
import type { CodeInstruction } from '../../asm/code/instruction.js';
import { clearsScc } from '../../asm/flow/jumps.js';
import type { AsmInstruction, AsmOperand } from '../../asm/types.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { SCC } from '../../isa/registers.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import {
  extendConstant,
  MIRRORED,
  TruthTable,
  type Relation,
  type ScalarOperation,
} from '../../isa/scalar-operations.js';
import { constantOf, registerOf } from '../../machine/operands.js';
import { bitChange, testOf } from './scalar-tests.js';

const MAX = 0xffffffff;
const SIGN = 0x80000000;

/** Recognises constants and copies, comparisons of an SGPR with a constant, and what depends on them. */
export function scalarStepOf(
  instruction: AsmInstruction,
  { known, flow, info }: AmdgpuDescription,
): ScalarStep | undefined {
  if (!known || flow === 'call') return { kind: 'clobber' };
  const { name, scalar } = info;
  if (name === 's_cbranch_scc0') return { kind: 'branch', register: SCC, value: 0 };
  if (name === 's_cbranch_scc1') return { kind: 'branch', register: SCC, value: 1 };
  if (scalar === undefined || mayBeRelocated(instruction)) return undefined;
  const { verb } = scalar;
  const { operands } = instruction;
  if (verb === 'compare') return operands.length === 2 ? comparison(scalar, operands) : undefined;
  const register = operands.length > 0 ? registerOf(operands[0]) : undefined;
  if (register === undefined) return undefined;
  if (verb === 'get-pc' || verb === 'swap-pc' || verb === 'call') {
    const value = instruction.nextAddress;
    return value === undefined ? undefined : { kind: 'constant', register, value, isAddress: true };
  }
  if (verb === 'set-pc') return flow === 'jump' ? jump(instruction, register) : undefined;
  return assignment(scalar, register, operands.slice(1));
}

/** Recognises other tests, changes of single bits, and distances added on the way to a jump. */
export function scalarDetailOf(
  instruction: AsmInstruction,
  { known, info: { scalar } }: AmdgpuDescription,
): ScalarDetail | undefined {
  if (!known || scalar === undefined || mayBeRelocated(instruction)) return undefined;
  const { operands } = instruction;
  if (scalar.verb === 'compare' || scalar.verb === 'test-bit') {
    return operands.length === 2 ? testOf(scalar, operands) : undefined;
  }
  const register = registerOf(operands.at(0));
  if (register === undefined) return undefined;
  const inputs = operands.slice(1);
  return (
    bitChange(scalar, register, inputs) ??
    (scalar.table === TruthTable.and && inputs.length === 2 ? testOf(scalar, inputs) : undefined) ??
    displacement(instruction, scalar, register)
  );
}

/** llvm-mc leaves a symbol that is set further down to the linker, which subtracts the operand's address. */
function mayBeRelocated(instruction: AsmInstruction): boolean {
  return (
    (instruction as CodeInstruction).decoded.looksAhead === true && instruction.flow === 'next'
  );
}

function jump(instruction: AsmInstruction, register: number): ScalarStep | undefined {
  const { block } = instruction;
  if (block.successors.length < 2) return undefined;
  const targets = new Map<number, number[]>();
  const add = (address: number, index: number): unknown =>
    targets.set(address, [...(targets.get(address) ?? []), index]);
  const passesBranches = clearsScc(
    instruction,
    instruction.previous,
    instruction.previous?.previous,
  );
  for (const { index, address } of block.successors) {
    if (address === undefined) return undefined;
    add(address, index);
    const ahead = passesBranches ? block.function.blocks[index - 1]?.last : undefined;
    if (ahead?.opcode === 's_cbranch_scc1' && ahead.address !== undefined)
      add(ahead.address, index);
  }
  return { kind: 'jump', register, targets };
}

/** A sum of two registers matters only where the block then jumps to it. */
function displacement(
  { block, operands }: AsmInstruction,
  { verb, width }: ScalarOperation,
  register: number,
): ScalarDetail | undefined {
  const { last } = block;
  if ((verb !== 'add' && verb !== 'subtract') || width !== 32) return undefined;
  if (last?.flow !== 'jump' || operands.length !== 3) return undefined;
  if (
    opcodeInfo(last.opcode).scalar?.verb !== 'set-pc' ||
    registerOf(last.operands[0]) !== register
  )
    return undefined;
  const [source, amount] = operands.slice(1).map(registerOf);
  if (source === undefined || amount === undefined) return undefined;
  return { kind: 'displace', register, source, amount, sign: verb === 'add' ? 1 : -1 };
}

/** Of a 64-bit move, only the low half is followed. */
function assignment(
  operation: ScalarOperation,
  register: number,
  inputs: readonly AsmOperand[],
): ScalarStep | undefined {
  const { verb, width, short } = operation;
  const sources = inputs.map(registerOf);
  const constants = inputs
    .map(constantOf)
    .map((value) => value && extendConstant(operation, value));
  const copy = (source?: number, addend?: number): ScalarStep | undefined =>
    source === undefined || addend === undefined
      ? undefined
      : { kind: 'copy', register, source, addend: addend >>> 0 };
  if (verb === 'move') {
    const [value] = constants;
    return value === undefined
      ? copy(sources[0], 0)
      : { kind: 'constant', register, value, isAddress: false };
  }
  if (width !== 32) return undefined;
  if (verb === 'add' && short) return copy(register, constants[0]);
  if (verb === 'add') return copy(sources[0], constants[1]) ?? copy(sources[1], constants[0]);
  return verb === 'subtract' && constants[1] !== undefined
    ? copy(sources[0], -constants[1])
    : undefined;
}

function comparison(
  operation: ScalarOperation,
  [left, right]: readonly AsmOperand[],
): ScalarStep | undefined {
  const { relation: written, width, signed } = operation;
  if (written === undefined || width !== 32) return undefined;
  const isMirrored = registerOf(left) === undefined;
  const register = registerOf(isMirrored ? right : left);
  const constant = constantOf(isMirrored ? left : right);
  if (register === undefined || constant === undefined) return undefined;
  const value = extendConstant(operation, constant);
  const relation = isMirrored ? MIRRORED[written] : written;
  const values = signed ? signedValues(relation, value) : unsignedValues(relation, value);
  return { kind: 'compare', result: SCC, register, values };
}

function unsignedValues(relation: Relation, value: number): ValueSet {
  if (relation === 'eq') return [value, value];
  const below = relation === 'le' ? [0, value] : value > 0 ? [0, value - 1] : [];
  const above = relation === 'ge' ? [value, MAX] : value < MAX ? [value + 1, MAX] : [];
  return relation === 'lg' ? [...below, ...above] : relation.startsWith('l') ? below : above;
}

/** Flipping the sign bit turns signed order into unsigned order. */
function signedValues(relation: Relation, value: number): ValueSet {
  const flipped = unsignedValues(relation, (value ^ SIGN) >>> 0);
  const positive: number[] = [];
  const negative: number[] = [];
  for (let i = 0; i < flipped.length; i += 2) {
    const [first, last] = [flipped[i], flipped[i + 1]];
    if (first < SIGN) negative.push(first + SIGN, Math.min(last, SIGN - 1) + SIGN);
    if (last >= SIGN) positive.push(Math.max(first, SIGN) - SIGN, last - SIGN);
  }
  return [...positive, ...negative];
}

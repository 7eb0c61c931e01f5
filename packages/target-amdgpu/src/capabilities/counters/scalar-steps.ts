import type { ScalarDetail, ScalarStep, ValueSet } from '@gpuc/ir';
import { clearsScc } from '../../asm/flow/jumps.js';
import type { AsmInstruction, AsmOperand } from '../../asm/types.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { SCC } from '../../isa/registers.js';
import { bitChange, constantOf, MIRRORED, registerOf, testOf } from './scalar-tests.js';

const MAX = 0xffffffff;
const SIGN = 0x80000000;
const COMPARES = /^s_(bit)?cmp/;

/** Recognises constants and copies, comparisons of an SGPR with a constant, and what depends on them. */
export function scalarStepOf(
  instruction: AsmInstruction,
  { known, flow, info }: AmdgpuDescription,
): ScalarStep | undefined {
  if (!known || flow === 'call') return { kind: 'clobber' };
  const { name, unit } = info;
  if (name === 's_cbranch_scc0') return { kind: 'branch', register: SCC, value: 0 };
  if (name === 's_cbranch_scc1') return { kind: 'branch', register: SCC, value: 1 };
  if (unit !== 'salu' && unit !== 'control') return undefined;
  const { operands } = instruction;
  if (COMPARES.test(name)) return operands.length === 2 ? comparison(name, operands) : undefined;
  const register = operands.length > 0 ? registerOf(operands[0]) : undefined;
  if (register === undefined) return undefined;
  if (/^s_(get_?pc|swap_?pc|call)_/.test(name)) {
    const value = instruction.nextAddress;
    return value === undefined ? undefined : { kind: 'constant', register, value, isAddress: true };
  }
  if (/^s_set_?pc_/.test(name)) return flow === 'jump' ? jump(instruction, register) : undefined;
  return assignment(name, register, operands.slice(1));
}

/** Recognises other tests, changes of single bits, and distances added on the way to a jump. */
export function scalarDetailOf(
  instruction: AsmInstruction,
  { known, info: { name, unit } }: AmdgpuDescription,
): ScalarDetail | undefined {
  if (!known || unit !== 'salu') return undefined;
  const { operands } = instruction;
  if (COMPARES.test(name)) return operands.length === 2 ? testOf(name, operands) : undefined;
  const register = registerOf(operands.at(0));
  if (register === undefined) return undefined;
  const inputs = operands.slice(1);
  return (
    bitChange(name, register, inputs) ??
    (name.startsWith('s_and_') && inputs.length === 2 ? testOf(name, inputs) : undefined) ??
    displacement(instruction, name, register)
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
  name: string,
  register: number,
): ScalarDetail | undefined {
  const verb = /^s_(add|sub)_(co_)?[iu]32$/.exec(name)?.[1];
  const { last } = block;
  if (verb === undefined || last?.flow !== 'jump' || operands.length !== 3) return undefined;
  if (!/^s_set_?pc_/.test(last.opcode) || registerOf(last.operands[0]) !== register)
    return undefined;
  const [source, amount] = operands.slice(1).map(registerOf);
  if (source === undefined || amount === undefined) return undefined;
  return { kind: 'displace', register, source, amount, sign: verb === 'add' ? 1 : -1 };
}

/** Of a 64-bit move, only the low half is followed. */
function assignment(
  name: string,
  register: number,
  inputs: readonly AsmOperand[],
): ScalarStep | undefined {
  const [sources, constants] = [inputs.map(registerOf), inputs.map(constantOf)];
  const copy = (source?: number, addend?: number): ScalarStep | undefined =>
    source === undefined || addend === undefined
      ? undefined
      : { kind: 'copy', register, source, addend: addend >>> 0 };
  if (/^s_add_(co_)?[iu]32$/.test(name))
    return copy(sources[0], constants[1]) ?? copy(sources[1], constants[0]);
  if (/^s_addk_(co_)?i32$/.test(name))
    return constants[0] === undefined ? undefined : copy(register, signExtend(constants[0]));
  if (/^s_sub_(co_)?[iu]32$/.test(name))
    return constants[1] === undefined ? undefined : copy(sources[0], -constants[1]);
  if (!/^s_(mov_b(32|64)|movk_i32)$/.test(name)) return undefined;
  if (constants[0] === undefined) return copy(sources[0], 0);
  const value = name === 's_movk_i32' ? signExtend(constants[0]) : constants[0];
  return { kind: 'constant', register, value, isAddress: false };
}

function comparison(name: string, [left, right]: readonly AsmOperand[]): ScalarStep | undefined {
  const match = /^s_cmp(k?)_(eq|lg|lt|le|gt|ge)_([iu])32$/.exec(name);
  const isMirrored = registerOf(left) === undefined;
  const register = registerOf(isMirrored ? right : left);
  const constant = constantOf(isMirrored ? left : right);
  if (match === null || register === undefined || constant === undefined) return undefined;
  const [, short, written, type] = match;
  const value = short === '' ? constant : type === 'i' ? signExtend(constant) : constant & 0xffff;
  const relation = isMirrored ? (MIRRORED[written] ?? written) : written;
  const values = type === 'i' ? signedValues(relation, value) : unsignedValues(relation, value);
  return { kind: 'compare', result: SCC, register, values };
}

function signExtend(value: number): number {
  return ((value << 16) >> 16) >>> 0;
}

function unsignedValues(relation: string, value: number): ValueSet {
  if (relation === 'eq') return [value, value];
  const below = relation === 'le' ? [0, value] : value > 0 ? [0, value - 1] : [];
  const above = relation === 'ge' ? [value, MAX] : value < MAX ? [value + 1, MAX] : [];
  return relation === 'lg' ? [...below, ...above] : relation.startsWith('l') ? below : above;
}

/** Flipping the sign bit turns signed order into unsigned order. */
function signedValues(relation: string, value: number): ValueSet {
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

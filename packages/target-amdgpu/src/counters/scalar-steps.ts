import type { ScalarStep, ValueSet } from '@gpuc/ir';
import type { AsmInstruction, AsmOperand } from '../asm/types.js';
import type { AmdgpuDescription } from '../describe/index.js';
import { SCC, SGPR_BASE } from '../registers.js';

const MAX = 0xffffffff;
const SIGN = 0x80000000;
const MIRRORED: Readonly<Record<string, string>> = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' };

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
  if (name.startsWith('s_cmp'))
    return operands.length === 2 ? comparison(name, operands) : undefined;
  const register = operands.length > 0 ? registerOf(operands[0]) : undefined;
  if (register === undefined) return undefined;
  if (/^s_(get_?pc|swap_?pc|call)_/.test(name)) {
    const value = instruction.nextAddress;
    return value === undefined ? undefined : { kind: 'constant', register, value, isAddress: true };
  }
  if (/^s_set_?pc_/.test(name)) return flow === 'jump' ? jump(instruction, register) : undefined;
  return assignment(name, register, operands.slice(1));
}

function jump({ block }: AsmInstruction, register: number): ScalarStep | undefined {
  if (block.successors.length < 2) return undefined;
  const targets = new Map<number, number[]>();
  for (const { index, address } of block.successors) {
    if (address === undefined) return undefined;
    targets.set(address, [...(targets.get(address) ?? []), index]);
  }
  return { kind: 'jump', register, targets };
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

function registerOf(operand: AsmOperand): number | undefined {
  const isSgpr = operand.kind === 'register' && operand.file === 's';
  return isSgpr ? SGPR_BASE + operand.first : undefined;
}

function constantOf(operand: AsmOperand): number | undefined {
  return operand.kind === 'immediate' && !operand.float ? operand.value >>> 0 : undefined;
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

import type { ScalarStep, ValueSet } from '@gpuc/ir';
import type { AsmInstruction, AsmOperand } from '../asm/types.js';
import type { AmdgpuDescription } from '../describe/index.js';
import { SCC, SGPR_BASE } from '../registers.js';

const MAX = 0xffffffff;
const SIGN = 0x80000000;
const MIRRORED: Readonly<Record<string, string>> = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le' };

/** Recognises constants, comparisons of an SGPR with a constant, and branches on their result. */
export function scalarStepOf(
  instruction: AsmInstruction,
  description: AmdgpuDescription,
): ScalarStep | undefined {
  if (!description.known || description.flow === 'call') return { kind: 'clobber' };
  const { name, unit } = description.info;
  if (name === 's_cbranch_scc0') return { kind: 'branch', register: SCC, value: 0 };
  if (name === 's_cbranch_scc1') return { kind: 'branch', register: SCC, value: 1 };
  if (unit !== 'salu' || instruction.operands.length !== 2) return undefined;
  const [left, right] = instruction.operands;
  const isMirrored = registerOf(left) === undefined;
  const register = registerOf(isMirrored ? right : left);
  const constant = constantOf(isMirrored ? left : right);
  if (register === undefined || constant === undefined) return undefined;
  if (name === 's_mov_b32' && !isMirrored) return { kind: 'constant', register, value: constant };
  if (name === 's_movk_i32') return { kind: 'constant', register, value: signExtend(constant) };
  const match = /^s_cmp(k?)_(eq|lg|lt|le|gt|ge)_([iu])32$/.exec(name);
  if (match === null) return undefined;
  const [, short, written, type] = match;
  const value = short === '' ? constant : type === 'i' ? signExtend(constant) : constant & 0xffff;
  const relation = isMirrored ? (MIRRORED[written] ?? written) : written;
  const values = type === 'i' ? signedValues(relation, value) : unsignedValues(relation, value);
  return { kind: 'compare', result: SCC, register, values };
}

function registerOf(operand: AsmOperand): number | undefined {
  const isSgpr = operand.kind === 'register' && operand.file === 's' && operand.count === 1;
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

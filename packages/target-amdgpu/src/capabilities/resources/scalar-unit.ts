/** Which uniform values LLVM's AMDGPU backend keeps on the scalar unit, and what the rest pay for it. */
import {
  reversePostorder,
  type Emitter,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmType,
  type LlvmValue,
  type NamedValue,
  type PlannedReads,
  type ScalarUnit,
} from '@gpuc/ir';
import { describeAccess } from './accesses.js';
import { typed } from './first-lane.js';
import { keyDwords, toScalar } from './keys.js';
import { isEntryPoint, scalarLoadsOf } from './scalar-loads.js';

const opcodes = (list: string): ReadonlySet<string> => new Set(list.split(' '));

const RENAMING = opcodes(
  'phi freeze bitcast trunc zext sext ptrtoint inttoptr addrspacecast ' +
    'extractelement insertelement shufflevector',
);
const ARITHMETIC = opcodes('add sub mul and or xor shl lshr ashr icmp getelementptr');
const DIVISION = opcodes('udiv sdiv urem srem');
/** One operand of these may be a scalar register. */
const VECTOR_ARITHMETIC = opcodes('fadd fsub fmul fcmp sitofp uitofp fptosi fptoui fpext fptrunc');
const VECTOR_INTRINSIC = /^llvm\.(fma|fmuladd|[su]m(in|ax)|m(in|ax)num)\./;
const SCALAR_INTRINSIC =
  /^llvm\.([su]m(in|ax)\.i32|amdgcn\.(read(first)?lane|ballot|workgroup\.id|make\.buffer\.rsrc|(dispatch|implicitarg|kernarg\.segment)\.ptr))/;

const PACKED_ID = /^llvm\.amdgcn\.workitem\.id\.[yz]/;
const MOST_FOLDED = 2;

/** Of about a hundred; a kernel's arguments and the compiler's own values take the rest. */
const SPARE_REGISTERS = 32;

export const scalarUnit: ScalarUnit = {
  spareRegisters: SPARE_REGISTERS,
  // LLVM puts it in a vector register, and compares that.
  carriedConditionCost: 2,
  suits,
  registersFor: ({ type }) => dwordsOf(type),
  computes,
  vectorCost,
  inScalarRegisters,
  useOf,
  readCost,
  readFirstLane,
};

/**
 * A call without a convergence token can't stand beside those that have one. And a function that is
 * called, and itself calls, must save each scalar register that it keeps over the call.
 */
function suits(func: LlvmFunction): boolean {
  const isObstacle = ({ callee, calleeName = '' }: LlvmInstruction): boolean =>
    calleeName.startsWith('llvm.')
      ? calleeName.startsWith('llvm.experimental.convergence.')
      : callee !== undefined && callee.kind !== 'asm' && !isEntryPoint(func);
  return !func.attributes.has('optnone') && !func.listing.instructions.some(isObstacle);
}

function dwordsOf({ kind, bits, length, element, addressSpace }: LlvmType): number {
  if (kind === 'pointer') return [2, 3, 5, 6].includes(addressSpace) ? 1 : addressSpace < 7 ? 2 : 4;
  if (element === undefined) return Math.max(1, Math.ceil(bits / 32));
  return element.bits > 0 ? Math.ceil((length * element.bits) / 32) : length * dwordsOf(element);
}

function computes({ opcode, operands, calleeName = '' }: LlvmInstruction): boolean {
  if (RENAMING.has(opcode) || opcode === 'select') return true;
  const isWide = operands.some(({ type }) => type.bits > 32);
  // The scalar unit has no reciprocal, and compares 64 bits only for equality.
  if (DIVISION.has(opcode)) return operands[1].kind === 'constant' && !isWide;
  if (opcode === 'icmp') return !isWide;
  return ARITHMETIC.has(opcode) || SCALAR_INTRINSIC.test(calleeName);
}

/** Constant offsets fold into an access, and masks are combined by the scalar unit as it is. */
function vectorCost({ opcode, operands, type }: LlvmInstruction): number {
  if (RENAMING.has(opcode) || opcode === 'call') return 0;
  if (opcode === 'getelementptr')
    return Number(operands.slice(1).some(({ kind }) => kind !== 'constant'));
  return Number(type.bits !== 1 || opcode === 'icmp');
}

function inScalarRegisters(func: LlvmFunction, planned: PlannedReads): ReadonlySet<LlvmValue> {
  const { reads } = planned;
  const isRead = (value: LlvmValue): boolean => reads.has(value) && reads.get(value) === undefined;
  const instructions = reversePostorder(func.graph).flatMap((at) => func.blocks[at].instructions);
  const loads = scalarLoadsOf(func);
  const scalars = new Set<LlvmValue>(
    [...func.arguments, ...instructions].filter(
      (value) =>
        planned.isUniform(value) &&
        (value.kind === 'argument' || isRead(value) || loads.has(value) || computes(value)),
    ),
  );
  const takesVectors = (user: LlvmInstruction): boolean =>
    isRead(user) || /read(first)?lane|ballot/.test(user.calleeName ?? '');
  const vectors = new Set([...func.arguments, ...instructions].filter((it) => !scalars.has(it)));
  // A set's iterator also visits what is added on the way.
  for (const vector of vectors) {
    for (const user of vector.users) {
      if (takesVectors(user) || user.operands[reads.get(user) ?? -1] === vector) continue;
      if (scalars.delete(user)) vectors.add(user);
    }
  }
  return scalars;
}

function useOf(
  user: LlvmInstruction,
  operand: LlvmValue,
  isScalar: (value: LlvmValue) => boolean,
): 'direct' | 'copied' | 'resource' {
  const { opcode, operands, calleeName = '' } = user;
  const access = opcode === 'call' ? describeAccess(user) : undefined;
  if (access?.operands.some(({ index }) => operands[index] === operand)) return 'resource';
  if (opcode === 'br' || opcode === 'switch') return 'direct';
  if (opcode === 'select' && operands[0] === operand) return 'direct';
  const isArithmetic =
    ARITHMETIC.has(opcode) || VECTOR_ARITHMETIC.has(opcode) || VECTOR_INTRINSIC.test(calleeName);
  // Before gfx10 a vector instruction reads one scalar register, and two steps may be fused into one.
  const isCrowding = (other: LlvmValue): boolean =>
    isScalar(other) ||
    (other.kind === 'instruction' &&
      other.opcode === 'fmul' &&
      opcode !== 'fmul' &&
      other.operands.some(isScalar));
  const isAlone = !operands.some((other) => other !== operand && isCrowding(other));
  return isArithmetic && isAlone ? 'direct' : 'copied';
}

function readCost(value: LlvmValue): number | undefined {
  const { text } = value.type;
  const reads = text === 'i1' ? 2 : text === 'i16' || text === 'i8' ? 1 : keyDwords(value);
  return reads && reads + foldedSteps(value, MOST_FOLDED);
}

/**
 * How many of the steps that compute a value LLVM may have folded into its one user, and can't fold
 * through a read. Taking the y or z id out of the register that holds all three is such a step.
 */
function foldedSteps(value: LlvmValue, limit: number): number {
  if (limit === 0 || value.kind !== 'instruction' || value.users.length > 1) return 0;
  if (PACKED_ID.test(value.calleeName ?? '')) return 1;
  if (!ARITHMETIC.has(value.opcode)) return 0;
  return 1 + Math.max(...value.operands.map((operand) => foldedSteps(operand, limit - 1)));
}

function readFirstLane(emitter: Emitter, { value, name }: NamedValue): LlvmValue {
  if (keyDwords(value) !== undefined) return toScalar(emitter, { value, name });
  const wide = toScalar(emitter, { value: emitter.emit(`zext ${typed(value)} to i32`), name });
  return emitter.emit(
    value.type.bits === 1
      ? `icmp ne ${typed(wide)}, 0`
      : `trunc ${typed(wide)} to ${value.type.text}`,
  );
}

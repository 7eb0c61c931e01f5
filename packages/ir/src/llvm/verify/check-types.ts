import type { Details } from '../model/details.js';
import type { InstructionNode } from '../model/instruction.js';
import { memberOf, sameType, scalarOf } from '../model/type-table.js';
import { indexedType } from '../syntax/parse-memory.js';
import type { LlvmType, LlvmTypeKind, LlvmValue } from '../types.js';

/** Says what is wrong with an instruction's types, if anything. */
export function checkTypes(instruction: InstructionNode, details: Details): string | undefined {
  for (const [index, { type }] of details.operands.entries()) {
    const operand = instruction.operands[index];
    if (type !== undefined && !sameType(type, operand.type)) {
      return `'${operand.ref}' has type ${operand.type.text}, but is used as ${type.text}`;
    }
    const fault = checkConstant(operand);
    if (fault !== undefined) return fault;
  }
  if (fitsOpcode(instruction, details)) return undefined;
  const types = instruction.word.syntax === 'call' ? instruction.arguments : instruction.operands;
  const given = types.map((operand) => operand.type.text).join(', ') || 'nothing';
  const result = instruction.word.syntax === 'cast' ? ` to ${instruction.type.text}` : '';
  return `this '${instruction.opcode}' cannot take ${given}${result}`;
}

function checkConstant(value: LlvmValue): string | undefined {
  if (value.kind !== 'constant' || value.form !== 'aggregate') return undefined;
  const { type, operands } = value;
  const isStruct = type.kind === 'struct';
  const fits = (element: LlvmValue, index: number): boolean => {
    const expected = isStruct ? type.members[index] : type.element;
    return expected !== undefined && sameType(element.type, expected);
  };
  if (operands.length !== (isStruct ? type.members.length : type.length) || !operands.every(fits)) {
    return `'${value.ref}' is not a constant of type ${type.text}`;
  }
  return operands.map(checkConstant).find((fault) => fault !== undefined);
}

function holds(type: LlvmType, kind: LlvmTypeKind): boolean {
  return scalarOf(type).kind === kind;
}

function isBoolean(type: LlvmType): boolean {
  return type.kind === 'integer' && type.bits === 1;
}

function sameLength(a: LlvmType, b: LlvmType): boolean {
  return (a.kind === 'vector' ? a.length : 0) === (b.kind === 'vector' ? b.length : 0);
}

function fitsOpcode(instruction: InstructionNode, details: Details): boolean {
  const { type, opcode } = instruction;
  const types = instruction.operands.map((operand) => operand.type);
  const [first, second, third] = types;
  switch (instruction.word.syntax) {
    case 'integer-binary':
      return holds(type, 'integer');
    case 'float-binary':
      return holds(type, 'float');
    case 'cast':
      return fitsCast(opcode, first, type);
    case 'call':
      return fitsCall(instruction, details);
    default:
  }
  switch (opcode) {
    case 'fneg':
    case 'fcmp':
      return holds(first, 'float');
    case 'icmp':
      return holds(first, 'integer') || holds(first, 'pointer');
    case 'br':
      return types.length === 0 || isBoolean(first);
    case 'switch':
      return first.kind === 'integer' && types.every((each) => each === first);
    case 'ret': {
      const result = instruction.block.function.global.valueType.element ?? type;
      return types.length === 0 ? result.kind === 'void' : sameType(first, result);
    }
    case 'select':
      return (
        isBoolean(scalarOf(first)) &&
        (first.kind !== 'vector' || sameLength(first, second)) &&
        sameType(second, third)
      );
    case 'extractelement':
      return first.kind === 'vector' && second.kind === 'integer';
    case 'insertelement':
      return (
        first.kind === 'vector' && sameType(scalarOf(first), second) && third.kind === 'integer'
      );
    case 'shufflevector':
      return types.every(({ kind }) => kind === 'vector') && sameType(first, second);
    case 'insertvalue':
      return sameType(
        details.indices.reduce((at, index) => memberOf(at, index) ?? at, first),
        second,
      );
    default:
      return fitsMemory(instruction, types, details);
  }
}

function fitsMemory(
  { opcode, operands }: InstructionNode,
  [first, ...rest]: readonly LlvmType[],
  { elementType }: Details,
): boolean {
  switch (opcode) {
    case 'load':
    case 'atomicrmw':
    case 'indirectbr':
      return first.kind === 'pointer';
    case 'store':
      return rest[0].kind === 'pointer';
    case 'cmpxchg':
      return first.kind === 'pointer' && sameType(rest[0], rest[1]);
    case 'getelementptr':
      return (
        holds(first, 'pointer') &&
        rest.every((index) => holds(index, 'integer')) &&
        elementType !== undefined &&
        indexedType(elementType, operands) !== undefined
      );
    default:
      return true;
  }
}

/** With opaque pointers a call may disagree with its callee, unless that is an intrinsic. */
function fitsCall(call: InstructionNode, { signature: stated }: Details): boolean {
  const { callee } = call;
  if (callee?.type.kind !== 'pointer') return false;
  const isIntrinsic = callee.kind === 'global' && callee.name.startsWith('llvm.');
  const signature = stated ?? (isIntrinsic ? callee.valueType : undefined);
  if (signature === undefined) return true;
  const { members, isVariadic, element } = signature;
  const given = call.arguments;
  return (
    (isVariadic ? given.length >= members.length : given.length === members.length) &&
    members.every((member, index) => sameType(member, given[index].type)) &&
    sameType(element ?? call.type, call.type)
  );
}

type CastRule = readonly [from: LlvmTypeKind, to: LlvmTypeKind, growth?: 1 | -1];

const CASTS: Readonly<Record<string, CastRule>> = {
  trunc: ['integer', 'integer', -1],
  zext: ['integer', 'integer', 1],
  sext: ['integer', 'integer', 1],
  fptrunc: ['float', 'float', -1],
  fpext: ['float', 'float', 1],
  fptoui: ['float', 'integer'],
  fptosi: ['float', 'integer'],
  uitofp: ['integer', 'float'],
  sitofp: ['integer', 'float'],
  ptrtoint: ['pointer', 'integer'],
  ptrtoaddr: ['pointer', 'integer'],
  inttoptr: ['integer', 'pointer'],
  addrspacecast: ['pointer', 'pointer'],
};

function fitsCast(opcode: string, from: LlvmType, to: LlvmType): boolean {
  if (opcode === 'bitcast') return fitsBitcast(from, to);
  const [fromKind, toKind, growth] = CASTS[opcode];
  if (!holds(from, fromKind) || !holds(to, toKind) || !sameLength(from, to)) return false;
  if (opcode === 'addrspacecast') return from.addressSpace !== to.addressSpace;
  return growth === undefined || Math.sign(scalarOf(to).bits - scalarOf(from).bits) === growth;
}

function fitsBitcast(from: LlvmType, to: LlvmType): boolean {
  if (from.kind === 'other' || to.kind === 'other') return true;
  if (holds(from, 'pointer') || holds(to, 'pointer')) {
    return holds(from, 'pointer') && holds(to, 'pointer') && from.addressSpace === to.addressSpace;
  }
  const width = (type: LlvmType): number => scalarOf(type).bits * (type.length || 1);
  return width(from) > 0 && width(from) === width(to);
}

import type { LlvmInstruction, LlvmType, LlvmValue } from '@gpuc/ir';
import { cast, fitTo, widthOf } from './casts.js';
import { offsetOf } from './layout.js';

/**
 * One lane's value. Integers and pointers are unsigned; vectors, arrays and structs are lists;
 * undefined stands for `undef` and `poison`, and spreads to whatever is computed from it.
 */
export type LaneValue = bigint | number | readonly LaneValue[] | undefined;

type IntegerOperation = (a: bigint, b: bigint, bits: number) => bigint | undefined;

const signed = (bits: number, value: bigint): bigint => BigInt.asIntN(bits, value);

const INTEGER_OPERATIONS: Readonly<Record<string, IntegerOperation | undefined>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b, bits) => (b < bits ? a << b : undefined),
  lshr: (a, b, bits) => (b < bits ? a >> b : undefined),
  ashr: (a, b, bits) => (b < bits ? signed(bits, a) >> b : undefined),
  udiv: (a, b) => (b === 0n ? undefined : a / b),
  urem: (a, b) => (b === 0n ? undefined : a % b),
  sdiv: (a, b, bits) => (b === 0n ? undefined : signed(bits, a) / signed(bits, b)),
  srem: (a, b, bits) => (b === 0n ? undefined : signed(bits, a) % signed(bits, b)),
};

const FLOAT_OPERATIONS: Readonly<Record<string, ((a: number, b: number) => number) | undefined>> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  frem: (a, b) => a % b,
  fneg: (a) => -a,
};

/** The value of a constant. Each global gets an address of its own. */
export function constantValue(value: LlvmValue): LaneValue {
  if (value.kind === 'global') return fitTo(value.type, BigInt(value.index + 1) << 20n);
  if (value.kind !== 'constant') throw new Error(`'${value.ref}' is not a constant`);
  const { form, type, operands } = value;
  if (form === 'undef' || form === 'poison') return filled(type, () => undefined);
  if (form === 'zero') return filled(type, ({ kind }) => (kind === 'float' ? 0 : 0n));
  if (form === 'integer') return fitTo(type, value.integer);
  if (form === 'float') return value.float;
  if (form === 'aggregate') return operands.map(constantValue);
  if (form === 'splat') return filled(type, () => constantValue(operands[0]));
  const { opcode = form, elementType } = value;
  const expression = { opcode, type, operands, elementType, predicate: undefined, indices: [] };
  return evaluateScalar(expression, operands.map(constantValue));
}

/** What evaluation needs of an instruction. */
export type Operation = Pick<
  LlvmInstruction,
  'opcode' | 'type' | 'operands' | 'elementType' | 'predicate' | 'indices'
>;

/** Computes for one lane any instruction but a phi, a call, a terminator or an access to memory. */
export function evaluateScalar(operation: Operation, values: readonly LaneValue[]): LaneValue {
  const { opcode, type, operands } = operation;
  const [first, second, third] = values;
  switch (opcode) {
    case 'extractelement':
      return second === undefined ? undefined : partOf(first, Number(second));
    case 'insertelement':
      return third === undefined ? undefined : withPart(first, [Number(third)], second);
    case 'extractvalue':
      return operation.indices.reduce(partOf, first);
    case 'insertvalue':
      return withPart(first, operation.indices, second);
    case 'shufflevector': {
      const { length } = operands[0].type;
      return Array.from({ length: type.length }, (_, at) => {
        const index = Number(partOf(third, at));
        return index < length ? partOf(first, index) : partOf(second, index - length);
      });
    }
    case 'bitcast':
      return cast(opcode, first, operands[0].type, type);
    default:
      if (type.kind !== 'vector') return evaluateElement(operation, values);
      return Array.from({ length: type.length }, (_, at) =>
        evaluateElement(
          operation,
          values.map((value) => (isList(value) ? value[at] : value)),
        ),
      );
  }
}

function evaluateElement(operation: Operation, values: readonly LaneValue[]): LaneValue {
  const { opcode, operands } = operation;
  const [first, second, third] = values;
  const type = scalarOf(operation.type);
  if (opcode === 'freeze') return first ?? (type.kind === 'float' ? 0 : 0n);
  if (opcode === 'select') return first === undefined ? undefined : first === 1n ? second : third;
  if (values.includes(undefined)) return undefined;
  const from = scalarOf(operands[0].type);
  if (opcode === 'icmp' || opcode === 'fcmp') {
    return BigInt(compare(operation.predicate ?? '', first as bigint, second as bigint, from));
  }
  if (opcode === 'getelementptr')
    return fitTo(type, (first as bigint) + stepsOf(operation, values));
  const integer = INTEGER_OPERATIONS[opcode];
  if (integer) return fitTo(type, integer(first as bigint, second as bigint, type.bits));
  const float = FLOAT_OPERATIONS[opcode];
  if (float) return fitTo(type, float(first as number, second as number));
  return cast(opcode, first, from, type);
}

function compare<Value extends bigint | number>(
  predicate: string,
  left: Value,
  right: Value,
  type: LlvmType,
): boolean {
  if (predicate === 'true' || predicate === 'false') return predicate === 'true';
  if (Number.isNaN(left) || Number.isNaN(right)) return predicate.startsWith('u');
  if (predicate === 'ord' || predicate === 'uno') return predicate === 'ord';
  const [a, b] = [left, right].map((value) =>
    predicate.startsWith('s') ? signed(widthOf(type), value as bigint) : value,
  );
  const outcomes = { eq: a === b, ne: a !== b, lt: a < b, le: a <= b, gt: a > b, ge: a >= b };
  return outcomes[predicate.slice(-2) as keyof typeof outcomes];
}

function stepsOf({ operands, elementType }: Operation, values: readonly LaneValue[]): bigint {
  const indices = operands
    .slice(1)
    .map(({ type }, at) => signed(scalarOf(type).bits, values[at + 1] as bigint));
  return elementType === undefined ? 0n : offsetOf(elementType, indices);
}

function scalarOf(type: LlvmType): LlvmType {
  return type.kind === 'vector' ? (type.element ?? type) : type;
}

function filled(type: LlvmType, leaf: (type: LlvmType) => LaneValue): LaneValue {
  const { kind, element, length } = type;
  if (kind === 'struct') return type.members.map((member) => filled(member, leaf));
  if ((kind !== 'vector' && kind !== 'array') || element === undefined) return leaf(type);
  return Array.from({ length }, () => filled(element, leaf));
}

function isList(value: LaneValue): value is readonly LaneValue[] {
  return Array.isArray(value);
}

function partOf(whole: LaneValue, index: number): LaneValue {
  return isList(whole) ? whole[index] : undefined;
}

function withPart(whole: LaneValue, path: readonly number[], part: LaneValue): LaneValue {
  if (path.length === 0) return part;
  const parts = isList(whole) ? [...whole] : [];
  parts[path[0]] = withPart(parts[path[0]], path.slice(1), part);
  return parts;
}

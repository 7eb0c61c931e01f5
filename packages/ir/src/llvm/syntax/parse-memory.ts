import { memberOf, scalarOf, type TypeNode } from '../model/type-table.js';
import { integerOf, type LlvmValue } from '../types.js';
import { Trait, type OperandReader } from './operands.js';
import { parseAddressSpace, parseType } from './parse-type.js';
import { Token } from './scanner.js';

// Each function reads an instruction from after its opcode and flags, and gives its result's type.

export function parseLoad(reader: OperandReader): TypeNode {
  const type = parseType(reader.parser);
  reader.nextTypedValue();
  if (reader.traits & Trait.Atomic) parseOrdering(reader);
  reader.alignment();
  return type;
}

export function parseStore(reader: OperandReader): TypeNode {
  reader.typedValue();
  reader.nextTypedValue();
  if (reader.traits & Trait.Atomic) parseOrdering(reader);
  reader.alignment();
  return reader.parser.tables.types.void;
}

export function parseFence(reader: OperandReader): TypeNode {
  parseOrdering(reader);
  return reader.parser.tables.types.void;
}

export function parseCompareExchange(reader: OperandReader): TypeNode {
  const { types } = reader.parser.tables;
  reader.typedValue();
  const type = reader.nextTypedValue();
  reader.nextTypedValue();
  parseOrdering(reader);
  parseOrdering(reader);
  reader.alignment();
  return types.struct([type, types.boolean], false);
}

export function parseReadModifyWrite(reader: OperandReader): TypeNode {
  const { parser } = reader;
  if (parser.word.role === 'type') throw parser.expected('an atomic operation');
  const operation = parser.takeWord('an atomic operation');
  if (parser.details !== undefined) parser.details.predicate = operation;
  reader.typedValue();
  const type = reader.nextTypedValue();
  parseOrdering(reader);
  reader.alignment();
  return type;
}

export function parseAlloca(reader: OperandReader): TypeNode {
  const { parser } = reader;
  for (const flag of ['inalloca', 'swifterror']) {
    if (parser.acceptWord(flag)) parser.details?.flags.push(flag);
  }
  const type = parseElementType(reader);
  let space: number | undefined;
  for (let part = 0; part < 3 && space === undefined; part++) {
    if (!reader.hasMore()) reader.alignmentHere();
    else if (parser.word.text === 'addrspace') space = parseAddressSpace(parser);
    else if (part === 0) reader.typedValue();
    else throw parser.expected("'align' or 'addrspace'");
  }
  return parser.tables.types.pointer(type, space ?? 0);
}

export function parseElementPointer(reader: OperandReader): TypeNode {
  const { parser } = reader;
  const { types } = parser.tables;
  const elementType = parseElementType(reader);
  const base = reader.nextTypedValue();
  let shape = base;
  while (reader.hasMore()) {
    const index = reader.typedValue();
    if (index.kind === 'vector') shape = index;
  }
  const pointer = scalarOf(base);
  if (pointer.element === undefined) return types.shapedLike(shape, pointer);
  const pointee = indexedType(elementType, reader.takeValues());
  if (pointee === undefined)
    throw parser.error('these indices do not fit the type', parser.previousEnd);
  return types.shapedLike(shape, types.typedPointer(pointee, pointer.addressSpace));
}

/** The type that a `getelementptr` with these operands reaches, if its indices are valid. */
export function indexedType(from: TypeNode, operands: readonly LlvmValue[]): TypeNode | undefined {
  let type: TypeNode | undefined = from;
  for (let at = 2; at < operands.length && type !== undefined; at++) {
    if (type.kind === 'array' || type.kind === 'vector') type = type.element;
    else type = memberOf(type, fieldNumber(operands[at]) ?? -1);
  }
  return type;
}

/** A vector of pointers picks its field with a vector of equal numbers. */
function fieldNumber(index: LlvmValue): number | undefined {
  if (index.kind !== 'constant' || index.type.kind !== 'vector') return integerOf(index);
  return index.form === 'zero' ? 0 : integerOf(index.operands[0]);
}

function parseElementType({ parser }: OperandReader): TypeNode {
  const type = parseType(parser);
  if (parser.details !== undefined) parser.details.elementType = type;
  return type;
}

function parseOrdering(reader: OperandReader): void {
  const { parser } = reader;
  reader.traits |= Trait.Atomic;
  if (parser.acceptWord('syncscope')) {
    parser.expect(Token.OpenParen);
    parser.details?.flags.push(`syncscope(${parser.text.slice(parser.start, parser.end)})`);
    parser.takeString();
    parser.expect(Token.CloseParen);
  }
  if (parser.word.role !== 'ordering') throw parser.expected('an atomic ordering');
  parser.details?.flags.push(parser.word.text);
  parser.advance();
}

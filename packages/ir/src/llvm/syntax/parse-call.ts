import { AttributeSet } from '../model/attributes.js';
import type { GlobalNode } from '../model/global.js';
import type { TypeNode } from '../model/type-table.js';
import type { OperandReader } from './operands.js';
import { atAttribute, parseAttributes, parseTrailingAttributes } from './parse-attributes.js';
import { parseType } from './parse-type.js';
import { parseValue } from './parse-value.js';
import { Token } from './scanner.js';

/** Reads a `call`, `invoke` or `callbr` from after its opcode, and gives its result's type. */
export function parseCall(reader: OperandReader, opcode: string): TypeNode {
  const { parser } = reader;
  const { details } = parser;
  reader.flags();
  parseAttributes(parser, undefined);
  const stated = parseType(parser);
  const signature = stated.kind === 'function' ? stated : undefined;
  const result = signature?.element ?? stated;
  const { start } = parser;
  const callee = parseValue(parser, calleeType(reader, stated));
  const end = parser.previousEnd;
  parseArguments(reader);
  if (callee.kind === 'global' && callee.valueType.kind === 'void') {
    describeIntrinsic(reader, callee as GlobalNode, result);
  }
  parseTrailingAttributes(parser, details?.attributes);
  if (parser.accept(Token.OpenBracket)) parser.list(Token.CloseBracket, () => parseBundle(reader));
  reader.add(callee);
  if (details !== undefined) {
    details.operands.push({ start, end, type: undefined });
    details.signature = signature;
  }
  if (opcode !== 'call') parseDestinations(reader, opcode);
  return result;
}

/** The text gives a callee no type, but a constant needs one. */
function calleeType({ parser }: OperandReader, stated: TypeNode): TypeNode {
  return parser.at(Token.Global) ? stated : parser.tables.types.pointer(stated, 0);
}

function parseArguments(reader: OperandReader): void {
  const { parser } = reader;
  parser.expect(Token.OpenParen);
  if (!parser.at(Token.CloseParen)) {
    do {
      if (parser.accept(Token.Ellipsis)) break;
      const type = parseType(parser);
      const attributes = parser.details && new AttributeSet();
      if (attributes !== undefined) parser.details?.argumentAttributes.push(attributes);
      if (atAttribute(parser)) parseAttributes(parser, attributes);
      reader.value(type);
    } while (parser.accept(Token.Comma));
  }
  parser.expect(Token.CloseParen);
  reader.argumentCount = reader.count;
}

/** An intrinsic needs no declaration: its first call shows its type. */
function describeIntrinsic(reader: OperandReader, intrinsic: GlobalNode, result: TypeNode): void {
  const types = reader.takeValues().map((argument) => argument.type as TypeNode);
  intrinsic.valueType = reader.parser.tables.types.function(result, types, false);
  intrinsic.parameters = types.map((type) => ({ type, attributes: intrinsic.attributes }));
}

function parseBundle(reader: OperandReader): void {
  const { parser, count: start } = reader;
  const tag = parser.takeString();
  parser.expect(Token.OpenParen);
  parser.list(Token.CloseParen, () => reader.typedValue());
  parser.details?.bundles.push({ tag, start, end: reader.count });
}

function parseDestinations(reader: OperandReader, opcode: string): void {
  reader.parser.expectWord('to');
  reader.typedLabel();
  if (opcode === 'callbr') return reader.labelList();
  reader.parser.expectWord('unwind');
  reader.typedLabel();
}

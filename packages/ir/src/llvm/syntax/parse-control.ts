import type { TypeNode } from '../model/type-table.js';
import type { OperandReader } from './operands.js';
import { parseType } from './parse-type.js';
import { Token } from './scanner.js';

/** Reads a terminator that is no call, from after its opcode, and gives its result's type. */
export function parseTerminator(reader: OperandReader, opcode: string): TypeNode {
  const { parser } = reader;
  const { types } = parser.tables;
  switch (opcode) {
    case 'br':
      parseBranch(reader);
      break;
    case 'ret': {
      const type = parseType(parser);
      if (type !== types.void) reader.value(type);
      break;
    }
    case 'switch':
      parseSwitch(reader);
      break;
    case 'indirectbr':
      reader.typedValue();
      parser.expect(Token.Comma);
      reader.labelList();
      break;
    case 'resume':
      reader.typedValue();
      break;
    case 'catchswitch':
      parseParent(reader, 'within');
      reader.labelList();
      parseUnwind(reader);
      return types.token;
    case 'catchret':
      parseParent(reader, 'from');
      parser.expectWord('to');
      reader.typedLabel();
      break;
    case 'cleanupret':
      parseParent(reader, 'from');
      parseUnwind(reader);
      break;
  }
  return types.void;
}

export function parsePhi(reader: OperandReader): TypeNode {
  const { parser } = reader;
  const type = parseType(parser);
  if (!parser.at(Token.OpenBracket)) return type;
  do {
    parser.expect(Token.OpenBracket);
    reader.value(type);
    parser.expect(Token.Comma);
    reader.label();
    parser.expect(Token.CloseBracket);
  } while (reader.hasMore());
  return type;
}

export function parsePad(reader: OperandReader): TypeNode {
  const { parser } = reader;
  parseParent(reader, 'within');
  parser.expect(Token.OpenBracket);
  parser.list(Token.CloseBracket, () => reader.typedValue());
  return parser.tables.types.token;
}

export function parseLandingPad(reader: OperandReader): TypeNode {
  const { parser } = reader;
  const type = parseType(parser);
  if (parser.acceptWord('cleanup')) parser.details?.flags.push('cleanup');
  while (parser.acceptWord('catch') || parser.acceptWord('filter')) reader.typedValue();
  return type;
}

function parseBranch(reader: OperandReader): void {
  const { parser } = reader;
  if (parser.word.text !== 'label') {
    reader.typedValue();
    parser.expect(Token.Comma);
    reader.typedLabel();
    parser.expect(Token.Comma);
  }
  reader.typedLabel();
}

function parseSwitch(reader: OperandReader): void {
  const { parser } = reader;
  const parseCase = (): void => {
    reader.typedValue();
    parser.expect(Token.Comma);
    reader.typedLabel();
  };
  parseCase();
  parser.expect(Token.OpenBracket);
  while (!parser.accept(Token.CloseBracket)) parseCase();
}

function parseParent(reader: OperandReader, keyword: string): void {
  reader.parser.expectWord(keyword);
  reader.value(reader.parser.tables.types.token);
}

function parseUnwind(reader: OperandReader): void {
  const { parser } = reader;
  parser.expectWord('unwind');
  if (parser.acceptWord('to')) parser.expectWord('caller');
  else reader.typedLabel();
}

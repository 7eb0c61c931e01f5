import type { Operation } from '../model/body-record.js';
import { memberOf, scalarOf, type TypeNode } from '../model/type-table.js';
import type { Name } from './names.js';
import { OperandReader } from './operands.js';
import { parseCall } from './parse-call.js';
import { parseLandingPad, parsePad, parsePhi, parseTerminator } from './parse-control.js';
import {
  parseAlloca,
  parseCompareExchange,
  parseElementPointer,
  parseFence,
  parseLoad,
  parseReadModifyWrite,
  parseStore,
} from './parse-memory.js';
import { parseType } from './parse-type.js';
import { Token } from './scanner.js';
import type { Word } from './words.js';

const INTEGER_PREDICATE = /^(eq|ne|[us][gl][te])$/;
const FLOAT_PREDICATE = /^([ou](eq|ne|[gl][te])|ord|uno|true|false)$/;

/** Reads one instruction after another; its fields describe the last. */
export class InstructionReader extends OperandReader {
  name: Name | undefined = undefined;
  opcode: Word = this.parser.word;
  type: TypeNode = this.parser.tables.types.void;

  read(): void {
    const { parser } = this;
    const { start } = parser;
    this.reset();
    this.name = parser.token === Token.Local ? this.readName() : undefined;
    this.opcode = this.readOpcode();
    this.type = parseOperands(this, this.opcode);
    this.attachments();
    if (this.name !== undefined && this.type.kind === 'void') {
      throw parser.error('an instruction without a result has no name', start);
    }
  }

  get operation(): Operation {
    return { word: this.opcode, type: this.type, traits: this.traits | (this.argumentCount << 2) };
  }

  private readName(): Name {
    const { parser } = this;
    const name = parser.name();
    const { end, details } = parser;
    parser.advance();
    parser.expect(Token.Equals);
    if (details !== undefined) {
      details.nameEnd = end;
      details.bodyStart = parser.start;
    }
    return name;
  }

  private readOpcode(): Word {
    const { parser } = this;
    if (parser.word.syntax === 'call-prefix') {
      parser.details?.flags.push(parser.word.text);
      parser.advance();
      if (parser.word.text !== 'call') throw parser.expected("'call'");
    }
    const { word } = parser;
    if (word.opcodeId < 0) {
      if (word.role !== 'opcode') throw parser.expected('an instruction');
      word.opcodeId = parser.tables.opcodes.push(word.text) - 1;
    }
    parser.advance();
    return word;
  }
}

/** Reads all between the opcode and the attachments, and gives the result's type. */
function parseOperands(reader: OperandReader, { syntax, text, isTerminator }: Word): TypeNode {
  if (syntax === 'call') return parseCall(reader, text);
  if (isTerminator) return parseTerminator(reader, text);
  reader.flags();
  switch (syntax) {
    case 'integer-binary':
    case 'float-binary':
      return parsePair(reader);
    case 'compare':
      return parseComparison(reader, text);
    case 'cast':
      reader.typedValue();
      reader.parser.expectWord('to');
      return parseType(reader.parser);
    case 'unary':
      return reader.typedValue();
    case 'pad':
      return parsePad(reader);
    default:
      return OWN_SYNTAX[text](reader);
  }
}

const OWN_SYNTAX: Readonly<Record<string, (reader: OperandReader) => TypeNode>> = {
  phi: parsePhi,
  select: parseSelect,
  extractelement: parseExtractElement,
  insertelement: parseInsertElement,
  shufflevector: parseShuffle,
  extractvalue: parseExtractValue,
  insertvalue: parseInsertValue,
  alloca: parseAlloca,
  load: parseLoad,
  store: parseStore,
  fence: parseFence,
  cmpxchg: parseCompareExchange,
  atomicrmw: parseReadModifyWrite,
  getelementptr: parseElementPointer,
  va_arg: parseVariadicArgument,
  landingpad: parseLandingPad,
};

function parsePair(reader: OperandReader): TypeNode {
  const type = reader.typedValue();
  reader.parser.expect(Token.Comma);
  reader.value(type);
  return type;
}

function parseComparison(reader: OperandReader, opcode: string): TypeNode {
  const { parser } = reader;
  const { text } = parser.word;
  if (!(opcode === 'icmp' ? INTEGER_PREDICATE : FLOAT_PREDICATE).test(text)) {
    throw parser.expected(`a predicate of '${opcode}'`);
  }
  if (parser.details !== undefined) parser.details.predicate = text;
  parser.advance();
  const { types } = parser.tables;
  return types.shapedLike(parsePair(reader), types.boolean);
}

function parseSelect(reader: OperandReader): TypeNode {
  reader.typedValue();
  reader.nextTypedValue();
  return reader.nextTypedValue();
}

function parseExtractElement(reader: OperandReader): TypeNode {
  const vector = reader.typedValue();
  reader.nextTypedValue();
  return scalarOf(vector);
}

function parseInsertElement(reader: OperandReader): TypeNode {
  const vector = reader.typedValue();
  reader.nextTypedValue();
  reader.nextTypedValue();
  return vector;
}

function parseShuffle(reader: OperandReader): TypeNode {
  const vector = reader.typedValue();
  reader.nextTypedValue();
  return reader.parser.tables.types.shapedLike(reader.nextTypedValue(), scalarOf(vector));
}

function parseExtractValue(reader: OperandReader): TypeNode {
  return parseIndices(reader, reader.typedValue());
}

function parseInsertValue(reader: OperandReader): TypeNode {
  const aggregate = reader.typedValue();
  reader.nextTypedValue();
  parseIndices(reader, aggregate);
  return aggregate;
}

function parseIndices(reader: OperandReader, aggregate: TypeNode): TypeNode {
  const { parser } = reader;
  let type = aggregate;
  parser.expect(Token.Comma);
  do {
    const { start } = parser;
    const index = parser.takeNumber();
    const member = memberOf(type, index);
    if (member === undefined) throw parser.error(`${type.text} has no member ${index}`, start);
    parser.details?.indices.push(index);
    type = member;
  } while (reader.hasMore());
  return type;
}

function parseVariadicArgument(reader: OperandReader): TypeNode {
  reader.typedValue();
  reader.parser.expect(Token.Comma);
  return parseType(reader.parser);
}

import { ConstantNode } from '../model/constant.js';
import { MetadataNode, type Attachments } from '../model/metadata.js';
import type { TypeNode } from '../model/type-table.js';
import type {
  LlvmConstant,
  LlvmConstantForm,
  LlvmInlineAsm,
  LlvmMetadata,
  LlvmValue,
} from '../types.js';
import { parseType } from './parse-type.js';
import type { Parser } from './parser.js';
import { Token } from './scanner.js';

const INTEGER = /^(-?\d+|[us]0x[\dA-Fa-f]+|true|false)$/;
const FLOAT = /^([-+]?\d+\.\d*([eE][-+]?\d+)?|0x[KLMHR]?[\dA-Fa-f]+)$/;

/** Reads a value whose type has been read. */
export function parseValue(parser: Parser, type: TypeNode): LlvmValue {
  if (type.kind === 'metadata') return parseMetadataValue(parser, type);
  if (parser.token !== Token.Local) return parseConstant(parser, type);
  const value =
    parser.scope?.useValue(parser, parser.name(), parser.start, type) ??
    new ConstantNode('poison', type, 'poison');
  parser.advance();
  return value;
}

export function parseTypedConstant(parser: Parser): LlvmValue {
  return parseConstant(parser, parseType(parser));
}

export function parseConstant(parser: Parser, type: TypeNode): LlvmValue {
  if (parser.token === Token.Number) return parseLiteral(parser, type);
  if (parser.token === Token.Global) {
    const global = parser.tables.useGlobal(parser);
    parser.advance();
    return global;
  }
  const { text, role } = parser.word;
  if (text === 'asm') return parseInlineAsm(parser, type);
  if (role === 'constant' && !isCompound(text)) return parseLiteral(parser, type);
  const { start } = parser;
  parser.enter();
  const constant = parseCompound(parser, type);
  parser.leave();
  constant.ref = parser.text.slice(start, parser.previousEnd);
  return constant;
}

function isCompound(word: string): boolean {
  switch (word) {
    case 'splat':
    case 'c':
    case 'blockaddress':
    case 'dso_local_equivalent':
    case 'no_cfi':
    case 'ptrauth':
      return true;
    default:
      return false;
  }
}

function parseLiteral(parser: Parser, type: TypeNode): LlvmValue {
  const word = parser.spelling();
  let constant = word?.constant;
  if (constant?.type !== type) {
    constant = findLiteral(parser, word?.text ?? '', type);
    if (word !== undefined) word.constant = constant;
  }
  parser.advance();
  return constant;
}

function findLiteral(parser: Parser, text: string, type: TypeNode): LlvmConstant {
  let constant = type.literals.get(text);
  if (constant === undefined) {
    const form = formOfLiteral(text, type);
    if (form === undefined) throw parser.error(`'${text}' is not a constant of type ${type.text}`);
    type.literals.set(text, (constant = new ConstantNode(form, type, text)));
  }
  return constant;
}

function formOfLiteral(text: string, { kind, bits }: TypeNode): LlvmConstantForm | undefined {
  if (kind === 'void' || kind === 'label') return undefined;
  if (text === 'undef' || text === 'poison') return text;
  if (text === 'zeroinitializer') return 'zero';
  if (text === 'null') return kind === 'pointer' ? 'zero' : undefined;
  if (text === 'none') return kind === 'token' ? 'zero' : undefined;
  if ((text === 'true' || text === 'false') && bits !== 1) return undefined;
  if (kind === 'integer') return INTEGER.test(text) ? 'integer' : undefined;
  return kind === 'float' && FLOAT.test(text) ? 'float' : undefined;
}

function parseCompound(parser: Parser, type: TypeNode): ConstantNode {
  const { text, role } = parser.word;
  if (parser.acceptWord('c')) {
    parser.takeString();
    return new ConstantNode('string', type, '');
  }
  if (role === 'opcode' || role === 'constant') {
    const constant = new ConstantNode(text === 'splat' ? 'splat' : 'expression', type, '');
    if (text !== 'splat') constant.opcode = text;
    parser.advance();
    constant.operands = parseExpressionOperands(parser, constant);
    return constant;
  }
  const constant = new ConstantNode('aggregate', type, '');
  constant.operands = parseElements(parser);
  return constant;
}

function parseElements(parser: Parser): LlvmValue[] {
  if (parser.accept(Token.OpenBracket)) return parser.list(Token.CloseBracket, parseTypedConstant);
  if (parser.accept(Token.OpenBrace)) return parser.list(Token.CloseBrace, parseTypedConstant);
  if (!parser.accept(Token.Less)) throw parser.expected('a value');
  if (!parser.accept(Token.OpenBrace)) return parser.list(Token.Greater, parseTypedConstant);
  const fields = parser.list(Token.CloseBrace, parseTypedConstant);
  parser.expect(Token.Greater);
  return fields;
}

function parseExpressionOperands(parser: Parser, constant: ConstantNode): LlvmValue[] {
  const { opcode } = constant;
  if (opcode === 'blockaddress') return parseBlockAddress(parser);
  if (opcode === 'dso_local_equivalent' || opcode === 'no_cfi') {
    return [parseConstant(parser, constant.type as TypeNode)];
  }
  while (parser.at(Token.Word) && !parser.startsLine()) {
    if (parser.takeWord('a flag') === 'inrange') parser.takeParenthesized();
  }
  parser.expect(Token.OpenParen);
  if (opcode === 'getelementptr') {
    constant.elementType = parseType(parser);
    parser.expect(Token.Comma);
  }
  const operands = parser.list(Token.CloseParen, () => {
    if (parser.accept(Token.Number)) return undefined;
    parser.acceptWord('inrange');
    const operand = parseTypedConstant(parser);
    if (parser.acceptWord('to')) parseType(parser);
    return operand;
  });
  return operands.filter((operand) => operand !== undefined);
}

function parseBlockAddress(parser: Parser): LlvmValue[] {
  parser.expect(Token.OpenParen);
  if (!parser.at(Token.Global)) throw parser.expected('a function');
  const global = parser.tables.useGlobal(parser);
  parser.advance();
  parser.expect(Token.Comma);
  const label = parser.takeName(Token.Local, 'a label');
  if (typeof label === 'number') parser.tables.addressed.add(global);
  parser.expect(Token.CloseParen);
  return [global];
}

function parseInlineAsm(parser: Parser, type: TypeNode): LlvmInlineAsm {
  const { start } = parser;
  const keywords: string[] = [];
  while (parser.at(Token.Word)) keywords.push(parser.takeWord('a keyword'));
  const assembly = parser.takeString();
  parser.expect(Token.Comma);
  const constraints = parser.takeString();
  const ref = parser.text.slice(start, parser.previousEnd);
  const hasSideEffects = keywords.includes('sideeffect');
  return { kind: 'asm', type, ref, valueId: -1, assembly, constraints, hasSideEffects };
}

function parseMetadataValue(parser: Parser, type: TypeNode): LlvmValue {
  const { start } = parser;
  const metadata = parseMetadata(parser) ?? undefined;
  const ref = parser.text.slice(start, parser.previousEnd);
  return { kind: 'metadata', type, ref, valueId: -1, metadata };
}

/** A local value, which only debug information wraps, reads as `null`. */
export function parseMetadata(parser: Parser): LlvmMetadata {
  if (parser.at(Token.Bang) && parser.text[parser.end] === '"') {
    parser.advance();
    return parser.takeString();
  }
  if (atNode(parser)) return parseNode(parser);
  if (parser.acceptWord('null')) return null;
  const type = parseType(parser);
  if (!parser.at(Token.Local)) return parseConstant(parser, type);
  parser.details?.debugUses.push({ start: parser.start, end: parser.end, name: parser.name() });
  parser.advance();
  return null;
}

function atNode({ token, word }: Parser): boolean {
  if (token === Token.Word) return word.text === 'distinct';
  return token === Token.MetadataNumber || token === Token.MetadataName || token === Token.Bang;
}

export function parseNode(parser: Parser): MetadataNode {
  if (parser.at(Token.MetadataNumber)) {
    const node = parser.tables.useNode(parser);
    parser.advance();
    return node;
  }
  const { start } = parser;
  const node = new MetadataNode('');
  parseNodeBody(parser, node);
  node.ref = parser.text.slice(start, parser.previousEnd);
  return node;
}

export function parseNodeBody(parser: Parser, node: MetadataNode): void {
  parser.enter();
  parser.acceptWord('distinct');
  if (parser.accept(Token.Bang)) {
    parser.expect(Token.OpenBrace);
    node.operands = parser.list(Token.CloseBrace, parseMetadata);
  } else {
    node.tag = String(parser.takeName(Token.MetadataName, 'a metadata node'));
    const fields = new Map<string, LlvmMetadata>();
    parser.expect(Token.OpenParen);
    parser.list(Token.CloseParen, () => {
      const name = parser.at(Token.Label) ? parser.takeName(Token.Label, 'a field') : fields.size;
      fields.set(String(name), parseField(parser));
    });
    node.fields = fields;
  }
  parser.leave();
}

function parseField(parser: Parser): LlvmMetadata {
  if (parser.at(Token.String)) return parser.takeString();
  if (parser.accept(Token.OpenBrace)) {
    parser.list(Token.CloseBrace, parseMetadata);
    return null;
  }
  const { start, word } = parser;
  const isEnumerator = parser.at(Token.Word) && word.role !== 'type' && word.text !== 'null';
  if (atNode(parser) || !(isEnumerator || parser.at(Token.Number))) return parseMetadata(parser);
  do parser.advance();
  while (parser.accept(Token.Bar));
  return parser.text.slice(start, parser.previousEnd);
}

/** Reads `!kind !node`. */
export function parseAttachment(parser: Parser, into: Attachments | undefined): void {
  if (!parser.at(Token.MetadataName)) throw parser.expected('a metadata attachment');
  const kind = into && parser.name();
  parser.advance();
  const node = parseNode(parser);
  into?.set(String(kind), node);
}

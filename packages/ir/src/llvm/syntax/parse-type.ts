import type { TypeNode } from '../model/type-table.js';
import type { Parser } from './parser.js';
import { Token } from './scanner.js';
import type { Word } from './words.js';

const WIDEST_INTEGER = 2 ** 23;

export function parseType(parser: Parser): TypeNode {
  let { type } = parser.word;
  if (type === undefined) type = parsePhrase(parser);
  else parser.advance();
  const { token } = parser;
  const goesOn = token === Token.Star || token === Token.OpenParen || token === Token.Word;
  return goesOn ? parseSuffixes(parser, type) : type;
}

/** Reads `addrspace(N)`, if that is next. */
export function parseAddressSpace(parser: Parser): number | undefined {
  if (!parser.acceptWord('addrspace')) return undefined;
  parser.expect(Token.OpenParen);
  const space = parser.at(Token.String)
    ? parser.tables.layoutAddressSpace(parser.takeString())
    : parser.takeNumber();
  parser.expect(Token.CloseParen);
  return space;
}

function parseSuffixes(parser: Parser, base: TypeNode): TypeNode {
  const { types } = parser.tables;
  for (let type = base; ; parser.checkNesting(type.depth)) {
    if (parser.at(Token.OpenParen)) type = parseFunctionType(parser, type);
    else {
      const space = parseAddressSpace(parser);
      if (space === undefined && !parser.at(Token.Star)) return type;
      parser.expect(Token.Star);
      type = types.typedPointer(type, space ?? 0);
    }
  }
}

/** Vector types and pointers are so common that each spelling is read only once. */
function parsePhrase(parser: Parser): TypeNode {
  const { start } = parser;
  let phrase: Word | undefined;
  if (parser.token === Token.Less) phrase = parser.spellingUpTo(Token.Greater);
  else if (parser.word.text === 'ptr' && parser.text.startsWith(' addrspace(', parser.end)) {
    phrase = parser.spellingUpTo(Token.CloseParen);
  }
  if (phrase?.type !== undefined) {
    parser.seek(start + phrase.text.length);
    return phrase.type;
  }
  const type = parseBaseType(parser);
  if (phrase?.text.length === parser.previousEnd - start) phrase.type = type;
  return type;
}

function parseBaseType(parser: Parser): TypeNode {
  if (parser.word.role === 'type') return parseWordType(parser);
  if (parser.at(Token.Local)) {
    const type = parser.tables.useType(parser);
    parser.advance();
    return type;
  }
  parser.enter();
  const type = parseCompositeType(parser);
  parser.leave();
  return type;
}

function parseWordType(parser: Parser): TypeNode {
  const { word, start } = parser;
  const { types } = parser.tables;
  parser.advance();
  if (word.text === 'ptr') return types.opaquePointer(parseAddressSpace(parser) ?? 0);
  if (word.text === 'target') {
    const parameters = parser.takeParenthesized().trim();
    return types.simple(`target(${parameters.replace(/\s*,\s*/g, ', ')})`);
  }
  const type = types.simple(word.text);
  if (type.kind === 'integer' && (type.bits === 0 || type.bits > WIDEST_INTEGER)) {
    throw parser.error(`an integer type has 1 to ${WIDEST_INTEGER} bits`, start);
  }
  return (word.type = type);
}

function parseCompositeType(parser: Parser): TypeNode {
  const { types } = parser.tables;
  if (parser.accept(Token.Less)) {
    const type = parser.accept(Token.OpenBrace)
      ? types.struct(parser.list(Token.CloseBrace, parseType), true)
      : parseVectorType(parser);
    parser.expect(Token.Greater);
    return type;
  }
  if (parser.accept(Token.OpenBrace)) {
    return types.struct(parser.list(Token.CloseBrace, parseType), false);
  }
  if (!parser.accept(Token.OpenBracket)) throw parser.expected('a type');
  const length = parser.takeNumber();
  parser.expectWord('x');
  const element = parseType(parser);
  parser.expect(Token.CloseBracket);
  return types.array(element, length);
}

function parseVectorType(parser: Parser): TypeNode {
  const { start } = parser;
  const isScalable = parser.acceptWord('vscale');
  if (isScalable) parser.expectWord('x');
  const length = parser.takeNumber();
  if (length === 0) throw parser.error('a vector has at least one element', start);
  parser.expectWord('x');
  return parser.tables.types.vector(parseType(parser), length, isScalable);
}

function parseFunctionType(parser: Parser, result: TypeNode): TypeNode {
  parser.enter();
  parser.advance();
  const listed = parser.list(Token.CloseParen, () =>
    parser.accept(Token.Ellipsis) ? undefined : parseType(parser),
  );
  parser.leave();
  const parameters = listed.filter((type) => type !== undefined);
  return parser.tables.types.function(result, parameters, parameters.length < listed.length);
}

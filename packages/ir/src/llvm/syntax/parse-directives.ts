import { parseType } from './parse-type.js';
import { parseMetadata, parseValue } from './parse-value.js';
import type { Parser } from './parser.js';
import { Token } from './scanner.js';

// What may stand between instructions.

export function parseDebugRecord(parser: Parser): void {
  if (!String(parser.name()).startsWith('dbg_')) throw parser.expected('a debug record');
  parser.advance();
  parser.expect(Token.OpenParen);
  parser.list(Token.CloseParen, parseMetadata);
}

export function parseUseListOrder(parser: Parser): void {
  const { start, scope } = parser;
  parser.scope = undefined;
  if (parser.takeWord('a directive') === 'uselistorder') parseValue(parser, parseType(parser));
  else {
    parser.takeName(Token.Global, 'a function');
    parser.expect(Token.Comma);
    parser.takeName(Token.Local, 'a label');
  }
  parser.scope = scope;
  parser.expect(Token.Comma);
  parser.expect(Token.OpenBrace);
  parser.list(Token.CloseBrace, () => parser.takeNumber());
  parser.tables.useListOrders.push({ start, end: parser.previousEnd });
}

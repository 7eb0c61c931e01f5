import type { AttributeSet } from '../model/attributes.js';
import type { Parser } from './parser.js';
import { Token } from './scanner.js';

/** A word on the line after a call is more likely a misspelt opcode, unless it is one of these. */
const CALL_ATTRIBUTE =
  /^(no[a-z_]+|convergent|read(none|only)|writeonly|memory|willreturn|cold|hot|builtin|\w+inline|strictfp|speculatable|mustprogress|\w+memonly)$/;

export function atAttribute(parser: Parser): boolean {
  const { token } = parser;
  return parser.word.role === 'none' || token === Token.AttributeGroup || token === Token.String;
}

/** Reads any run of attributes and like keywords, into `set` if there is one. */
export function parseAttributes(parser: Parser, set: AttributeSet | undefined): void {
  while (atAttribute(parser)) parseAttribute(parser, set);
}

/** Reads the attributes that end a call or a declaration. */
export function parseTrailingAttributes(parser: Parser, set: AttributeSet | undefined): void {
  while (atAttribute(parser)) {
    const isStray = parser.at(Token.Word) && parser.startsLine();
    if (isStray && !CALL_ATTRIBUTE.test(parser.word.text)) return;
    parseAttribute(parser, set);
  }
}

export function parseAttribute(parser: Parser, set: AttributeSet | undefined): void {
  if (parser.at(Token.AttributeGroup)) {
    set?.inherited.push(parser.tables.attributeGroup(parser.number));
    parser.advance();
  } else if (parser.at(Token.String)) {
    const name = parser.takeString();
    const value = parser.accept(Token.Equals) ? parser.takeString() : '';
    set?.own.set(name, value);
  } else {
    const name = parser.takeWord('an attribute');
    const value = parseAttributeValue(parser, name);
    set?.own.set(name, value);
  }
}

function parseAttributeValue(parser: Parser, name: string): string {
  if (parser.at(Token.OpenParen)) return parser.takeParenthesized();
  if (parser.accept(Token.Equals) || name === 'align' || name === 'cc') {
    return String(parser.takeNumber());
  }
  const takesString =
    name === 'section' || name === 'partition' || name === 'gc' || name === 'code_model';
  return takesString ? parser.takeString() : '';
}

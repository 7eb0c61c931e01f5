// Changes one attribute or attachment in a statement's text, and leaves the rest as it is written.
import { applySplices } from '../../source/splice.js';
import { atAttribute, parseAttribute } from '../syntax/parse-attributes.js';
import { parseNode } from '../syntax/parse-value.js';
import type { Parser } from '../syntax/parser.js';
import { Token } from '../syntax/scanner.js';
import { AttributeSet } from './attributes.js';
import type { Span } from './tables.js';

export interface WrittenAttribute extends Span {
  /** Undefined for a group. */
  readonly name: string | undefined;
  /** The 3 of `#3`. */
  readonly group: number | undefined;
}

/** A header must have its words in this order, with the attributes proper in place of ``. */
const HEADER_ORDER = [
  'unnamed_addr',
  'local_unnamed_addr',
  'addrspace',
  '',
  'section',
  'partition',
  'comdat',
  'align',
  'gc',
];
const OPENERS: readonly Token[] = [Token.OpenParen, Token.OpenBracket, Token.OpenBrace];
const CLOSERS: readonly Token[] = [Token.CloseParen, Token.CloseBracket, Token.CloseBrace];

function rankOf(name = ''): number {
  return HEADER_ORDER.indexOf(HEADER_ORDER.includes(name) ? name : '');
}

export function readAttribute(parser: Parser): WrittenAttribute {
  const { start } = parser;
  const group = parser.at(Token.AttributeGroup) ? parser.number : undefined;
  const set = new AttributeSet();
  parseAttribute(parser, set);
  return { start, end: parser.previousEnd, group, name: [...set.own.keys()].at(0) };
}

export function readAttributes(parser: Parser): WrittenAttribute[] {
  const attributes: WrittenAttribute[] = [];
  while (atAttribute(parser)) attributes.push(readAttribute(parser));
  return attributes;
}

/**
 * The parser's text, with the attribute of that name taken out of the run that the parser stands at,
 * and `spelling` put in. `groupWithout` gives the number of a group like another, but without it.
 */
export function withAttribute(
  parser: Parser,
  name: string,
  spelling: string | undefined,
  groupWithout: (group: number) => number | undefined,
): string {
  const { text, previousEnd: start } = parser;
  const run = readAttributes(parser);
  const words = run.flatMap((each) => {
    if (each.group === undefined) {
      return each.name === name ? [] : { name: each.name, text: text.slice(each.start, each.end) };
    }
    const group = groupWithout(each.group);
    return group === undefined ? [] : { name: undefined, text: `#${group}` };
  });
  if (spelling !== undefined) {
    const place = words.findLastIndex((word) => rankOf(word.name) <= rankOf(name)) + 1;
    words.splice(place, 0, { name, text: spelling });
  }
  const respelled = words.map((word) => ` ${word.text}`).join('');
  return applySplices(text, [{ start, end: run.at(-1)?.end ?? start, text: respelled }]);
}

/** The parser's text, with its attachments of that kind replaced by `attachment` at the end. */
export function withAttachment(parser: Parser, kind: string, attachment: string): string {
  const { text } = parser;
  const removed: Span[] = [];
  let [depth, kept] = [0, 0];
  while (!parser.at(Token.End)) {
    const { token } = parser;
    const isOld = depth === 0 && token === Token.MetadataName && parser.name() === kind;
    depth += Number(OPENERS.includes(token)) - Number(CLOSERS.includes(token));
    parser.advance();
    if (isOld) {
      parseNode(parser);
      removed.push({ start: kept, end: parser.previousEnd });
    }
    if (token !== Token.Comma) kept = parser.previousEnd;
  }
  const splices = removed.map((span) => ({ ...span, text: '' }));
  return applySplices(text, [...splices, { start: kept, end: kept, text: attachment }]);
}

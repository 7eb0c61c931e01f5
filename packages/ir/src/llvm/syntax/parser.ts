import type { Location } from '../../source/source-file.js';
import type { Details } from '../model/details.js';
import type { BlockNode } from '../model/block.js';
import type { Tables } from '../model/tables.js';
import type { TypeNode } from '../model/type-table.js';
import type { LlvmValue } from '../types.js';
import { codesOf } from './characters.js';
import type { Name } from './names.js';
import { Scanner, Token } from './scanner.js';

/** How deep types, constants and metadata may nest inside each other. */
export const MAX_NESTING = 256;

/** Hears of each local name that is read. `start` is its offset in the parser's text. */
export interface LocalNames {
  useValue(parser: Parser, name: Name, start: number, type: TypeNode): LlvmValue;
  /** Gives the block, if it has an object yet. */
  useBlock(parser: Parser, name: Name, start: number): BlockNode | undefined;
}

/** A scanner, with what the grammar's functions share. */
export class Parser extends Scanner {
  /** Where local names are looked up. Without one, they are passed over. */
  scope: LocalNames | undefined = undefined;
  /** Where to note what an instruction does not keep, when that is asked for. */
  details: Details | undefined = undefined;
  depth = 0;

  constructor(
    readonly tables: Tables,
    text: string,
    codes: Uint8Array,
    locate: (offset: number) => Location,
  ) {
    super(text, codes, tables.words, locate);
  }

  enter(): void {
    this.checkNesting(++this.depth);
  }

  leave(): void {
    this.depth--;
  }

  checkNesting(depth: number): void {
    if (depth <= MAX_NESTING) return;
    const message = `types, constants and metadata may nest at most ${MAX_NESTING} deep`;
    throw this.error(message, this.start, 'limit');
  }

  /** Reads items between commas, up to and including `close`. */
  list<Item>(close: Token, parseItem: (parser: Parser) => Item): Item[] {
    const items: Item[] = [];
    if (this.accept(close)) return items;
    do items.push(parseItem(this));
    while (this.accept(Token.Comma));
    this.expect(close);
    return items;
  }
}

export function sourceParser(tables: Tables, offset: number): Parser {
  const { source } = tables;
  const parser = new Parser(tables, source.text, tables.codes, (at) => source.positionAt(at));
  parser.seek(offset);
  return parser;
}

/** Reads the whole of a text that is in no file, such as an edit's. Errors point at `offset`. */
export function parseText<Result>(
  tables: Tables,
  text: string,
  offset: number,
  parse: (parser: Parser) => Result,
): Result {
  const locate = (): Location => tables.source.positionAt(offset);
  const parser = new Parser(tables, text, codesOf(text, 0, text.length), locate);
  parser.seek(0);
  const result = parse(parser);
  if (!parser.at(Token.End)) throw parser.expected(`the end of '${text}'`);
  return result;
}

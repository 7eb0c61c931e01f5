// The part of YAML that MIR uses. A general parser would cost more to load than a small file
// costs to process, so documents are split by their indentation and values decoded on demand.
import { lineEndOf, matchEnd, skipBlanks, SyntaxFault } from './scan.js';
import type { MirProperty } from './types.js';

const MAX_DEPTH = 100;
const GAP = /(?:\s+|#.*)*/y;
const KEY = /([-\w.]+)[ \t]*:(?=\s|$)/y;
const FLOW_KEY = /([-\w.]+)[ \t]*:/y;
const DASH = /-(?=\s|$)/y;
const SINGLE_QUOTED = /'[^']*(?:''[^']*)*'/y;
const DOUBLE_QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"/y;
const PLAIN_IN_FLOW = /[^,\]}\r\n]*/y;

/** Decodes the value between `start` and `end`, of a key that is indented by `indent`. */
export function parseYamlValue(
  text: string,
  start: number,
  end: number,
  indent: number,
): MirProperty {
  const parser = new YamlParser(text.slice(start, end));
  try {
    return parser.whole(indent);
  } catch (error) {
    throw error instanceof SyntaxFault
      ? new SyntaxFault(error.message, start + error.offset)
      : error;
  }
}

/** A shortcut to a one-word entry of a block mapping; undefined if it takes the parser to tell. */
export function plainEntry(mapping: string, key: string): string | undefined {
  const lineStart = /^\r?(\n +)\w/.exec(mapping)?.[1];
  const at = lineStart === undefined ? -1 : mapping.indexOf(`${lineStart}${key}: `);
  if (at < 0) return undefined;
  return /^\s*[-\w.]+: +([-\w]+)\r?$/.exec(mapping.slice(at, lineEndOf(mapping, at + 1)))?.[1];
}

class YamlParser {
  private at = 0;
  private depth = 0;

  constructor(private readonly text: string) {}

  whole(indent: number): MirProperty {
    const value = this.valueOfKey(indent);
    if (this.skipGap()) throw this.fault('expected a new YAML key');
    return value;
  }

  private valueOfKey(indent: number): MirProperty {
    const lineEnd = lineEndOf(this.text, this.at);
    if (!this.skipGap()) return '';
    if (this.at < lineEnd) return this.inline(false);
    const column = this.column();
    const isNested = column > indent || (column === indent && this.sees(DASH));
    return isNested ? this.nested(() => this.blockValue(column)) : '';
  }

  private blockValue(column: number): MirProperty {
    const continues = (): boolean => this.skipGap() && this.column() === column;
    if (this.sees(DASH)) {
      const items: MirProperty[] = [];
      do {
        this.at++;
        items.push(this.skipGap() ? this.nested(() => this.blockValue(this.column())) : '');
      } while (continues() && this.sees(DASH));
      return items;
    }
    if (!this.sees(KEY)) return this.inline(false);
    const entries: [string, MirProperty][] = [];
    do entries.push([this.key(KEY), this.valueOfKey(column)]);
    while (continues());
    return Object.fromEntries(entries);
  }

  private inline(isInFlow: boolean): MirProperty {
    const { text, at } = this;
    switch (text[at]) {
      case '[':
        return this.flow(']', () => this.inline(true));
      case '{':
        return Object.fromEntries(this.flow('}', () => this.flowEntry()));
      case "'":
        return this.quoted(SINGLE_QUOTED).replaceAll("''", "'");
      case '"':
        return this.quoted(DOUBLE_QUOTED).replace(/\\(["\\])/g, '$1');
      default:
        this.at = isInFlow ? matchEnd(PLAIN_IN_FLOW, text, at) : lineEndOf(text, at);
        return text.slice(at, this.at).replace(/\s#.*/s, '').trim();
    }
  }

  private flowEntry(): [string, MirProperty] {
    const key = this.key(FLOW_KEY);
    this.skipGap();
    return [key, this.inline(true)];
  }

  private flow<Item>(closer: string, item: () => Item): Item[] {
    const items: Item[] = [];
    this.at++;
    while (this.skipGap() && this.text[this.at] !== closer) {
      items.push(this.nested(item));
      this.skipGap();
      if (this.text[this.at] !== ',') break;
      this.at++;
    }
    if (this.text[this.at] !== closer) throw this.fault(`expected ',' or '${closer}'`);
    this.at++;
    return items;
  }

  private quoted(pattern: RegExp): string {
    const start = this.at;
    const end = matchEnd(pattern, this.text, start);
    if (end < 0) throw this.fault('this quote is never closed');
    this.at = end;
    return this.text.slice(start + 1, end - 1);
  }

  private key(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match === null) throw this.fault('expected a YAML key');
    this.at = skipBlanks(this.text, pattern.lastIndex);
    return match[1];
  }

  private nested<Value>(parse: () => Value): Value {
    if (++this.depth > MAX_DEPTH) throw this.fault(`YAML may nest at most ${MAX_DEPTH} deep`);
    const value = parse();
    this.depth--;
    return value;
  }

  /** Skips white space and comments; false at the end. */
  private skipGap(): boolean {
    this.at = matchEnd(GAP, this.text, this.at);
    return this.at < this.text.length;
  }

  private sees(pattern: RegExp): boolean {
    return matchEnd(pattern, this.text, this.at) >= 0;
  }

  private column(): number {
    return this.at - this.text.lastIndexOf('\n', this.at) - 1;
  }

  private fault(message: string): SyntaxFault {
    return new SyntaxFault(message, this.at);
  }
}

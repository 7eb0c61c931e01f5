/** Bad text in a statement. Whoever knows the statement's place turns it into a diagnostic. */
export class StatementError extends Error {
  constructor(
    message: string,
    readonly rule = 'syntax',
  ) {
    super(message);
  }
}

export function isSpace(code: number): boolean {
  return code === 32 || code === 9 || code === 13 || code === 12;
}

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Letters, digits, `_`, `.`, `$` and `?`. */
export function isNamePart(code: number): boolean {
  if (code >= 97) return code <= 122;
  if (code >= 65) return code <= 90 || code === 95;
  return (code >= 48 && code <= 57) || code === 46 || code === 36 || code === 63;
}

export function skipSpaces(text: string, from: number): number {
  let at = from;
  while (at < text.length && isSpace(text.charCodeAt(at))) at++;
  return at;
}

const NAME = /[\w.$?]*/y;

export function skipName(text: string, from: number): number {
  NAME.lastIndex = from;
  return NAME.test(text) ? NAME.lastIndex : from;
}

/** Like `skipName`, for a label or a macro, whose name may hold `@`. */
export function skipDefinedName(text: string, from: number): number {
  let end = skipName(text, from);
  while (end > from && text[end] === '@') end = skipName(text, end + 1);
  return end;
}

/** Past the closing quote of the string that opens at `from`, on any later line; -1 if it has none. */
export function skipString(text: string, from: number): number {
  for (let at = from + 1; at < text.length; at++) {
    if (text[at] === '"') return at + 1;
    if (text[at] === '\\') at++;
  }
  return -1;
}

/** A place in the text of one statement. */
export class Cursor {
  constructor(
    public text: string,
    public at = 0,
  ) {}

  /** The code of the next character that is not a space; 0 at the end. */
  peek(): number {
    const { text } = this;
    for (; this.at < text.length; this.at++) {
      const code = text.charCodeAt(this.at);
      if (code > 32 || !isSpace(code)) return code;
    }
    return 0;
  }

  take(token: string): boolean {
    if (this.peek() !== token.charCodeAt(0) || !this.text.startsWith(token, this.at)) return false;
    this.at += token.length;
    return true;
  }

  expect(token: string): void {
    if (!this.take(token)) throw this.expected(`'${token}'`);
  }

  expectEnd(): void {
    if (this.peek() !== 0) throw this.expected('the end of the line');
  }

  /** A name, which may be quoted. */
  name(skip = skipName): string {
    if (this.peek() === 34) return this.string();
    const start = this.at;
    this.at = skip(this.text, start);
    if (this.at === start) throw this.expected('a name');
    return this.text.slice(start, this.at);
  }

  /** What stands between the quotes, with its escapes as written. */
  string(): string {
    const end = this.peek() === 34 ? skipString(this.text, this.at) : -1;
    if (end < 0) throw this.expected('a string in quotes');
    const content = this.text.slice(this.at + 1, end - 1);
    this.at = end;
    return content;
  }

  rest(): string {
    this.peek();
    return this.text.slice(this.at);
  }

  expected(what: string): StatementError {
    const rest = this.rest();
    const found = rest === '' ? 'the line ends' : `found '${rest.slice(0, 24)}'`;
    return new StatementError(`expected ${what}, but ${found}`);
  }
}

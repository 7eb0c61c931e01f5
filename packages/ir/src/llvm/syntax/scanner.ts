import { GpucError } from '../../diagnostic.js';
import type { Location } from '../../source/source-file.js';
import { unescape, type Name } from './names.js';
import { createWord, type Word, type WordTable } from './words.js';

/** Punctuation is its own character code. */
export const enum Token {
  End,
  Word,
  Number,
  String,
  /** A name and its colon. */
  Label,
  Local,
  Global,
  Comdat,
  /** `!dbg`, `!DILocation` */
  MetadataName,
  /** `!12` */
  MetadataNumber,
  /** `#3` */
  AttributeGroup,
  /** `#dbg_value` */
  DebugRecord,
  /** `^3` */
  Summary,
  Ellipsis,
  Bang = 33,
  OpenParen = 40,
  CloseParen = 41,
  Star = 42,
  Comma = 44,
  Colon = 58,
  Less = 60,
  Equals = 61,
  Greater = 62,
  OpenBracket = 91,
  CloseBracket = 93,
  OpenBrace = 123,
  Bar = 124,
  CloseBrace = 125,
}

const QUOTE = 34;
const COLON = 58;
const PLUS = 43;
const LARGEST_NUMBER = 2 ** 32 - 1;

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Letters, digits and `-$._`. */
function isNameCharacter(code: number): boolean {
  if (code >= 97) return code <= 122;
  if (code >= 65) return code <= 90 || code === 95;
  return code >= 45 ? code <= 57 && code !== 47 : code === 36;
}

/** Stands on one token of LLVM IR at a time, and makes no string unless asked. */
export class Scanner {
  token: Token = Token.End;
  start = 0;
  end = 0;
  previousEnd = 0;
  /** The current word. While the token is no word, one that equals no keyword. */
  word: Word;
  /** The value of a token whose name or text is all digits; otherwise -1. */
  number = -1;
  private readonly noWord = createWord('', 'structure');

  constructor(
    readonly text: string,
    readonly limit: number,
    private readonly words: WordTable,
    readonly locate: (offset: number) => Location,
  ) {
    this.word = this.noWord;
  }

  seek(offset: number): void {
    this.end = offset;
    this.advance();
  }

  advance(): void {
    const { text } = this;
    let at = (this.previousEnd = this.end);
    this.word = this.noWord;
    if (at < this.limit && text.charCodeAt(at) === 32) at++;
    let code = at < this.limit ? text.charCodeAt(at) : 0;
    if (code <= 32 || code === 59 || code === 47) {
      at = this.skipTrivia(at);
      if (at >= this.limit) {
        this.token = Token.End;
        this.start = this.end = this.limit;
        return;
      }
      code = text.charCodeAt(at);
    }
    this.start = at;
    if (code === 37) this.scanName(Token.Local, at + 1);
    else if (code === 44 || code === 61 || code === 60 || code === 62) this.punctuation(code);
    else if (isNameCharacter(code) && code !== 36) this.scanBare(at, code);
    else this.scanOther(at, code);
  }

  /** A method, so that the type checker does not assume that the token stays as it was. */
  at(token: Token): boolean {
    return this.token === token;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  expect(token: Token): void {
    if (this.token !== token) throw this.expected(`'${String.fromCharCode(token)}'`);
    this.advance();
  }

  acceptWord(text: string): boolean {
    if (this.word.text !== text) return false;
    this.advance();
    return true;
  }

  expectWord(text: string): void {
    if (!this.acceptWord(text)) throw this.expected(`'${text}'`);
  }

  takeWord(what: string): string {
    if (this.token !== Token.Word) throw this.expected(what);
    const { text } = this.word;
    this.advance();
    return text;
  }

  takeNumber(): number {
    const { number } = this;
    if (this.token !== Token.Number || number < 0) throw this.expected('a whole number');
    this.advance();
    return number;
  }

  takeString(): string {
    if (this.token !== Token.String) throw this.expected('a string');
    const value = unescape(this.text.slice(this.start + 1, this.end - 1));
    this.advance();
    return value;
  }

  /** The name in the current token, which has a sigil or is a label. */
  name(): Name {
    if (this.number > LARGEST_NUMBER) throw this.error('this number is too large');
    if (this.number >= 0) return this.number;
    const isLabel = this.token === Token.Label;
    const start = isLabel ? this.start : this.start + 1;
    const end = isLabel ? this.end - 1 : this.end;
    return this.text.charCodeAt(start) === QUOTE
      ? unescape(this.text.slice(start + 1, end - 1))
      : this.text.slice(start, end);
  }

  takeName(token: Token, what: string): Name {
    if (this.token !== token) throw this.expected(what);
    const name = this.name();
    this.advance();
    return name;
  }

  /** Passes a parenthesis and all up to its partner, and gives what stands between them. */
  takeParenthesized(): string {
    const { start } = this;
    this.expect(Token.OpenParen);
    for (let depth = 1; depth > 0; this.advance()) {
      if (this.at(Token.OpenParen)) depth++;
      else if (this.at(Token.CloseParen)) depth--;
      else if (this.at(Token.End)) throw this.error("this '(' is never closed", start);
    }
    return this.text.slice(start + 1, this.previousEnd - 1);
  }

  startsLine(): boolean {
    for (let at = this.previousEnd; at < this.start; at++) {
      if (this.text.charCodeAt(at) === 10) return true;
    }
    return false;
  }

  error(message: string, offset = this.start, rule = 'syntax'): GpucError {
    return new GpucError(rule, message, this.locate(offset));
  }

  expected(what: string): GpucError {
    if (this.token === Token.End) {
      return this.error(`expected ${what}, but the text ends here`, this.previousEnd);
    }
    const [found] = this.text
      .slice(this.start, Math.min(this.end, this.start + 40))
      .split(/[\r\n]/);
    return this.error(`expected ${what}, but found '${found}'`);
  }

  private punctuation(code: number): void {
    this.token = code;
    this.end = this.start + 1;
  }

  private skipTrivia(from: number): number {
    const { text, limit } = this;
    let at = from;
    while (at < limit) {
      const code = text.charCodeAt(at);
      if (code === 32 || code === 10 || code === 13 || code === 9) at++;
      else if (code === 59) {
        at = text.indexOf('\n', at);
        if (at < 0) return limit;
      } else if (code === 47 && text.charCodeAt(at + 1) === 42) {
        const close = text.indexOf('*/', at + 2);
        if (close < 0 || close >= limit) throw this.error('this comment is never closed', at);
        at = close + 2;
      } else break;
    }
    return at;
  }

  /** Passes name characters, and sets `number` if they are all digits. */
  private passName(from: number): number {
    const { text, limit } = this;
    let at = from;
    let number = 0;
    for (; at < limit; at++) {
      const code = text.charCodeAt(at);
      if (!isDigit(code)) break;
      number = number * 10 + (code - 48);
    }
    const digitsEnd = at;
    while (at < limit && isNameCharacter(text.charCodeAt(at))) at++;
    this.number = at === digitsEnd && at > from ? number : -1;
    return at;
  }

  private passString(from: number): number {
    const close = this.text.indexOf('"', from + 1);
    if (close < 0 || close >= this.limit) throw this.error('this string is never closed', from);
    this.number = -1;
    return close + 1;
  }

  private scanName(token: Token, from: number): void {
    this.token = token;
    this.end = this.passName(from);
    if (this.end > from) return;
    if (this.text.charCodeAt(from) !== QUOTE) {
      throw this.error(`expected a name after '${this.text[from - 1]}'`);
    }
    this.end = this.passString(from);
  }

  private scanBare(start: number, code: number): void {
    const { text } = this;
    const end = (this.end = this.passName(start));
    const next = end < this.limit ? text.charCodeAt(end) : 0;
    if (next === COLON) {
      this.token = Token.Label;
      this.end++;
    } else if (code >= 65) {
      this.token = Token.Word;
      this.word = this.words.at(text, start, end);
    } else if (end === start + 3 && text.startsWith('...', start)) this.token = Token.Ellipsis;
    else {
      this.token = Token.Number;
      if (next === PLUS) this.passExponent();
    }
  }

  private passExponent(): void {
    this.end = this.passName(this.end + 1);
    this.number = -1;
  }

  private scanOther(start: number, code: number): void {
    const character = this.text[start];
    if ('()[]{}*|:'.includes(character)) this.punctuation(code);
    else if (character === '@') this.scanName(Token.Global, start + 1);
    else if (character === '!') this.scanBang(start);
    else if (character === '"') this.scanString(start);
    else if (character === '#') {
      this.scanName(Token.AttributeGroup, start + 1);
      if (this.number < 0) this.token = Token.DebugRecord;
    } else if (character === '^') this.scanName(Token.Summary, start + 1);
    else if (character === '$') {
      if (this.text.charCodeAt(this.passName(start)) === COLON) this.scanBare(start, code);
      else this.scanName(Token.Comdat, start + 1);
    } else if (code === PLUS) {
      this.scanBare(start + 1, code);
      this.number = -1;
    } else throw this.error(`unexpected character ${JSON.stringify(character)}`);
  }

  private scanString(start: number): void {
    this.end = this.passString(start);
    this.token = this.text.charCodeAt(this.end) === COLON ? Token.Label : Token.String;
    if (this.token === Token.Label) this.end++;
  }

  private scanBang(start: number): void {
    let end = this.passName(start + 1);
    const { number } = this;
    if (number < 0) while (this.text[end] === '\\') end = this.passName(end + 1);
    this.number = number;
    this.end = end;
    if (number >= 0) this.token = Token.MetadataNumber;
    else this.token = end > start + 1 ? Token.MetadataName : Token.Bang;
  }
}

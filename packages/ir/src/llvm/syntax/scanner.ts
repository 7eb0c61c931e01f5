import { GpucError } from '../../diagnostic.js';
import type { Location } from '../../source/source-file.js';
import { CLASSES, Class, commentEnd } from './characters.js';
import { unescape, type Name } from './names.js';
import { createWord, mix, type Word, type WordTable } from './words.js';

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
const LONGEST_PHRASE = 40;
/** Stands for any number of ten digits or more, so that `number` stays a small integer. */
const HUGE = 1_000_000_000;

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
  readonly limit: number;
  /** Of the current word, number or global's name. */
  private hash = 0;
  private readonly noWord = createWord('', 'structure');

  constructor(
    readonly text: string,
    /** The text's characters as bytes, and a zero at the limit. */
    private readonly codes: Uint8Array,
    private readonly words: WordTable,
    readonly locate: (offset: number) => Location,
  ) {
    this.word = this.noWord;
    this.limit = codes.length - 1;
  }

  seek(offset: number): void {
    this.end = offset;
    this.advance();
  }

  /** The hot path of reading. It is one function, too long to be compiled into each caller. */
  advance(): void {
    const { codes } = this;
    let at = (this.previousEnd = this.end);
    let code = codes[at];
    while (CLASSES[code] === Class.Blank) code = codes[++at];
    if (CLASSES[code] === Class.Comment) code = codes[(at = this.skipTrivia(at))];
    const start = (this.start = at);
    const kind: Class = CLASSES[code];
    this.word = this.noWord;
    if (kind === Class.Punctuation) {
      this.token = code;
      this.end = at + 1;
      return;
    }
    if (kind > Class.Blank) return this.scanOther(at, code);
    if (kind === Class.Sigil) code = codes[++at];
    const nameStart = at;
    let hash = 0;
    let number = 0;
    for (; CLASSES[code] === Class.Digit; code = codes[++at]) {
      number = number < HUGE / 10 ? number * 10 + (code - 48) : HUGE;
      hash = mix(hash, code);
    }
    const digitsEnd = at;
    for (; CLASSES[code] <= Class.Letter; code = codes[++at]) hash = mix(hash, code);
    this.number = at === digitsEnd && at > nameStart ? number : -1;
    this.hash = hash;
    this.end = at;
    if (kind === Class.Sigil) {
      const sigil = codes[start];
      if (at > nameStart && sigil !== 33) this.token = sigil === 37 ? Token.Local : Token.Global;
      else this.finishSigil(start, sigil);
    } else if (code === COLON) {
      this.token = Token.Label;
      this.end++;
    } else if (codes[start] >= 65) {
      this.token = Token.Word;
      this.word = this.words.find(codes, start, at, hash);
    } else if (kind === Class.Digit && code !== PLUS) this.token = Token.Number;
    else this.finishOddWord(start);
  }

  /** The entry for the spelling of the current number, or unquoted global. */
  spelling(): Word | undefined {
    const { codes, start } = this;
    if (this.token === Token.Word) return this.word;
    return codes[start + 1] === QUOTE
      ? undefined
      : this.words.find(codes, start, this.end, this.hash);
  }

  /**
   * The entry for all from the current token to the next `close`, if that is near. It lets a type
   * of several tokens be looked up at once; `seek` then passes it.
   */
  spellingUpTo(close: Token): Word | undefined {
    const { codes, start } = this;
    let hash = 0;
    for (let at = start; at < start + LONGEST_PHRASE && CLASSES[codes[at]] <= Class.Blank; at++) {
      hash = mix(hash, codes[at]);
      if (codes[at] === (close as number)) return this.words.find(codes, start, at + 1, hash);
    }
    return undefined;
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
    const { start, end } = this;
    this.advance();
    return number === HUGE ? Number(this.text.slice(start, end)) : number;
  }

  takeString(): string {
    if (this.token !== Token.String) throw this.expected('a string');
    const value = unescape(this.text.slice(this.start + 1, this.end - 1));
    this.advance();
    return value;
  }

  /** The name in the current token, which has a sigil or is a label. */
  name(): Name {
    if (this.number === HUGE) throw this.error('this number is too large');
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
      if (this.codes[at] === 10 || this.codes[at] === 13) return true;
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

  private skipTrivia(from: number): number {
    const { codes, text, limit } = this;
    let at = from;
    for (;;) {
      if (CLASSES[codes[at]] === Class.Blank) at++;
      else if (codes[at] === 59) {
        at = commentEnd(text, at);
        if (at >= limit) return limit;
      } else if (codes[at] === 47 && codes[at + 1] === 42) {
        const close = text.indexOf('*/', at + 2);
        if (close < 0 || close + 2 > limit) throw this.error('this comment is never closed', at);
        at = close + 2;
      } else return at;
    }
  }

  private passName(from: number): number {
    let at = from;
    while (CLASSES[this.codes[at]] <= Class.Letter) at++;
    return at;
  }

  private passString(from: number): number {
    const close = this.text.indexOf('"', from + 1);
    if (close < 0 || close >= this.limit) throw this.error('this string is never closed', from);
    this.number = -1;
    return close + 1;
  }

  /** Ends a token that starts with `!`, or has a quoted name. */
  private finishSigil(start: number, sigil: number): void {
    if (sigil !== 33) return this.scanQuotedName(sigil === 37 ? Token.Local : Token.Global, start);
    if (this.number >= 0) this.token = Token.MetadataNumber;
    else {
      while (this.codes[this.end] === 92) this.end = this.passName(this.end + 1);
      this.token = this.end > start + 1 ? Token.MetadataName : Token.Bang;
    }
  }

  /** Ends a token of name characters that is no word, label or plain number. */
  private finishOddWord(start: number): void {
    const { codes, end } = this;
    if (codes[start] === 36) {
      this.token = Token.Comdat;
      if (end === start + 1) this.scanQuotedName(Token.Comdat, start);
    } else if (end === start + 3 && this.text.startsWith('...', start)) this.token = Token.Ellipsis;
    else {
      this.token = Token.Number;
      if (codes[end] === PLUS) this.extendNumber(end + 1);
    }
  }

  private extendNumber(from: number): void {
    this.end = this.passName(from);
    this.number = -1;
    this.hash = 0;
    for (let at = this.start; at < this.end; at++) this.hash = mix(this.hash, this.codes[at]);
  }

  private scanQuotedName(token: Token, start: number): void {
    if (this.codes[start + 1] !== QUOTE)
      throw this.error(`expected a name after '${this.text[start]}'`);
    this.token = token;
    this.end = this.passString(start + 1);
  }

  private scanOther(start: number, code: number): void {
    const { text } = this;
    if (start >= this.limit) {
      this.token = Token.End;
      this.end = start;
    } else if (code === QUOTE) {
      this.end = this.passString(start);
      this.token = this.codes[this.end] === COLON ? Token.Label : Token.String;
      if (this.token === Token.Label) this.end++;
    } else if (code === PLUS) {
      this.token = Token.Number;
      this.extendNumber(this.passName(start + 1));
      if (this.codes[this.end] === PLUS) this.extendNumber(this.end + 1);
    } else if (code === 35 || code === 94) {
      this.end = this.passName(start + 1);
      const name = text.slice(start + 1, this.end);
      this.number = /^\d+$/.test(name) ? Math.min(Number(name), HUGE) : -1;
      if (code === 94) this.token = Token.Summary;
      else this.token = this.number < 0 ? Token.DebugRecord : Token.AttributeGroup;
    } else throw this.error(`unexpected character ${JSON.stringify(text[start])}`);
  }
}

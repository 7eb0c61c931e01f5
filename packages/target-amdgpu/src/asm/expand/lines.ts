import { GpucError, type SourceFile } from '@gpuc/ir';
import { isSpace, skipString } from '../syntax/cursor.js';
import { Origin, type Frame } from './origin.js';

/** A statement, without comments or surrounding space. */
export interface Line {
  readonly text: string;
  readonly origin: Origin;
  /** If it has block comments: the statement with them. `.ifc` compares them. */
  readonly commented?: string;
}

/** Yields statements: from a file, or from the body of a macro or repetition. */
export interface LineSource {
  readonly frame: Frame | undefined;
  next(): Line | undefined;
}

/** Empty lines, lines with only a `;` comment, and the next line's indentation. */
const BLANK = /(?:[ \t\r\f]*(?:;[^\n]*)?\n){0,100}[ \t\r\f]*/y;
/** A whole statement, where it has no string and no comment but a `;` one. */
const SIMPLE = /[^\n;/"'#]*[^\s;/"'#](?=[ \t\r]*[\n;])/y;
const PLAIN = /[^\n;/"']*/y;
const CHARACTER = /'\\?[^\n]'/y;
const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|'\\?.'|\/\*.*?(?:\*\/|$)|(?:;|\/\/).*/g;

/** Splits a file into statements, dropping comments in `;`, `//`, `/*` and leading `#` style. */
export class FileLines implements LineSource {
  /** The offset of what has yet to be read. */
  at = 0;
  /** False once the search for a string's end has met the end of the file. */
  private hasClosingQuotes = true;

  constructor(
    private readonly file: SourceFile,
    readonly frame: Frame | undefined,
  ) {
    // Taken for a space, it would let one comment swallow the lines that follow.
    const loneReturn = file.text.includes('\r') ? file.text.search(/\r[ \t]*\S/) : -1;
    if (loneReturn >= 0) {
      const message = 'this line ends in a carriage return alone; save the file with LF or CRLF';
      const { line, column } = file.positionAt(loneReturn);
      throw new GpucError('input', message, { file: file.name, line, column });
    }
  }

  next(): Line | undefined {
    const { text } = this.file;
    while (this.at < text.length) {
      BLANK.lastIndex = this.at;
      BLANK.test(text);
      const start = (SIMPLE.lastIndex = BLANK.lastIndex);
      if (SIMPLE.test(text)) {
        const end = (this.at = SIMPLE.lastIndex);
        return { text: text.slice(start, end), origin: new Origin(this.file, start, end) };
      }
      const first = text[start];
      if (first === '/' && text[start + 1] === '*') {
        this.at = this.skipComment(start);
      } else if (first === '\n' || first === ';' || first === '#') {
        this.at = this.lineAfter(start);
      } else {
        const line = this.statement(start);
        if (line.text !== '') return line;
      }
    }
    return undefined;
  }

  private statement(start: number): Line {
    const { text } = this.file;
    let at = start;
    let end = start;
    // Comments inside the statement become spaces, so that its offsets still hold.
    let blanked = '';
    for (;;) {
      PLAIN.lastIndex = at;
      PLAIN.test(text);
      const stop = PLAIN.lastIndex;
      let last = stop;
      while (last > at && isSpace(text.charCodeAt(last - 1))) last--;
      if (last > at) end = last;
      at = stop;
      if (at >= text.length || text[at] === '\n' || text[at] === ';') break;
      if (text[at] !== '/') {
        end = at = this.skipQuoted(at);
      } else if (text[at + 1] === '*') {
        const after = this.skipComment(at);
        blanked += text.slice(start + blanked.length, at) + ' '.repeat(after - at);
        at = after;
      } else if (text[at + 1] === '/') {
        break;
      } else {
        end = ++at;
      }
    }
    this.at = text[at] === '\n' ? at + 1 : this.lineAfter(at);
    const origin = new Origin(this.file, start, end);
    if (blanked === '') return { text: text.slice(start, end), origin };
    const content = (blanked + text.slice(start + blanked.length, end)).slice(0, end - start);
    return { text: content, origin, commented: text.slice(start, at) };
  }

  private skipQuoted(at: number): number {
    const { text } = this.file;
    if (text[at] === '"') {
      const end = this.hasClosingQuotes ? skipString(text, at) : -1;
      this.hasClosingQuotes = end >= 0;
      return Math.max(end, at + 1);
    }
    CHARACTER.lastIndex = at;
    return CHARACTER.test(text) ? CHARACTER.lastIndex : at + 1;
  }

  private skipComment(at: number): number {
    const close = this.file.text.indexOf('*/', at + 2);
    if (close >= 0) return close + 2;
    throw new GpucError('syntax', 'this comment is never closed', this.file.positionAt(at));
  }

  private lineAfter(at: number): number {
    return this.file.text.indexOf('\n', at) + 1 || this.file.text.length;
  }
}

/** Goes through a body `rounds` times, filling in each line as it is reached. */
export class BodyLines implements LineSource {
  private index = 0;
  private round = 0;
  private inComment = false;

  constructor(
    private readonly body: readonly Line[],
    private readonly rounds: number,
    private readonly fill: (text: string, round: number) => string,
    readonly frame: Frame,
  ) {}

  next(): Line | undefined {
    if (this.index === this.body.length) {
      this.index = 0;
      this.round++;
    }
    if (this.round >= this.rounds || this.body.length === 0) return undefined;
    const line = this.body[this.index++];
    const text = this.fill(line.text, this.round);
    if (text === line.text && !this.inComment) return line;
    const filled = line.commented === undefined ? text : this.fill(line.commented, this.round);
    const commented = filled.includes('/*') ? filled.trim() : undefined;
    return { text: this.withoutComments(text).trim(), origin: line.origin, commented };
  }

  /** An argument may bring a comment with it, even one that runs on into later lines. */
  private withoutComments(text: string): string {
    if (!this.inComment && !/[;/]/.test(text)) return text;
    const whole = this.inComment ? `/*${text}` : text;
    this.inComment = false;
    return whole.replace(STRING_OR_COMMENT, (token) => {
      if (token.startsWith('/*')) this.inComment = token.length < 4 || !token.endsWith('*/');
      return /^["']/.test(token) ? token : ' ';
    });
  }
}

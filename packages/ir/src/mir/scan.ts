/** A fault at an offset into a piece of text. Whoever knows where that text stands places it. */
export class SyntaxFault extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export function isBlank(code: number): boolean {
  return code === 32 || code === 9 || code === 13;
}

export function skipBlanks(text: string, start: number): number {
  let at = start;
  for (const { length } = text; at < length; at++) {
    const code = text.charCodeAt(at);
    if (code !== 32 && (code > 32 || !isBlank(code))) break;
  }
  return at;
}

export function trimEnd(text: string, start: number, end: number): number {
  let at = end;
  for (; at > start; at--) {
    const code = text.charCodeAt(at - 1);
    if (code > 32 || !isBlank(code)) break;
  }
  return at;
}

/** The offset of the line feed that ends the line, or the text's length. */
export function lineEndOf(text: string, offset: number): number {
  const feed = text.indexOf('\n', offset);
  return feed < 0 ? text.length : feed;
}

/** Where a match of a sticky pattern at `start` ends, or -1. */
export function matchEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/**
 * The first offset from `start` at which one of `stops` stands outside brackets, quotes and
 * `/* *\/` comments; `end` if there is none. A `:` stops only as the first of two.
 */
export function findOutside(text: string, start: number, end: number, stops: string): number {
  let depth = 0;
  let opened = start;
  for (let at = start; at < end; at++) {
    const char = text[at];
    if (char === '"' || char === '`') at = closerOf(text, at, end, char);
    else if (char === '/' && text[at + 1] === '*') at = closerOf(text, at, end, '*/') + 1;
    else if (char === '(') {
      if (depth++ === 0) opened = at;
    } else if (char === ')') {
      if (--depth < 0) throw new SyntaxFault("this ')' closes nothing", at);
    } else if (depth === 0 && stops.includes(char)) {
      if (char === ':' ? text[at + 1] === ':' : char !== '{' || text[at - 1] !== '!') return at;
    }
  }
  if (depth > 0) throw new SyntaxFault("this '(' is never closed", opened);
  return end;
}

function closerOf(text: string, open: number, end: number, closer: string): number {
  const close = text.indexOf(closer, open + 1);
  if (close < 0 || close >= end) throw new SyntaxFault(`expected a closing ${closer}`, open);
  return close;
}

/** A name as LLVM spells it after a sigil: bare, or quoted with `\XX` escapes. */
export const NAME = String.raw`(?:[-\w$.]+|"[^"]*")`;

export function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/(?:\\[\da-f]{2})+|\\\\/gi, (escapes) =>
      escapes === '\\\\' ? '\\' : Buffer.from(escapes.replaceAll('\\', ''), 'hex').toString(),
    );
}

export function quote(name: string): string {
  if (/^[-\w$.]+$/.test(name)) return name;
  const escape = (char: string): string => Buffer.from(char).toString('hex').replace(/../g, '\\$&');
  return `"${name.replace(/["\\]|[^ -~]+/g, escape)}"`;
}

/** The start of a text, for a message. */
export function excerpt(text: string): string {
  return text.length > 40 ? `${text.slice(0, 40)}...` : text;
}

/** The decimal number at `start`, or -1. */
export function numberAt(text: string, start: number): number {
  let number = -1;
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit < 0 || digit > 9) break;
    number = number < 0 ? digit : number * 10 + digit;
  }
  return number;
}

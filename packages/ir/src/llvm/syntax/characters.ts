/** The scanner relies on this order. */
export const enum Class {
  Digit,
  /** Whatever else a name may hold. */
  Letter,
  Sigil,
  Punctuation,
  Blank,
  Comment,
  Other,
}

export const enum Code {
  Tab = 9,
  LineFeed = 10,
  Return = 13,
  Space = 32,
  Bang = 33,
  Percent = 37,
  Semicolon = 59,
  Equals = 61,
  LowerG = 103,
}

/** Room after the closing zero, so that a word may be read from there. */
const PADDING = 3;

const MEMBERS = [
  '0123456789',
  'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-$._',
  '%@!',
  '()*,:<=>[]{|}',
  ' \t\r\n',
  ';/',
];

/** Each byte's class. */
export const CLASSES: ArrayLike<Class> = Uint8Array.from({ length: 256 }, (_, code) => {
  const found = MEMBERS.findIndex((members) => members.includes(String.fromCharCode(code)));
  return found < 0 ? Class.Other : found;
});

/**
 * The text from `start` to `end` as bytes at the same offsets, with a zero after them; bytes are
 * much faster to scan than a string. Characters beyond Latin-1 matter only inside strings.
 */
export function codesOf(text: string, start: number, end: number): Uint8Array {
  const codes = Buffer.allocUnsafe(end + 1 + PADDING);
  codes.write(text.slice(start, end).replace(/[\u0100-\uffff]/g, '?'), start, 'latin1');
  codes[end] = 0;
  return codes.subarray(0, end + 1);
}

/** What `codesOf` gave, for reading four bytes at a time. */
export function wordsOf(codes: Uint8Array): DataView {
  return new DataView(codes.buffer, codes.byteOffset, codes.length + PADDING);
}

/** Where the `;` comment at `start` ends. As in LLVM, a lone carriage return ends it too. */
export function commentEnd(text: string, start: number): number {
  const comment = /[^\r\n]*/y;
  comment.lastIndex = start;
  comment.test(text);
  return comment.lastIndex;
}

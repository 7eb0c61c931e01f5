import { isAscii, isUtf8 } from 'node:buffer';

/** How a file's text was stored, so that an edited file keeps its form. */
export interface Encoding {
  readonly name: 'utf8' | 'latin1' | 'utf16le' | 'utf16be';
  readonly byteOrderMark: boolean;
}

export const plainUtf8: Encoding = { name: 'utf8', byteOrderMark: false };

const MARKS = {
  utf8: [0xef, 0xbb, 0xbf],
  utf16le: [0xff, 0xfe],
  utf16be: [0xfe, 0xff],
  latin1: [0xef, 0xbb, 0xbf],
} as const;

/** Decodes a text file so that `encodeText` gives the same bytes back. Undefined for binary data. */
export function decodeText(bytes: Uint8Array): { text: string; encoding: Encoding } | undefined {
  const hasMark = (name: Encoding['name']): boolean => MARKS[name].every((b, i) => bytes[i] === b);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (const name of ['utf16le', 'utf16be'] as const) {
    if (!hasMark(name)) continue;
    if (bytes.length % 2 !== 0) return undefined;
    const units = name === 'utf16be' ? Buffer.from(buffer).swap16() : buffer;
    const text = units.toString('utf16le', 2);
    return text.includes('\0') ? undefined : { text, encoding: { name, byteOrderMark: true } };
  }
  if (buffer.includes(0)) return undefined;
  const byteOrderMark = hasMark('utf8');
  const body = buffer.subarray(byteOrderMark ? MARKS.utf8.length : 0);
  const ascii = isAscii(body);
  const name = ascii || isUtf8(body) ? 'utf8' : 'latin1';
  // Latin-1 decoding is a plain copy, and ASCII reads the same either way.
  return { text: body.toString(ascii ? 'latin1' : name), encoding: { name, byteOrderMark } };
}

export function encodeText(text: string, { name, byteOrderMark }: Encoding): Uint8Array {
  const body = name === 'utf16be' ? Buffer.from(text, 'utf16le').swap16() : encodeIn(text, name);
  return byteOrderMark ? Buffer.concat([Uint8Array.from(MARKS[name]), body]) : body;
}

/** Encoding as Latin-1 is a plain copy, and gives the same bytes as UTF-8 for ASCII. */
function encodeIn(text: string, name: 'utf8' | 'latin1' | 'utf16le'): Buffer {
  if (name !== 'utf8' || /[\u0100-\uffff]/.test(text)) return Buffer.from(text, name);
  const copy = Buffer.from(text, 'latin1');
  return isAscii(copy) ? copy : Buffer.from(text, name);
}

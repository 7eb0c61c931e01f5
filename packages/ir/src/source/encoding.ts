import { isUtf8 } from 'node:buffer';

/** How a file's text was stored, so that an edited file keeps its form. */
export interface Encoding {
  readonly name: 'utf8' | 'latin1' | 'utf16le' | 'utf16be';
  readonly byteOrderMark: boolean;
}

export const plainUtf8: Encoding = { name: 'utf8', byteOrderMark: false };

/** A file that starts with UTF-8's mark may still hold Latin-1. */
const MARKS = {
  utf8: Buffer.of(0xef, 0xbb, 0xbf),
  latin1: Buffer.of(0xef, 0xbb, 0xbf),
  utf16le: Buffer.of(0xff, 0xfe),
  utf16be: Buffer.of(0xfe, 0xff),
};

/** Decodes a text file so that `encodeText` gives the same bytes back. Undefined for binary data. */
export function decodeText(bytes: Uint8Array): { text: string; encoding: Encoding } | undefined {
  const startsWith = (mark: Buffer): boolean => mark.equals(bytes.subarray(0, mark.length));
  const wide = (['utf16le', 'utf16be'] as const).find((name) => startsWith(MARKS[name]));
  if (wide && bytes.length % 2 !== 0) return undefined;
  const name = wide ?? (isUtf8(bytes) ? 'utf8' : 'latin1');
  const byteOrderMark = startsWith(MARKS[name]);
  const body = bytes.subarray(byteOrderMark ? MARKS[name].length : 0);
  const text = inNodeOrder(body, name).toString(codecOf(name));
  return text.includes('\0') ? undefined : { text, encoding: { name, byteOrderMark } };
}

export function encodeText(text: string, { name, byteOrderMark }: Encoding): Uint8Array {
  const body = inNodeOrder(Buffer.from(text, codecOf(name)), name);
  return byteOrderMark ? Buffer.concat([MARKS[name], body]) : body;
}

function codecOf(name: Encoding['name']): BufferEncoding {
  return name === 'utf16be' ? 'utf16le' : name;
}

/** Node has only little-endian UTF-16, so big-endian text is swapped on its way in and out. */
function inNodeOrder(bytes: Uint8Array, name: Encoding['name']): Buffer {
  if (name === 'utf16be') return Buffer.from(bytes).swap16();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

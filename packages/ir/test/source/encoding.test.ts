import { decodeText, encodeText } from '@gpuc/ir';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const text = '; café\r\ns_endpgm';
const utf16 = Buffer.from(`\uFEFF${text}`, 'utf16le');

it.each([
  ['UTF-8', Buffer.from(text)],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
  ['Latin-1', Buffer.from(text, 'latin1')],
  ['UTF-16, little end first', utf16],
  ['UTF-16, big end first', Buffer.from(utf16).swap16()],
])('reads %s as the same text, and writes it back as it was', (_, bytes) => {
  const decoded = decodeText(bytes);
  expect(decoded.text).toBe(text);
  expect(Buffer.from(encodeText(decoded.text, decoded.encoding))).toEqual(bytes);
});

it('takes a zero byte or half a UTF-16 unit for binary data', () => {
  expect(decodeText(Buffer.from('\x7fELF\0'))).toBeUndefined();
  expect(decodeText(utf16.subarray(0, -1))).toBeUndefined();
});

it('gives back the bytes of whatever it accepts', () => {
  const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const property = fc.property(marks, fc.uint8Array({ min: 1 }), (mark, body) => {
    const bytes = Buffer.from([...mark, ...body]);
    const decoded = decodeText(bytes);
    fc.pre(decoded !== undefined);
    expect(Buffer.from(encodeText(decoded.text, decoded.encoding))).toEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

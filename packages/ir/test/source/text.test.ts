import { createSourceFile } from '@gpuc/ir';
import { applySplices } from '@gpuc/ir/format';
import { expect, it } from 'vitest';

it('finds lines and columns, leaving line ends out', () => {
  const source = createSourceFile('f', 'ab\r\n\r\n\tcd');
  expect(source.newline).toBe('\r\n');
  expect(source.positionAt(1)).toEqual({ file: 'f', line: 1, column: 2, sourceLine: 'ab' });
  expect(source.positionAt(4)).toMatchObject({ line: 2, column: 1, sourceLine: '' });
  expect(source.positionAt(9)).toMatchObject({ line: 3, column: 4, sourceLine: '\tcd' });
});

it('takes a carriage return alone for a line end, if the first line has one', () => {
  const position = (text) => createSourceFile('f', text).positionAt(text.indexOf('z'));
  expect(position('a\r\rxz\rb')).toMatchObject({ line: 3, column: 2, sourceLine: 'xz' });
  expect(position('a\rb\nc\r\nz')).toMatchObject({ line: 4, column: 1 });
  expect(position('a\nb\rz')).toMatchObject({ line: 2, column: 3 });
  expect(position('a\r\r\nz')).toMatchObject({ line: 2, column: 1 });
});

it('applies splices in any order, and insertions at one place in the order given', () => {
  const splices = [
    { start: 2, end: 4, text: 'X' },
    { start: 2, end: 2, text: '1' },
    { start: 2, end: 2, text: '2' },
    { start: 0, end: 1, text: '' },
  ];
  expect(applySplices('abcde', splices)).toBe('b12Xe');
  expect(() => applySplices('abcde', [...splices, { start: 3, end: 5, text: '' }])).toThrow();
});

import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lineChanges } from '../src/output/line-changes.js';
import { unifiedDiff } from '../src/output/patch.js';

const diff = (a, b, path = 'k.s') =>
  String(Buffer.from(unifiedDiff(path, Buffer.from(a), Buffer.from(b))));

it('shows an edit with three lines around it', () => {
  expect(diff('1\n2\n3\n4\n5\n6\n7\n8', '1\n2\n3\n4\n5\nwait\n6\n7\n8', 'a b.s')).toBe(
    '--- a/a b.s\t\n+++ b/a b.s\t\n@@ -3,6 +3,7 @@\n 3\n 4\n 5\n+wait\n 6\n 7\n 8\n\\ No newline at end of file\n',
  );
  expect(diff('same\n', 'same\n')).toBe('');
});

it('gives a patch that turns any text into any other', () => {
  const text = fc
    .tuple(
      fc.array(fc.constantFrom('a\n', 'b\n', 'c\n'), { size: 'medium' }),
      fc.constantFrom('', 'a'),
    )
    .map(([lines, last]) => lines.join('') + last);
  const property = fc.property(text, text, (before, after) => {
    expect(applyPatch(before, diff(before, after))).toBe(after);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it.each([2, 7, 50])('shows only insertions when a line goes in after every %i', (gap) => {
  const before = Array.from({ length: 20_000 }, (_, index) => `line ${index % 997}\n`);
  const after = before.flatMap((line, index) => (index % gap === 0 ? [line, 'wait\n'] : [line]));
  const changes = lineChanges(before, after);
  expect(changes.filter((change) => change.oldStart !== change.oldEnd)).toEqual([]);
  expect(changes.length).toBe(after.length - before.length);
});

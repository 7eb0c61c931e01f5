import { lineChanges, type Change } from './line-changes.js';

const CONTEXT = 3;

/**
 * A unified diff for `git apply` or `patch -p1`; empty if nothing changed. It is made of the
 * file's own bytes, so it applies whatever the encoding and the line ends.
 */
export function unifiedDiff(path: string, oldBytes: Uint8Array, newBytes: Uint8Array): Uint8Array {
  const before = linesOf(oldBytes);
  const after = linesOf(newBytes);
  const hunks = groupIntoHunks(lineChanges(before, after));
  if (hunks.length === 0) return new Uint8Array();
  const header = `--- ${fileName(`a/${path}`)}\n+++ ${fileName(`b/${path}`)}\n`;
  const body = hunks.map((hunk) => renderHunk(hunk, before, after)).join('');
  return Buffer.concat([Buffer.from(header), Buffer.from(body, 'latin1')]);
}

/** Each with its line end, and one character for each byte. */
function linesOf(bytes: Uint8Array): string[] {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('latin1');
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function fileName(name: string): string {
  if (/["\\\t\n]/.test(name)) return JSON.stringify(name);
  // The tab tells `patch` where a name with spaces ends.
  return name.includes(' ') ? `${name}\t` : name;
}

function groupIntoHunks(changes: readonly Change[]): Change[][] {
  const hunks: Change[][] = [];
  changes.forEach((change, index) => {
    const near = index > 0 && change.oldStart - changes[index - 1].oldEnd <= 2 * CONTEXT;
    if (near) hunks[hunks.length - 1].push(change);
    else hunks.push([change]);
  });
  return hunks;
}

function renderHunk(changes: readonly Change[], before: string[], after: string[]): string {
  const first = changes[0];
  const last = changes[changes.length - 1];
  const leading = Math.min(CONTEXT, first.oldStart);
  const trailing = Math.min(CONTEXT, before.length - last.oldEnd);
  const range = (start: number, end: number): string => {
    const length = leading + end - start + trailing;
    return `${start - leading + (length > 0 ? 1 : 0)},${length}`;
  };
  let text = `@@ -${range(first.oldStart, last.oldEnd)} +${range(first.newStart, last.newEnd)} @@\n`;
  let at = first.oldStart - leading;
  for (const { oldStart, oldEnd, newStart, newEnd } of changes) {
    text += marked(' ', before.slice(at, oldStart));
    text += marked('-', before.slice(oldStart, oldEnd));
    text += marked('+', after.slice(newStart, newEnd));
    at = oldEnd;
  }
  return text + marked(' ', before.slice(at, at + trailing));
}

function marked(mark: string, lines: readonly string[]): string {
  const ending = (line: string): string =>
    line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n';
  return lines.map((line) => mark + line + ending(line)).join('');
}

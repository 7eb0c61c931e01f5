import { lineChanges } from './line-changes.js';

/** Every line of both texts, behind a `-`, a `+` or a space. */
export function markedLines(before: string, after: string): string {
  const [old, current] = [before, after].map((text) => (text ? text.trimEnd().split(/\r?\n/) : []));
  const marked = (mark: string, lines: readonly string[]): string =>
    lines.map((line) => `${mark}${line}\n`).join('');
  let text = '';
  let copied = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of lineChanges(old, current)) {
    text += marked(' ', old.slice(copied, oldStart));
    text += marked('-', old.slice(oldStart, oldEnd)) + marked('+', current.slice(newStart, newEnd));
    copied = oldEnd;
  }
  return text + marked(' ', old.slice(copied));
}

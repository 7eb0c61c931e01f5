import type { Splice } from '../../source/splice.js';
import type { ModuleNode } from '../model/module.js';
import type { Span } from '../model/tables.js';

/** Blanks and a comment, up to the end of the line or of the text. */
const REST_OF_LINE = /[ \t]*(;[^\r\n]*)?(\r?\n|\r|$)/;

function followsLineEnd(text: string, offset: number): boolean {
  return text[offset - 1] === '\n' || text[offset - 1] === '\r';
}

/** Where the next line starts, if only a comment stands between `offset` and there. */
function nextLineStart(text: string, offset: number): number | undefined {
  const rest = new RegExp(REST_OF_LINE, 'y');
  rest.lastIndex = offset;
  return rest.test(text) ? rest.lastIndex : undefined;
}

/** The blanks before `offset`, if nothing else is before it on its line. */
export function indentationAt(text: string, offset: number): string | undefined {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || followsLineEnd(text, start) ? text.slice(start, offset) : undefined;
}

/** Puts whole lines after whatever ends at `offset`, and after its comment. */
export function insertLines(
  { source, newline }: ModuleNode,
  offset: number,
  lines: readonly string[],
): Splice {
  const { text } = source;
  const body = lines.join('\n').replace(/\r?\n/g, newline);
  const next = nextLineStart(text, offset);
  if (next === undefined) return { start: offset, end: offset, text: newline + body + newline };
  const endsLine = followsLineEnd(text, next);
  return { start: next, end: next, text: endsLine ? body + newline : newline + body };
}

/** Removes a span, and its line too if it has that to itself. */
export function removeSpan(text: string, { start, end }: Span): Splice {
  const indentation = indentationAt(text, start);
  const next = nextLineStart(text, end);
  if (indentation === undefined || next === undefined) return { start, end, text: '' };
  return { start: start - indentation.length, end: next, text: '' };
}

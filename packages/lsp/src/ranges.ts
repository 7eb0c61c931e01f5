import { resolve } from 'node:path';
import type { Location, Position } from '@gpuc/ir';
import { Range, type Position as EditorPosition } from 'vscode-languageserver/node';

/** Blanks, labels and comments, the first of which may have begun on an earlier line. */
const LEAD = /^(?:(?:(?!\/[/*]|;).)*?\*\/)?(?:\s|[\w.$]+:|\/\*(?:(?!\*\/).)*\*\/)*/;
const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|(\/\*.*?(?:\*\/|$)|(?:;|\/\/).*)/g;
/** Up to a comment that ends the line. */
const STATEMENT = /^(?:"(?:[^"\\]|\\.)*"|\/\*.*?\*\/(?=\s*[^\s;])|(?!\/[/*])[^;])*/;
const OPERAND = /^"[^"]*"|^(?:"[^"]*"|\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|[^\s,;)}\]])*/;

/** Line markers may give a place another file and line; an editor shows the text that was read. */
export function placeOf(location: Location): Position {
  return location.preprocessed ?? location;
}

export function isIn(path: string, { file }: Position): boolean {
  return resolve(file) === path;
}

export function pointOf({ line, column }: Position): EditorPosition {
  return { line: Math.max(line - 1, 0), character: Math.max(column - 1, 0) };
}

/** The statement that starts at the position, without its comment; inside one, the operand. */
export function rangeOf(position: Position): Range {
  const { line, character } = pointOf(position);
  const { sourceLine = '' } = position;
  const lead = LEAD.exec(sourceLine)?.[0].length ?? 0;
  const spanFrom = (start: number, pattern: RegExp): Range | undefined => {
    const { length } = pattern.exec(sourceLine.slice(start))?.[0].trimEnd() ?? '';
    return length > 0 ? Range.create(line, start, line, start + length) : undefined;
  };
  // The C preprocessor keeps no columns, so its positions may stand before the statement.
  const statement =
    character <= lead ? (spanFrom(lead, STATEMENT) ?? spanFrom(character, STATEMENT)) : undefined;
  const span = statement ?? spanFrom(character, OPERAND);
  // What is missing at the end of a line is shown on its last character.
  return span ?? Range.create(line, Math.max(character - 1, 0), line, character);
}

/** A definition's statement or, for a label in front of one, the label. */
export function definitionRangeOf(position: Position, name: string): Range {
  const { line } = pointOf(position);
  const lead = LEAD.exec(position.sourceLine ?? '')?.[0] ?? '';
  const label = `${name.replace(/^(\d+)[bf]$/, '$1')}:`;
  const match = [...lead.matchAll(/[\w.$]+:/g)].find(([text]) => text === label);
  if (match === undefined) return rangeOf(position);
  return Range.create(line, match.index, line, match.index + label.length);
}

export function isInComment({ sourceLine = '', column }: Position): boolean {
  return [...sourceLine.matchAll(STRING_OR_COMMENT)].some(
    (match) =>
      match.at(1) !== undefined &&
      match.index < column - 1 &&
      column <= match.index + match[0].length,
  );
}

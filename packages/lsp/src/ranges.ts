import { resolve } from 'node:path';
import type { Location, Position } from '@gpuc/ir';
import { Range, type Position as EditorPosition } from 'vscode-languageserver/node';

const BEFORE_STATEMENT = /^(?:\s|[\w.$]+:|\/\*.*?\*\/)*$/;
/** Up to a comment that ends the line. */
const STATEMENT = /^(?:"(?:[^"\\]|\\.)*"|\/\*.*?\*\/(?=\s*[^\s;])|(?!\/[/*])[^;])*/;
const OPERAND = /^(?:"[^"]*"|\[[^\]]*\]|\([^)]*\)|[^\s,;])*/;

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
  const pattern = BEFORE_STATEMENT.test(sourceLine.slice(0, character)) ? STATEMENT : OPERAND;
  const { length } = pattern.exec(sourceLine.slice(character))?.[0].trimEnd() ?? '';
  // What is missing at the end of a line is shown on its last character.
  if (length === 0 && character > 0) return Range.create(line, character - 1, line, character);
  return Range.create(line, character, line, character + length);
}

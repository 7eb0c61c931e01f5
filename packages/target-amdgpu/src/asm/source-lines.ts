import { readFileSync, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { decodeText, type Position, type SourceFile } from '@gpuc/ir';
import type { SourceLine } from '../objects/line-table.js';

const MAX_SOURCE_SIZE = 64 * 2 ** 20;
const LINE_END = /\r\n?|\n/;

/** Looks up the text of the lines that debug information names. Each file is read once. */
export class SourceLines {
  private readonly files = new Map<string, readonly string[]>();

  /** The input may differ from the file of its name, as an editor's buffer does. */
  constructor(input?: SourceFile) {
    if (input !== undefined) this.files.set(input.name, input.text.split(LINE_END));
  }

  /** Without a column, the position is the start of the line's text. */
  positionOf({ file, line, column }: SourceLine): Position {
    let lines = this.files.get(file);
    if (lines === undefined) this.files.set(file, (lines = linesOf(file)));
    const sourceLine = line > 0 ? lines.at(line - 1) : undefined;
    const start = Math.max(sourceLine?.search(/\S/) ?? 0, 0) + 1;
    return { file: shownPath(file), line, column: column || start, sourceLine };
  }
}

/** The file is often on another machine, and then has no lines. */
function linesOf(path: string): string[] {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size === 0 || stats.size > MAX_SOURCE_SIZE) return [];
    return decodeText(readFileSync(path))?.text.split(LINE_END) ?? [];
  } catch {
    return [];
  }
}

/** From the current folder, if it is below it. */
function shownPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const inside = relative('', path);
  return isAbsolute(inside) || inside.split(sep)[0] === '..' ? path : inside;
}

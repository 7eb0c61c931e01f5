import type { SourceFile } from './source-file.js';
import { applySplices, type Splice } from './splice.js';

/** Collects edits to a text with one statement a line, keeping its comments and line ends. */
export class LineEdits {
  private readonly splices: Splice[] = [];

  /** `comment` is what starts a comment that runs to the end of the line. */
  constructor(
    private readonly source: SourceFile,
    private readonly comment: string,
  ) {}

  /** The white space ahead of `offset`, if nothing else is on its line before it. */
  indentAt(offset: number): string | undefined {
    const { text } = this.source;
    let start = offset;
    while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
    return start === 0 || text[start - 1] === '\n' ? text.slice(start, offset) : undefined;
  }

  replace(start: number, end: number, text: string): void {
    this.splices.push({ start, end, text });
  }

  /** Puts whole lines ahead of the statement that starts at `offset`. */
  insertBefore(offset: number, lines: readonly string[]): void {
    const { newline } = this.source;
    const indent = this.indentAt(offset);
    const text = lines.join(newline) + newline;
    if (indent === undefined) this.replace(offset, offset, newline + text);
    else this.replace(offset - indent.length, offset - indent.length, text);
  }

  /** Puts whole lines after the statement that ends at `offset`, and after its comment. */
  insertAfter(offset: number, lines: readonly string[]): void {
    const { newline } = this.source;
    const lineEnd = this.lineEndAfter(offset);
    const text = newline + lines.join(newline);
    if (lineEnd === undefined) this.replace(offset, offset, text + newline);
    else this.replace(lineEnd, lineEnd, text);
  }

  /** Removes a statement, with its line if it has that to itself. */
  remove(start: number, end: number): void {
    const { text } = this.source;
    const indent = this.indentAt(start);
    const lineEnd = this.lineEndAfter(end);
    if (indent === undefined || lineEnd === undefined) this.replace(start, end, '');
    else this.replace(start - indent.length, text.indexOf('\n', lineEnd) + 1 || text.length, '');
  }

  apply(): string {
    return applySplices(this.source.text, this.splices);
  }

  /** Where the line ends, if only a comment follows `offset`. */
  private lineEndAfter(offset: number): number | undefined {
    const { text } = this.source;
    const feed = text.indexOf('\n', offset);
    const end = feed < 0 ? text.length : feed - (text[feed - 1] === '\r' ? 1 : 0);
    const rest = text.slice(offset, end).trim();
    return rest === '' || rest.startsWith(this.comment) ? Math.max(offset, end) : undefined;
  }
}

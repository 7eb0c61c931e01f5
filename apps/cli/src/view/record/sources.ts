import { readFileSync } from 'node:fs';
import { decodeText, type Position, type SourceFile } from '@gpuc/ir';

/** The text of the files that a program comes from, for the lines between its instructions. */
export class Sources {
  private readonly readers = new Map<string, () => string | undefined>();
  private readonly lines = new Map<string, readonly string[]>();

  add(source: SourceFile): void {
    this.readers.set(source.name, () => source.text);
    this.lines.delete(source.name);
  }

  addIncluded(path: string): void {
    if (!this.readers.has(path)) this.readers.set(path, () => decodeText(readFileSync(path))?.text);
  }

  /** Empty if the file is not at hand, or if line markers have numbered its text otherwise. */
  linesAround({ file, line, sourceLine }: Position): readonly string[] {
    let lines = this.lines.get(file);
    if (lines === undefined) {
      lines = (this.readers.get(file)?.() ?? '').trimEnd().split(/\r\n?|\n/);
      this.lines.set(file, lines);
    }
    return lines.at(line - 1)?.trimEnd() === sourceLine?.trimEnd() ? lines : [];
  }
}

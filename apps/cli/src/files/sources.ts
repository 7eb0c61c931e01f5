import { readFileSync } from 'node:fs';
import { decodeText, type Input, type Position, type SourceFile } from '@gpuc/ir';

/** The text of the files that a program comes from, for the lines between its instructions. */
export class Sources {
  private readonly readers = new Map<string, () => string | undefined>();
  private readonly lines = new Map<string, readonly string[]>();

  constructor({ name, content }: Input) {
    this.readers.set(name, () =>
      typeof content === 'string' ? content : decodeText(content)?.text,
    );
  }

  /** The lines of preprocessed text have the numbers of the user's file, so that file is kept. */
  add(source: SourceFile): void {
    if (source.isDerived) return;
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

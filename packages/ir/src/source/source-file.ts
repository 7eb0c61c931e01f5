import { hasBareReturns } from './line-ends.js';

/** A place in a file. Lines and columns count from 1; line 0 stands for the whole file. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The text of that line, without its line end. */
  readonly sourceLine?: string;
}

/** One step from the use of a macro, repetition or include towards the text that it produced. */
export interface ExpansionFrame {
  /** What was entered, such as `macro accumulate` or `.rept`. */
  readonly name: string;
  /** The place inside it. */
  readonly position: Position;
}

/** Where an instruction comes from: its own line, or the outermost macro use that holds it. */
export interface Location extends Position {
  /** From the outermost expansion to the instruction's own text. Absent outside macros. */
  readonly macroStack?: readonly ExpansionFrame[];
  /** The line that it was compiled from, where debug information gives one. */
  readonly source?: Position;
  /** Its place in the text that was read, if line markers there have given it another. */
  readonly preprocessed?: Position;
  /** Set in machine code, where `line` is only that of a listing. */
  readonly binary?: BinaryPlace;
}

/** A kernel or function in one object of a file, and a place in it. */
export interface BinaryInstance {
  /** The archive's member that holds the object. Nested ones are joined by ` > `. */
  readonly member?: string;
  /** The chip with its settings, such as `gfx90a:xnack-`. */
  readonly target: string;
  readonly symbol: string;
  /** The symbol, demangled. */
  readonly name: string;
  /** In bytes from the symbol. */
  readonly offset: number;
}

export interface BinaryPlace extends BinaryInstance {
  /** As a disassembler shows it. */
  readonly address: number;
  /** Empty if the place is the function as a whole. */
  readonly instruction: string;
  /** The instruction with a few before and after it. */
  readonly around: readonly { readonly offset: number; readonly text: string }[];
}

export interface SourceFile {
  readonly name: string;
  readonly text: string;
  /** The line end that new lines of this file should get. */
  readonly newline: '\n' | '\r\n';
  /** Set if the text was made from the file, as by a preprocessor, and so must not replace it. */
  readonly isDerived?: true;
  positionAt(offset: number): Position;
}

export function createSourceFile(name: string, text: string): SourceFile {
  let lineStarts: number[] | undefined;
  return {
    name,
    text,
    newline: text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n',
    positionAt(offset: number): Position {
      lineStarts ??= findLineStarts(text);
      const index = lastAtOrBefore(lineStarts, offset);
      const start = lineStarts[index];
      const end = index + 1 < lineStarts.length ? lineStarts[index + 1] - 1 : text.length;
      const sourceLine = text.slice(start, text[end - 1] === '\r' ? end - 1 : end);
      return { file: name, line: index + 1, column: offset - start + 1, sourceLine };
    },
  };
}

export function wholeFile(file: string): Position {
  return { file, line: 0, column: 0 };
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  if (hasBareReturns(text)) {
    for (const end of text.matchAll(/\r\n?|\n/g)) starts.push(end.index + end[0].length);
    return starts;
  }
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

function lastAtOrBefore(sorted: readonly number[], value: number): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (sorted[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

// The text of a code object, laid out as `llvm-objdump -d -t` does. Lines are made when shown.
import { createSourceFile, type Location, type Position, type SourceFile } from '@gpuc/ir';
import type { CodeSection, CodeSymbol } from '../../objects/machine-code.js';
import { Origin } from '../expand/origin.js';
import { WordsInstruction } from './machine-instruction.js';
import { isEntry, type Stretch } from './stretches.js';

/** Where in a code object a finding stands. */
export interface Spot {
  readonly section: CodeSection;
  /** From the start of the section. */
  readonly offset: number;
  /** The kernel or function that it is in, else the label before it. */
  readonly symbol: CodeSymbol | undefined;
  /** The instruction; empty at a symbol. */
  readonly text: string;
  /** It, and up to `distance` instructions of the same function before and after. */
  instructionsAround(distance: number): { offset: number; text: string }[];
}

/** Turns a spot, and its position in the listing, into the position that users are shown. */
export type Placer = (spot: Spot, listed: Position) => Location;

export type Line =
  string | WordsInstruction | { readonly symbol: CodeSymbol; readonly stretch: Stretch };

const COMMENT_COLUMN = 58;

function padded(value: number, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}

function offsetOf({ from: { stretch }, at }: WordsInstruction): number {
  return stretch.offset + stretch.skipped + at * 4;
}

function textOf(line: Line): string {
  if (typeof line === 'string') return line;
  if (!(line instanceof WordsInstruction)) {
    const { symbol, stretch } = line;
    return `${padded(stretch.section.address + symbol.offset, 16)} <${symbol.name}>:`;
  }
  const { section, words } = line.from.stretch;
  const own = [...words.subarray(line.at, line.at + line.encoded.size / 4)];
  const encoding = own.map((word) => padded(word >>> 0, 8)).join(' ');
  const comment = `${padded(section.address + offsetOf(line), 12)}: ${encoding}`.toUpperCase();
  return `\t${line.text.padEnd(COMMENT_COLUMN)} // ${comment}`;
}

export class CodeListing implements SourceFile {
  readonly newline = '\n';
  private readonly lines: Line[] = [];
  private whole: SourceFile | undefined = undefined;
  /** A file without text, whose offsets are line numbers. */
  private readonly byLine: SourceFile;

  constructor(
    readonly name: string,
    stretches: readonly Stretch[],
    private readonly place: Placer | undefined,
  ) {
    // A pass may ask for one place many times, to learn whether a finding there is silenced.
    const positions = new Map<number, Position>();
    const positionAt = (line: number): Position => {
      const position = positions.get(line) ?? this.positionOfLine(line);
      positions.set(line, position);
      return position;
    };
    this.byLine = { name, text: '', newline: '\n', positionAt };
    this.lines.push('', `${name}:\tfile format elf64-amdgpu`, '', 'SYMBOL TABLE:');
    for (const { section, symbols } of stretches) {
      for (const { name, offset, size, kind } of symbols.filter(isEntry)) {
        const [address, length] = [padded(section.address + offset, 16), padded(size, 16)];
        this.lines.push(`${address} g     F ${section.name}\t${length} ${name}`);
        if (kind === 'kernel') this.lines.push(`${address} g     O .rodata\t${length} ${name}.kd`);
      }
    }
  }

  get text(): string {
    return this.file.text;
  }

  get nextLine(): number {
    return this.lines.length;
  }

  add(line: Line): void {
    this.lines.push(line);
  }

  positionAt(offset: number): Position {
    return this.file.positionAt(offset);
  }

  originOf(line: number): Origin {
    return new Origin(this.byLine, line, line);
  }

  private get file(): SourceFile {
    return (this.whole ??= createSourceFile(this.name, `${this.lines.map(textOf).join('\n')}\n`));
  }

  private positionOfLine(index: number): Position {
    const line = this.lines[index];
    const isCode = line instanceof WordsInstruction;
    const column = isCode ? 2 : 1;
    const listed = { file: this.name, line: index + 1, column, sourceLine: textOf(line) };
    if (this.place === undefined || typeof line === 'string') return listed;
    const { section, owner, symbols } = isCode ? line.from.stretch : line.stretch;
    const spot: Spot = {
      section,
      offset: isCode ? offsetOf(line) : line.symbol.offset,
      symbol: owner ?? symbols.at(0),
      text: isCode ? line.text : '',
      instructionsAround: (distance) =>
        this.lines
          .slice(Math.max(index - distance, 0), index + distance + 1)
          .filter((each) => each instanceof WordsInstruction)
          .filter(({ from }) => from.stretch.owner === owner && from.stretch.section === section)
          .map((each) => ({ offset: offsetOf(each), text: each.text })),
    };
    return this.place(spot, listed);
  }
}

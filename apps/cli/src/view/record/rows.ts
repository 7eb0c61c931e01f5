// Lays a function out as the user's source, with a fold for each expansion.
import { basename } from 'node:path';
import type { Position } from '@gpuc/ir';
import { counted } from '../../output/text.js';
import type { Row, RowId } from '../data.js';
import type { Entry } from './entries.js';
import type { MachineFacts } from './machine-facts.js';
import { isSameProducer, lineKey, nest, type Nested, type Producer } from './nesting.js';
import type { RowIds } from './row-ids.js';
import type { Sources } from '../../files/sources.js';

/** More lines than this between two instructions are folded. */
const LONGEST_OPEN_GAP = 12;
/** So is a longer text ahead of the function, so that the page opens on code. */
const LONGEST_OPEN_PREAMBLE = 4;
/** More than this are left out: other functions lie between a kernel and a subroutine far away. */
const LONGEST_GAP = 2000;

export interface RowContext {
  readonly ids: RowIds;
  readonly sources: Sources;
  readonly facts: MachineFacts;
  /** Set for a file's only function, which is shown with all the text around it. */
  readonly isWholeFile: boolean;
}

export class RowWriter {
  readonly rows: Row[] = [];
  readonly files: string[] = [];
  private readonly byLine = new Map<string, RowId>();
  /** The outermost lines that produce code, which a gap must not show as plain text. */
  private readonly codeLines: ReadonlySet<string>;
  /** By file: the last line that is written, where its text is known. */
  private readonly reached = new Map<string, Position>();
  private readonly keyCounts = new Map<string, number>();
  private file: string | undefined;
  private block = 0;

  constructor(
    entries: readonly Entry[],
    private readonly context: RowContext,
  ) {
    const nested = nest(entries);
    const outermost = nested.flatMap(({ producers }) => producers.slice(0, 1));
    this.codeLines = new Set(outermost.map(lineKey));
    const first = outermost.at(0);
    if (first !== undefined) {
      this.file = first.file;
      this.fileIndex(first.file);
      if (context.isWholeFile) this.writeGap(first, 1, first.line);
    }
    this.writeLevel(nested, 0, '');
    const last = first && this.reached.get(first.file);
    if (last === undefined || !context.isWholeFile) return;
    this.writeGap(last, last.line + 1, context.sources.linesAround(last).length + 1);
  }

  /** The row of a line. One that the listing lacks, such as a descriptor's, is added at its end. */
  rowFor(position: Position): RowId {
    const known = this.byLine.get(lineKey(position));
    if (known !== undefined) return known;
    this.enterFile(position);
    return this.writeText(position, position.sourceLine ?? '', 0);
  }

  private writeLevel(nested: readonly Nested[], depth: number, indent: string): void {
    for (let start = 0, end = 1; start < nested.length; start = end++) {
      const { entry, producers } = nested[start];
      const producer = producers.at(depth);
      while (producer && isSameProducer(producer, nested.at(end)?.producers.at(depth))) end++;
      if (producer && depth === 0 && producer.repeatsUpTo === undefined) this.advanceTo(producer);
      // A row without a line of its own stands right before the line that it borrows.
      else if (depth === 0 && !producer && this.isAhead(entry.location))
        this.advanceTo(entry.location);
      this.block = entry.block;
      if (producer && (end - start > 1 || producers.length > depth + 1)) {
        this.writeFold(producer, nested.slice(start, end), depth, indent);
      } else this.writeEntry(entry, producer, depth, indent);
    }
  }

  private writeEntry(entry: Entry, at: Producer | undefined, depth: number, indent: string): void {
    const { subject, kind, location, printedText, edit } = entry;
    const own = entry.shownAt?.macroStack?.at(-1)?.position ?? entry.shownAt;
    const source = entry.isAsWritten ? own?.sourceLine : undefined;
    const code = kind === 'block' ? `${printedText}:` : printedText.replace(/\s*\n\s*/g, ' ');
    const isSpelledOut =
      kind !== 'instruction' || source?.includes(printedText.split('\n')[0].trim());
    const margin = depth > 0 ? indent : kind === 'block' ? '' : indentOf(at ?? location);
    const isPlain = source !== undefined && isSpelledOut && (depth === 0 || kind === 'instruction');
    this.push(depth === 0 ? at : undefined, {
      id: this.context.ids.assign(subject, location, depth === 0 && !!at && edit?.kind !== 'added'),
      kind,
      text: !isPlain ? margin + code : depth > 0 ? margin + source.trim() : source,
      depth,
      ...this.placeOf(at),
      offset: location.binary?.offset,
      written: isSpelledOut ? undefined : source?.trim(),
      registers: 'text' in subject ? this.context.facts.registers.get(subject) : undefined,
      edit,
    });
  }

  private writeFold(at: Producer, inside: readonly Nested[], depth: number, indent: string): void {
    const { enters, repeatsUpTo, sourceLine = '' } = at;
    const isLine = repeatsUpTo === undefined;
    const { location } = inside[0].entry;
    const margin = depth > 0 ? indent : indentOf(isLine ? at : location);
    const size = inside.filter(({ entry }) => entry.kind === 'instruction').length;
    const where = enters && enters.file !== at.file ? ` in ${enters.file}` : '';
    const lines =
      repeatsUpTo === at.line ? `line ${at.line}` : `lines ${at.line} to ${repeatsUpTo}`;
    const key = this.uniqueKey(`fold ${lineKey(at)}`);
    this.push(isLine && depth === 0 ? at : undefined, {
      id: this.context.ids.assign(key, location, isLine && depth === 0),
      kind: 'fold',
      text: margin + (isLine ? sourceLine.trim() : `${lines} again`),
      depth,
      ...this.placeOf(isLine ? at : undefined),
      holds: `${counted(size, 'instruction')}${enters ? ` from ${enters.name}${where}` : ''}`,
    });
    this.writeLevel(inside, depth + 1, `${margin}  `);
  }

  /** Writes what the source has ahead of a line of code: comments, labels and directives. */
  private advanceTo(position: Position): void {
    if (position.file !== this.file) this.writeUpToInclude(position.file);
    this.enterFile(position);
    const last = this.reached.get(position.file);
    if (last !== undefined && last.line >= position.line) return;
    if (last !== undefined) this.writeGap(position, last.line + 1, position.line);
    this.reached.set(position.file, position);
  }

  private isAhead(position: Position): boolean {
    const last = this.reached.get(position.file);
    return last !== undefined && last.line < position.line && this.codeLines.has(lineKey(position));
  }

  private writeUpToInclude(included: string): void {
    const last = this.reached.get(this.file ?? '');
    if (last === undefined) return;
    const lines = this.context.sources.linesAround(last);
    const end = Math.min(lines.length, last.line + LONGEST_GAP);
    for (let line = last.line + 1; line <= end; line++) {
      if (this.codeLines.has(lineKey({ ...last, line }))) return;
      if (!lines[line - 1].includes(basename(included))) continue;
      this.writeGap(last, last.line + 1, line + 1);
      this.reached.set(last.file, { ...last, line, sourceLine: lines[line - 1] });
      return;
    }
  }

  private enterFile(position: Position): void {
    if (position.file === this.file) return;
    this.file = position.file;
    const id = this.context.ids.assign(this.uniqueKey(`file ${this.file}`), position, false);
    this.push(undefined, { id, kind: 'file', text: this.file, depth: 0 });
  }

  /** The lines of `known`'s file from `start` up to, but not including, `end`. */
  private writeGap(known: Position, start: number, end: number): void {
    if (end <= start) return;
    const lines = this.context.sources.linesAround(known);
    if (lines.length === 0) return;
    const { file } = known;
    const size = end - start;
    const isFolded = size > (start === 1 ? LONGEST_OPEN_PREAMBLE : LONGEST_OPEN_GAP);
    if (isFolded) {
      const first = { file, line: start, column: 1 };
      this.push(undefined, {
        id: this.context.ids.assign(`gap ${lineKey(first)}`, first, false),
        kind: 'fold',
        text: '',
        depth: 0,
        holds: `lines ${start} to ${end - 1}${size > LONGEST_GAP ? ', left out' : ''}`,
      });
    }
    if (size > LONGEST_GAP) return;
    for (let line = start; line < end; line++) {
      const position = { file, line, column: 1 };
      if (this.codeLines.has(lineKey(position))) continue;
      this.writeText(position, lines[line - 1], isFolded ? 1 : 0);
    }
  }

  private writeText(position: Position, text: string, depth: number): RowId {
    const id = this.context.ids.assign(`text ${lineKey(position)}`, position, true);
    this.push(position, { id, kind: 'text', text, depth, ...this.placeOf(position) });
    return id;
  }

  private push(line: Position | undefined, row: Omit<Row, 'block'>): void {
    this.rows.push({ ...row, block: this.block });
    if (line !== undefined) this.byLine.set(lineKey(line), row.id);
  }

  private placeOf(position: Position | undefined): Pick<Row, 'line' | 'file'> {
    if (position === undefined) return {};
    return { line: position.line, file: this.fileIndex(position.file) || undefined };
  }

  private fileIndex(file: string): number {
    const index = this.files.indexOf(file);
    return index < 0 ? this.files.push(file) - 1 : index;
  }

  private uniqueKey(key: string): string {
    const count = (this.keyCounts.get(key) ?? 0) + 1;
    this.keyCounts.set(key, count);
    return `${key} ${count}`;
  }
}

function indentOf({ sourceLine = '' }: Position): string {
  return sourceLine.slice(0, sourceLine.length - sourceLine.trimStart().length);
}

import type { SourceFile } from '@gpuc/ir';
import { applySplices, type Splice } from '@gpuc/ir/format';
import type { CodeInstruction } from '../code/instruction.js';
import type { Origin } from '../expand/origin.js';
import { operandRanges } from './spelling.js';

/** A line that edits have added, with the instruction that each expansion of it gives. */
export interface AddedLine {
  text: string;
  readonly copies: CodeInstruction[];
  /** The list of lines that it stands in. */
  readonly list: AddedLine[];
  /** It is an `s_nop` that only keeps a distance. */
  filler: boolean;
}

/** What edits have done to one written statement. */
export class LineChange {
  /** By the bytes of the statement that come first, which is 0 but inside a `.long`. */
  readonly before = new Map<number, AddedLine[]>();
  readonly after: AddedLine[] = [];
  /** The statement's new text; empty once it is erased. */
  text: string | undefined = undefined;
}

export function writtenText(origin: Origin): string {
  return origin.file.text.slice(origin.head ?? origin.start, origin.end);
}

/** The source with the changes made; `texts` overrides statements; `islands` go first of all. */
export function printChanges(
  source: SourceFile,
  changes: ReadonlyMap<Origin, LineChange>,
  texts: ReadonlyMap<Origin, string>,
  islands: ReadonlyMap<Origin, readonly string[]>,
): string {
  const splices: Splice[] = [];
  for (const origin of new Set([...changes.keys(), ...texts.keys(), ...islands.keys()])) {
    const change = changes.get(origin) ?? new LineChange();
    splices.push(spliceFor(origin, change, texts.get(origin) ?? change.text, islands.get(origin)));
  }
  return applySplices(source.text, splices);
}

function spliceFor(
  origin: Origin,
  change: LineChange,
  newText: string | undefined,
  island: readonly string[] = [],
): Splice {
  const { text, newline } = origin.file;
  const head = origin.head ?? origin.start;
  const lineStart = text.lastIndexOf('\n', head - 1) + 1;
  const lineEnd = endOfLine(text, origin.end);
  const lead = text.slice(lineStart, head);
  const alone = lead.trim() === '';
  const indent = alone ? lead : lead.replace(/[^\t]/g, ' ');
  const indented = (line: string): string => (line.endsWith(':') ? line : indent + line);
  const linesOf = (added: readonly AddedLine[] = []): string[] =>
    added.map((line) => indented(line.text));

  const before = [...island.map(indented), ...linesOf(change.before.get(0))];
  const after = linesOf(change.after);
  const statement = splitWords(newText ?? writtenText(origin), change, (added) =>
    ['', ...linesOf(added), indent].join(newline),
  );
  const tail = text.slice(origin.end, lineEnd);
  const own = statement === '' ? (lead + tail.trimStart()).trimEnd() : lead + statement + tail;
  let lines = [...before, ...(own === '' ? [] : [own]), ...after];
  if (!alone && before.length > 0) {
    // What is inserted must follow the labels, and the statement keeps its column.
    const rest = (indent + statement + tail).trimEnd();
    lines = [lead + before[0].trimStart(), ...before.slice(1), ...(rest ? [rest] : []), ...after];
  }
  const end = lines.length > 0 ? lineEnd : text.indexOf('\n', lineEnd) + 1 || text.length;
  return { start: lineStart, end, text: lines.join(newline) };
}

/** Breaks a `.long` where lines were added between its words. */
function splitWords(
  statement: string,
  { before }: LineChange,
  between: (added: readonly AddedLine[]) => string,
): string {
  const cuts = [...before].filter(([bytes, added]) => bytes > 0 && added.length > 0);
  if (cuts.length === 0) return statement;
  const words = operandRanges(statement);
  const directive = statement.slice(0, words[0].start);
  return applySplices(
    statement,
    cuts.map(([bytes, added]) => ({
      start: words[bytes / 4 - 1].end,
      end: words[bytes / 4].start,
      text: between(added) + directive,
    })),
  );
}

/** Where the line of a statement ends, past any comment that runs over several lines. */
function endOfLine(text: string, from: number): number {
  const rest = /(?:[ \t]*\/\*[^]*?\*\/)*[^\n]*/y;
  rest.lastIndex = from;
  rest.test(text);
  return text[rest.lastIndex - 1] === '\r' ? rest.lastIndex - 1 : rest.lastIndex;
}

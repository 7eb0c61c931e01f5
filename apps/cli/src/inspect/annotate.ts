// The source, with each line's figures in the margin.
import { printable } from '../output/text.js';
import { aligned, oneLine, originOf, shortPlace } from './layout.js';
import type { ColumnHead, FunctionReport, Inspection, LineReport, Place } from './report.js';
import { detailText, summaryText, type TextStyle } from './text.js';

interface Row {
  readonly place: string;
  readonly text: string;
  readonly line: LineReport | undefined;
  /** What the text itself does not tell. */
  readonly gloss: string | undefined;
}

/** The first and the last of some lines. */
type Span = readonly [number, number];

/**
 * With `isWhole` a function's file is shown from its first line to its last, else just the function.
 * Code that it takes from other files follows, under their names.
 */
export function annotatedText(
  { functions, sources }: Inspection,
  isWhole: boolean,
  style: TextStyle,
): string[] {
  const texts = new Map(sources.map(({ file, lines }) => [file, lines]));
  return [...byFile(functions)].flatMap(([home, reports]) => {
    const ordered = texts.has(home) ? reports.toSorted((a, b) => startOf(a) - startOf(b)) : reports;
    return ordered.map((report, at) => {
      const limit = at + 1 < ordered.length ? startOf(ordered[at + 1]) - 1 : Infinity;
      const listings = [...byFile(report.lines)].map(([file, lines]) => {
        const [first, last] = [lines[0].location.line, lines[lines.length - 1].location.line];
        const own: Span = isWhole
          ? [at === 0 ? 1 : startOf(report), Math.max(limit, last)]
          : [startOf(report), last];
        const text = texts.get(file);
        const rows = text
          ? sourceRows(lines, text, file === home ? own : [first, last])
          : ownRows(lines);
        const heading = file === home ? '' : `${style.paint('bold', oneLine(file))}\n`;
        return `\n${heading}${listing(report, rows, style)}`;
      });
      return summaryText(report, style) + listings.join('');
    });
  });
}

function byFile<T extends { readonly location: Place }>(items: readonly T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const { file } = item.location;
    if (groups.get(file)?.push(item) === undefined) groups.set(file, [item]);
  }
  return groups;
}

function startOf({ location, lines }: FunctionReport): number {
  const first = lines.find((line) => line.location.file === location.file);
  return Math.min(location.line || Infinity, first?.location.line ?? Infinity);
}

function sourceRows(
  lines: readonly LineReport[],
  text: readonly string[],
  [first, last]: Span,
): Row[] {
  const byNumber = new Map(lines.map((line) => [line.location.line, line]));
  return text.slice(first - 1, last).map((own, at) => {
    const line = byNumber.get(first + at);
    // A line that spells its instruction as data does not name it.
    const isSpelt =
      line === undefined || own.toLowerCase().includes(line.text.split(/\s/, 1)[0].toLowerCase());
    return { place: String(first + at), text: own, line, gloss: isSpelt ? undefined : line.text };
  });
}

/** Machine code has only its instructions to show, and where debug information moves to another line. */
function ownRows(lines: readonly LineReport[]): Row[] {
  const origins = lines.map(({ location }) => originOf(location));
  return lines.map((line, at) => ({
    place: shortPlace(line.location),
    text: line.text,
    line,
    gloss: origins[at] === origins[at - 1] ? undefined : origins[at],
  }));
}

function listing(report: FunctionReport, rows: readonly Row[], { paint }: TextStyle): string {
  const columns = report.columns.filter(({ name }) =>
    report.lines.some(({ values }) => values[name]),
  );
  const cellsOf = (line: LineReport | undefined): string[] =>
    columns.map(({ name, isCost }) => {
      const value = line?.values[name];
      return value === undefined || (isCost && value === 0) ? '' : String(value);
    });
  const [head, ...margins] = aligned(
    [
      [report.location.binary ? 'offset' : 'line', ...columns.map(({ title }) => oneLine(title))],
      ...rows.map(({ place, line }) => [place, ...cellsOf(line)]),
    ],
    [],
  );
  const body = rows.map(({ text, line, gloss }, at) => {
    const notes = [gloss && oneLine(gloss), line && notesOn(line, columns)]
      .filter(Boolean)
      .join('; ');
    const shown = `${margins[at]} | ${printable(text)}`.trimEnd();
    return notes === '' ? `${shown}\n` : `${shown}  ${paint('dim', `<- ${notes}`)}\n`;
  });
  return `${paint('bold', head)} |\n${body.join('')}`;
}

function notesOn({ details, location }: LineReport, columns: readonly ColumnHead[]): string {
  if (details === undefined) return '';
  return columns
    .map(({ name }) => detailText(details[name], location, true))
    .filter(Boolean)
    .join('; ');
}

// The source, with each line's figures in the margin.
import { printable } from '../output/text.js';
import { aligned, oneLine, shortPlace } from './layout.js';
import type { ColumnHead, FunctionReport, Inspection, LineReport, Place } from './report.js';
import { detailText, summaryText, type TextStyle } from './text.js';

interface Row {
  readonly place: string;
  readonly text: string;
  readonly line: LineReport | undefined;
}

/** With `isWhole` the file is shown from its first line to its last, else just the functions. */
export function annotatedText(
  inspection: Inspection,
  isWhole: boolean,
  style: TextStyle,
): string[] {
  const { functions, source } = inspection;
  const text = source?.replace(/(\r\n?|\n)$/, '').split(/\r\n?|\n/);
  const startOf = ({ location, lines }: FunctionReport): number =>
    Math.min(location.line || Infinity, lines.at(0)?.location.line ?? Infinity);
  const ordered = text ? functions.toSorted((a, b) => startOf(a) - startOf(b)) : functions;
  return ordered.map((report, at) => {
    const { lines, location } = report;
    const isInText =
      text !== undefined && lines.every((line) => line.location.file === location.file);
    const end = lines.at(-1)?.location.line ?? location.line;
    const next = at + 1 < ordered.length ? startOf(ordered[at + 1]) - 1 : (text?.length ?? 0);
    const span = isWhole
      ? [at === 0 ? 1 : startOf(report), Math.max(next, end)]
      : [startOf(report), end];
    const rows = isInText ? sourceRows(report, text, span) : ownRows(report);
    return `${summaryText(report, style)}\n${listing(report, rows, style)}`;
  });
}

function sourceRows(
  { lines }: FunctionReport,
  text: readonly string[],
  [first, last]: number[],
): Row[] {
  const byNumber = new Map(lines.map((line) => [line.location.line, line]));
  return text
    .slice(first - 1, last)
    .map((own, at) => ({ place: String(first + at), text: own, line: byNumber.get(first + at) }));
}

/** Machine code, and text that a preprocessor has made, have only their instructions to show. */
function ownRows({ lines, location }: FunctionReport): Row[] {
  return lines.map((line) => ({
    place: shortPlace(line.location, location),
    text: line.text,
    line,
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
  const body = rows.map(({ text, line }, at) => {
    const notes = line === undefined ? '' : notesOn(line, columns, report.location);
    const shown = `${margins[at]} | ${printable(text)}`.trimEnd();
    return notes === '' ? `${shown}\n` : `${shown}  ${paint('dim', `<- ${notes}`)}\n`;
  });
  return `${paint('bold', head)} |\n${body.join('')}`;
}

function notesOn({ details }: LineReport, columns: readonly ColumnHead[], within: Place): string {
  if (details === undefined) return '';
  return columns
    .map(({ name }) => detailText(details[name], within, true))
    .filter(Boolean)
    .join('; ');
}

// A function's report for the terminal.
import type { JsonValue } from '@gpuc/ir';
import type { Paint } from '../output/text.js';
import { aligned, cellText, clip, fitted, hanging, headingOf, oneLine } from './layout.js';
import { originOf, placeInWords, shortPlace } from './layout.js';
import { costliestFirst, type Ranked } from './ranking.js';
import { figureAt } from './report.js';
import type {
  ColumnHead,
  Detail,
  FunctionReport,
  LineReport,
  LoopReport,
  Place,
} from './report.js';

export interface TextStyle {
  readonly width: number;
  readonly paint: Paint;
  /** How many loops, and lines of each cost, to list. */
  readonly top: number;
}

const INDENT = '  ';

/** The kinds of instruction that the table of loops has room for. */
const MIX = ['valu', 'salu', 'matrix', 'vmem', 'smem', 'lds'];
const SHARES = [
  ['matrixShare', 'matrix%'],
  ['waitShare', 'wait%'],
];
const LOOP_FIGURES = ['instructions', 'mix', 'cycles', 'share', ...SHARES.map(([name]) => name)];

export function functionText(report: FunctionReport, style: TextStyle): string {
  const costs = report.columns.filter(({ isCost }) => isCost);
  return [
    summaryText(report, style),
    loopsText(report, style),
    ...costs.map((column) => costliestText(report, column, style)),
  ].join('');
}

export function summaryText(report: FunctionReport, { width, paint }: TextStyle): string {
  const labels = aligned(
    report.summary.map(({ label }) => [oneLine(label)]),
    [0],
  );
  const rows = report.summary.map(({ text }, at) =>
    hanging(`${INDENT}${labels[at]}  `, text, width),
  );
  return `${paint('bold', headingOf(report))}\n${rows.join('')}`;
}

/** What a table says of one place: a row, and perhaps notes under it. */
interface Entry {
  readonly file: string;
  readonly lines: readonly string[];
}

/** A path would leave no room in a row, so it stands above the rows that are in another file. */
function section(
  title: string,
  head: string,
  entries: readonly Entry[],
  { file: home }: Place,
  { width, paint }: TextStyle,
): string {
  const row = (line: string): string => `${clip(`${INDENT}${INDENT}${line}`.trimEnd(), width)}\n`;
  const body = entries.flatMap(({ file, lines }, at) => {
    const isSameFile = file === (at === 0 ? home : entries[at - 1].file);
    return [isSameFile ? '' : `${INDENT}in ${oneLine(file)}\n`, ...lines.map(row)];
  });
  return `\n${paint('bold', hanging(INDENT, title, width).trimEnd())}\n${row(head)}${body.join('')}`;
}

/** The start of a heading over only some of the rows. */
function selection(shown: number, adjective: string, all: number): string {
  return shown === all ? '' : `the ${shown > 1 ? `${shown} ` : ''}${adjective} of ${all} `;
}

function placeTitle({ location }: FunctionReport): string {
  return location.binary ? 'offset' : 'line';
}

function loopsText(report: FunctionReport, style: TextStyle): string {
  const { loops, location } = report;
  if (loops.length === 0 || style.top === 0) return '';
  const numberAt = (loop: LoopReport, path: string): number =>
    Number(figureAt(loop.figures, path)) || 0;
  const hottest = new Set(
    loops.toSorted((a, b) => numberAt(b, 'share') - numberAt(a, 'share')).slice(0, style.top),
  );
  const shown = loops.filter((loop) => hottest.has(loop));
  const kinds = MIX.filter((kind) => shown.some((loop) => numberAt(loop, `mix.${kind}`) > 0));
  const shares = SHARES.filter(([name]) => name !== 'matrixShare' || kinds.includes('matrix'));
  const added = [...new Set(shown.flatMap(({ figures }) => Object.keys(figures)))].filter(
    (name) => !LOOP_FIGURES.includes(name),
  );
  const percent = (share: JsonValue | undefined): string =>
    typeof share === 'number' ? `${Math.round(share * 100)}%` : '-';
  const draw = (omitted: readonly string[]): string[] => {
    const kept = kinds.filter((kind) => !omitted.includes(kind));
    const head = [placeTitle(report), 'depth', 'instrs', ...kept, 'cycles'];
    const rows = shown.map(({ location: place, depth, figures }) => [
      shortPlace(place),
      String(depth),
      ...['instructions', ...kept.map((kind) => `mix.${kind}`), 'cycles'].map((path) =>
        cellText(figureAt(figures, path)),
      ),
      ...shares.map(([name]) => percent(figures[name])),
      ...added.map((name) => cellText(figures[name])),
    ]);
    return aligned(
      [[...head, ...shares.map(([, title]) => title), ...added.map(oneLine)], ...rows],
      [],
    );
  };
  const countOf = (kind: string): number =>
    shown.reduce((sum, loop) => sum + numberAt(loop, `mix.${kind}`), 0);
  const rarestFirst = kinds.toSorted((a, b) => countOf(a) - countOf(b));
  const [head, ...rows] = fitted(draw, rarestFirst, style.width - 2 * INDENT.length);
  const which = selection(shown.length, 'hottest', loops.length);
  return section(
    `${which}loops, with the modelled cycles of one trip`,
    head,
    shown.map(({ location: { file } }, at) => ({ file, lines: [rows[at]] })),
    location,
    style,
  );
}

function costliestText(report: FunctionReport, column: ColumnHead, style: TextStyle): string {
  const { name, title } = column;
  const costly = report.lines.filter(({ values }) => values[name] > 0);
  const rankOf = ({ loopDepth, weights, values }: LineReport): Ranked => ({
    depth: loopDepth,
    weight: weights?.[name] ?? values[name],
    value: values[name],
  });
  const shown = costly.toSorted((a, b) => costliestFirst(rankOf(a), rankOf(b))).slice(0, style.top);
  if (shown.length === 0) return '';
  // The depth is there to explain the order.
  const hasDepths = shown.some(({ loopDepth }) => loopDepth !== shown[0].loopDepth);
  const [head, ...numbers] = aligned(
    [
      [placeTitle(report), ...(hasDepths ? ['depth'] : []), oneLine(title)],
      ...shown.map(({ location, values, loopDepth }) => [
        shortPlace(location),
        ...(hasDepths ? [String(loopDepth)] : []),
        String(values[name]),
      ]),
    ],
    [],
  );
  const entries = shown.map(({ text, details, location }, at) => {
    const why = detailText(details?.[name], location);
    const below = [why, originOf(location)]
      .filter(Boolean)
      .map((note) => `${' '.repeat(head.length)}    ${note}`);
    return { file: location.file, lines: [`${numbers[at]}  ${oneLine(text)}`, ...below] };
  });
  const which = selection(shown.length, 'costliest', costly.length);
  return section(
    `${which}lines with ${oneLine(column.description ?? title)}`,
    head,
    entries,
    report.location,
    style,
  );
}

/** The note, and the weightiest cause. */
export function detailText(detail: Detail | undefined, within: Place, isBrief = false): string {
  const cause = detail?.causes?.at(0);
  const place = cause && placeInWords(cause.location, within);
  const behind = cause && (isBrief ? place : `${place}: ${cause.text}`);
  const why = oneLine([detail?.note, behind].filter(Boolean).join(' '));
  if (detail?.sumOf === undefined) return why;
  return `sum of ${detail.sumOf}${why === '' ? ' instructions' : `; the worst: ${why}`}`;
}

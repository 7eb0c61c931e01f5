// A function's report for the terminal.
import type { JsonValue } from '@gpuc/ir';
import type { Paint } from '../output/text.js';
import { aligned, cellText, clip, hanging, headingOf, oneLine, shortPlace } from './layout.js';
import { figureAt } from './report.js';
import type { ColumnHead, Detail, FunctionReport, LoopReport, Place } from './report.js';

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

function section(title: string, lines: readonly string[], { width, paint }: TextStyle): string {
  const body = lines.map((line) => `${clip(`${INDENT}${INDENT}${line}`.trimEnd(), width)}\n`);
  return `\n${INDENT}${paint('bold', title)}\n${body.join('')}`;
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
  const head = [placeTitle(report), 'depth', 'instrs', ...kinds, 'cycles'];
  const rows = shown.map(({ location: place, depth, figures }) => [
    shortPlace(place, location),
    String(depth),
    ...['instructions', ...kinds.map((kind) => `mix.${kind}`), 'cycles'].map((path) =>
      cellText(figureAt(figures, path)),
    ),
    ...shares.map(([name]) => percent(figures[name])),
    ...added.map((name) => cellText(figures[name])),
  ]);
  const titles = [...head, ...shares.map(([, title]) => title), ...added.map(oneLine)];
  const which = selection(shown.length, 'hottest', loops.length);
  return section(
    `${which}loops, with the modelled cycles of one trip`,
    aligned([titles, ...rows], []),
    style,
  );
}

function costliestText(report: FunctionReport, column: ColumnHead, style: TextStyle): string {
  const { name, title } = column;
  const costly = report.lines.filter(({ values }) => values[name] > 0);
  const shown = costly.toSorted((a, b) => b.values[name] - a.values[name]).slice(0, style.top);
  if (shown.length === 0) return '';
  const [head, ...numbers] = aligned(
    [
      [placeTitle(report), oneLine(title)],
      ...shown.map(({ location, values }) => [
        shortPlace(location, report.location),
        String(values[name]),
      ]),
    ],
    [],
  );
  const lines = shown.flatMap(({ text, details, location }, at) => {
    const why = detailText(details?.[name], report.location);
    const origin =
      location.source && `from ${oneLine(location.source.file)}:${location.source.line}`;
    const below = [why, origin]
      .filter(Boolean)
      .map((note) => `${' '.repeat(head.length)}    ${note}`);
    return [`${numbers[at]}  ${oneLine(text)}`, ...below];
  });
  const which = selection(shown.length, 'costliest', costly.length);
  return section(
    `${which}lines with ${oneLine(column.description ?? title)}`,
    [head, ...lines],
    style,
  );
}

/** The note, and the weightiest cause. */
export function detailText(detail: Detail | undefined, within: Place, isBrief = false): string {
  const cause = detail?.causes?.at(0);
  const place =
    cause && `${cause.location.binary ? '' : 'line '}${shortPlace(cause.location, within)}`;
  const behind = cause && (isBrief ? place : `${place}: ${cause.text}`);
  return oneLine([detail?.note, behind].filter(Boolean).join(' '));
}

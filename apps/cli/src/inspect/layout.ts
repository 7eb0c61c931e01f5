// Tables and sentences that fit a terminal.
import { basename } from 'node:path';
import type { JsonValue } from '@gpuc/ir';
import { hexOffset } from '../output/places.js';
import { stdout } from '../output/streams.js';
import { printable } from '../output/text.js';
import type { FunctionReport, Place } from './report.js';

const USUAL_WIDTH = 100;
const LEAST_WIDTH = 40;

export function terminalWidth(): number {
  const stated = Number(process.env.COLUMNS) || (stdout.isTerminal ? process.stdout.columns : 0);
  return Math.max(stated || USUAL_WIDTH, LEAST_WIDTH);
}

/** Users' text as one line, which can't steer the terminal. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim());
}

export function clip(text: string, width: number): string {
  return text.length <= width ? text : `${text.slice(0, Math.max(width - 3, 1))}...`;
}

/** `text` after `head`, broken between words, with the later lines indented as far. */
export function hanging(head: string, text: string, width: number): string {
  const room = Math.max(width - head.length, LEAST_WIDTH / 2);
  const pieces = oneLine(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? [];
  return `${head}${pieces.join(`\n${' '.repeat(head.length)}`)}\n`;
}

/** Each row as a line. The columns listed in `texts` are set to the left, the others to the right. */
export function aligned(rows: readonly (readonly string[])[], texts: readonly number[]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
  const set = (cell: string, at: number): string =>
    texts.includes(at) ? cell.padEnd(widths[at]) : cell.padStart(widths[at]);
  return rows.map((row) => row.map(set).join('  '));
}

export function cellText(value: JsonValue | undefined): string {
  return typeof value === 'number'
    ? String(value)
    : typeof value === 'string'
      ? oneLine(value)
      : '-';
}

/** A line's number; an offset in machine code. */
export function shortPlace({ line, binary }: Place): string {
  return binary === undefined ? String(line) : hexOffset(binary.offset);
}

/** With its file's name, if it is not in the file of `within`. */
export function placeInWords(place: Place, within: Place): string {
  const { file, line, binary } = place;
  if (binary !== undefined) return shortPlace(place);
  return file === within.file ? `line ${line}` : `${oneLine(basename(file))}:${line}`;
}

/** The line that debug information gives. */
export function originOf({ source }: Place): string | undefined {
  return source && `from ${oneLine(source.file)}:${source.line}`;
}

/** The table as `draw` gives it once enough of the `spare` columns are left out, the first of them first. */
export function fitted(
  draw: (omitted: readonly string[]) => string[],
  spare: readonly string[],
  width: number,
): string[] {
  for (let count = 0; ; count++) {
    const lines = draw(spare.slice(0, count));
    if (count === spare.length || lines[0].length <= width) return lines;
  }
}

export function headingOf(
  report: Omit<FunctionReport, 'summary' | 'columns' | 'loops' | 'lines'>,
): string {
  const { name, demangled, member, target, variant, location, figures } = report;
  const place = location.line > 0 ? `${location.file}:${location.line}` : location.file;
  const facts = [
    target ?? (typeof figures.chip === 'string' ? figures.chip : undefined),
    variant === figures.chip ? undefined : variant,
    member && `in ${member}`,
    figures.isKernel === false && 'not a kernel',
  ].filter(Boolean);
  return oneLine(
    `${place}: ${demangled ?? name}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`,
  );
}

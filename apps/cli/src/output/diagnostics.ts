import { wholeFile } from '@gpuc/ir';
import type { Diagnostic, DiagnosticNote, Location, Position, Severity } from '@gpuc/ir';
import { binaryPlaceText, hexOffset, instancesText, linePlaceOf } from './places.js';
import { stderr } from './streams.js';
import { painter, printable, type Paint, type Style } from './text.js';

const SEVERITY_STYLES: Record<Severity, Style> = { error: 'red', warning: 'magenta', note: 'cyan' };

/** A longer source line is cut down to the part around its caret. */
const MAX_LINE_WIDTH = 200;
/** A longer path or macro stack is shown by its two ends. */
const MAX_STEPS = 12;

export function showDiagnostics(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length === 0) return;
  const paint = painter(stderr.hasColour);
  stderr.write(diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, paint)).join(''));
}

export function renderDiagnostic(diagnostic: Diagnostic, paint: Paint): string {
  const { severity, rule, message, location, notes = [], path = [] } = diagnostic;
  const note = (text: string, at: Location | undefined): string =>
    heading('note', text, at ?? location, paint) + code(at, false, paint);
  const elsewhere = instancesText(diagnostic);
  const expansions = (at: Location | undefined): string =>
    abridged(at?.macroStack ?? [], ({ name, position }) => note(`in ${name}`, position), paint);
  const step = ({ message: text, location: at }: DiagnosticNote): string =>
    heading(
      'note',
      `path: ${text}${at?.binary ? ` (${hexOffset(at.binary.offset)})` : ''}`,
      at ?? location,
      paint,
    );
  // A path that only goes from a note's place to the diagnostic's own says nothing new.
  const shown = [location, ...notes.map((each) => each.location ?? location)].map(keyOf);
  const isShown = (each: DiagnosticNote): boolean => shown.includes(keyOf(each.location));
  return [
    heading(severity, `${message} [${rule}]`, location, paint),
    code(location, true, paint),
    expansions(location),
    ...notes.map((each) => note(each.message, each.location) + expansions(each.location)),
    abridged(path.every(isShown) ? [] : path, step, paint),
    elsewhere === undefined
      ? ''
      : heading('note', elsewhere, wholeFile(location?.file ?? ''), paint),
  ].join('');
}

function keyOf(location: Location | undefined): string {
  return `${placeOf(location)} ${location?.binary?.address ?? ''}`;
}

/** What stands under a heading: its line, and then the same place in the source or in machine code. */
function code(location: Location | undefined, isFinding: boolean, paint: Paint): string {
  if (location === undefined) return '';
  const { binary, source, file } = location;
  const own = excerpt(linePlaceOf(location), paint);
  if (binary === undefined) {
    return source
      ? own + heading('note', 'compiled from here', source, paint) + excerpt(source, paint)
      : own;
  }
  const lines = binary.around
    .filter(({ offset }) => isFinding || offset === binary.offset)
    .map(({ offset, text }) => {
      const mark = isFinding && offset === binary.offset ? paint('green', '>') : ' ';
      return `${mark} ${hexOffset(offset).padStart(8)}  ${printable(text)}\n`;
    });
  const place = isFinding ? heading('note', binaryPlaceText(binary), wholeFile(file), paint) : '';
  return own + place + lines.join('');
}

export function placeOf(position: Location | undefined): string {
  if (position === undefined) return 'gpuc';
  const { file, line, column } = linePlaceOf(position);
  return printable(line > 0 ? `${file}:${line}:${Math.max(column, 1)}` : file);
}

function heading(severity: Severity, text: string, at: Position | undefined, paint: Paint): string {
  const label = paint(SEVERITY_STYLES[severity], `${severity}:`);
  return `${paint('bold', `${placeOf(at)}:`)} ${label} ${printable(text)}\n`;
}

/** The source line, and a caret under the column. */
function excerpt(position: Position | undefined, paint: Paint): string {
  if (position?.sourceLine === undefined || position.line === 0) return '';
  const [before, after] = splitAtColumn(position);
  // Tabs are kept, so that the caret lines up at any tab width.
  const indent = before.replace(/[^\t]/gu, ' ');
  return `${printable(before + after)}\n${indent}${paint('green', '^')}\n`;
}

/** The source line before its column and from it on, cut down if it is long. */
export function splitAtColumn(position: Position): [string, string] {
  const { sourceLine = '' } = position;
  const column = Math.max(position.column - 1, 0);
  const fits = sourceLine.length <= MAX_LINE_WIDTH;
  const start = fits ? 0 : Math.max(column - MAX_LINE_WIDTH / 2, 0);
  const end = start + MAX_LINE_WIDTH;
  const before = (start > 0 ? '...' : '') + sourceLine.slice(start, column);
  const after = sourceLine.slice(column, end) + (end < sourceLine.length ? '...' : '');
  return [before, after];
}

function abridged<Step>(
  steps: readonly Step[],
  render: (step: Step) => string,
  paint: Paint,
): string {
  if (steps.length <= MAX_STEPS) return steps.map(render).join('');
  const kept = MAX_STEPS / 2 - 1;
  const gap = paint('dim', `(${steps.length - 2 * kept} more steps; --format=json has them all)`);
  return [...steps.slice(0, kept).map(render), `${gap}\n`, ...steps.slice(-kept).map(render)].join(
    '',
  );
}

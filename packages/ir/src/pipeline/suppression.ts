import type { Diagnostic } from '../diagnostic.js';
import type { Location, Position } from '../source/source-file.js';

export const MARKER_WORD = 'gpuc-ignore';
const MARKER = /(gpuc-ignore\s*[:[]\s*)([\w-]+(?:\s*,\s*[\w-]+)*)/g;

/** One rule's name in a `gpuc-ignore` comment. */
export interface Suppression {
  readonly rule: string;
  readonly position: Position;
}

/**
 * Whether a `gpuc-ignore: RULE` comment silences a finding. It may stand on the reported line or,
 * for an instruction in a macro, on any line of the macro stack, or on the line it was compiled from.
 */
export function isSuppressed({ rule, location }: Diagnostic): boolean {
  return suppressionsAt(location).some((suppression) => suppression.rule === rule);
}

export function suppressionsAt(location: Location | undefined): Suppression[] {
  if (location === undefined) return [];
  return positionsOf(location).flatMap(suppressionsOnLine);
}

/** A location's own line, each line of its macro stack, and its line in any other text. */
export function positionsOf(location: Location): Position[] {
  const { macroStack = [], source, preprocessed } = location;
  const positions = [location, ...macroStack.map((frame) => frame.position), source, preprocessed];
  return positions.filter((position) => position !== undefined);
}

export function suppressionsOnLine({ file, line, sourceLine = '' }: Position): Suppression[] {
  if (!sourceLine.includes(MARKER_WORD)) return [];
  return [...sourceLine.matchAll(MARKER)].flatMap(({ index, 1: marker, 2: names }) =>
    [...names.matchAll(/[\w-]+/g)].map((name) => ({
      rule: name[0],
      position: { file, line, column: index + marker.length + name.index + 1, sourceLine },
    })),
  );
}

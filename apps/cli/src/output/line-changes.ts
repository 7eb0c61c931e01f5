import { diffArrays } from 'diff';

/** The old lines in [oldStart, oldEnd) become the new lines in [newStart, newEnd). */
export interface Change {
  readonly oldStart: number;
  readonly oldEnd: number;
  readonly newStart: number;
  readonly newEnd: number;
}

type Lines = readonly string[];

/** This many equal lines in a row show that the two texts are in step again. */
const ANCHOR_LINES = 4;
const MAX_EXACT_EDITS = 300;

/**
 * A shortest diff costs the square of the number of edits, and a pass may make 100,000. So the
 * texts are first cut, in linear time, wherever they agree, and only the pieces are diffed exactly.
 */
export function lineChanges(before: Lines, after: Lines): Change[] {
  const whole = { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length };
  return split(before, after, whole, ANCHOR_LINES).flatMap(
    (piece) => exactChanges(before, after, piece) ?? split(before, after, piece, 1),
  );
}

function split(before: Lines, after: Lines, range: Change, anchorLines: number): Change[] {
  const pieces: Change[] = [];
  let { oldStart, newStart } = range;
  const { oldEnd, newEnd } = range;
  while (oldStart < oldEnd || newStart < newEnd) {
    if (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart]) {
      oldStart++;
      newStart++;
      continue;
    }
    const piece = upToAnchor(before, after, { oldStart, oldEnd, newStart, newEnd }, anchorLines);
    pieces.push(piece);
    ({ oldEnd: oldStart, newEnd: newStart } = piece);
  }
  return pieces;
}

/** Shortens a range so that it ends at the nearest run of lines that both texts hold. */
function upToAnchor(before: Lines, after: Lines, range: Change, anchorLines: number): Change {
  const seenBefore = new Map<string, number>();
  const seenAfter = new Map<string, number>();
  const visit = (lines: Lines, at: number, seen: Map<string, number>): string => {
    const anchor = lines.slice(at, at + anchorLines).join('');
    if (!seen.has(anchor)) seen.set(anchor, at);
    return anchor;
  };
  let { oldStart: oldAt, newStart: newAt } = range;
  for (; oldAt < range.oldEnd || newAt < range.newEnd; oldAt++, newAt++) {
    const newEnd =
      oldAt < range.oldEnd ? seenAfter.get(visit(before, oldAt, seenBefore)) : undefined;
    const oldEnd =
      newAt < range.newEnd ? seenBefore.get(visit(after, newAt, seenAfter)) : undefined;
    if (oldEnd !== undefined) return { ...range, oldEnd, newEnd: newAt };
    if (newEnd !== undefined) return { ...range, oldEnd: oldAt, newEnd };
  }
  return range;
}

function exactChanges(before: Lines, after: Lines, piece: Change): Change[] | undefined {
  const parts = diffArrays(
    before.slice(piece.oldStart, piece.oldEnd),
    after.slice(piece.newStart, piece.newEnd),
    { maxEditLength: MAX_EXACT_EDITS },
  );
  let { oldStart, newStart } = piece;
  return parts?.flatMap(({ added, removed, count }) => {
    const oldEnd = added ? oldStart : oldStart + count;
    const newEnd = removed ? newStart : newStart + count;
    const change = { oldStart, oldEnd, newStart, newEnd };
    [oldStart, newStart] = [oldEnd, newEnd];
    return added || removed ? [change] : [];
  });
}

/** Replaces the text from `start` up to `end`. An insertion has `start === end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Copies `text` with the splices applied. Insertions at one offset keep the order given. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let copied = 0;
  for (const splice of inOrder(splices)) {
    if (splice.start < copied) throw new Error(`two edits overlap at offset ${splice.start}`);
    result += text.slice(copied, splice.start) + splice.text;
    copied = splice.end;
  }
  return result + text.slice(copied);
}

/** The same for one stretch of the text. An insertion that lies after it goes at its end. */
export function applyWithin(
  text: string,
  from: number,
  to: number,
  splices: readonly Splice[],
): string {
  const moved = splices.map((splice) => ({
    ...splice,
    start: splice.start - from,
    end: splice.end - from,
  }));
  return applySplices(text.slice(from, to), moved);
}

export function inOrder(splices: readonly Splice[]): Splice[] {
  return splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

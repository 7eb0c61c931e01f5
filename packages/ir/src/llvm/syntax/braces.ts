import { Finder } from '../../source/finder.js';

/**
 * Passes over the bodies of a text, first to last. Searching for each character on its own is many
 * times faster than searching for any of them.
 */
export class BraceMatcher {
  private readonly landmarks: readonly Finder[];
  private readonly lineEnds: readonly Finder[];

  constructor(
    private readonly text: string,
    private readonly limit: number,
  ) {
    this.landmarks = Array.from('{}";/', (character) => new Finder(text, character));
    this.lineEnds = Array.from('\n\r', (character) => new Finder(text, character));
  }

  /** The offset after the `}` that ends the body at `start`. */
  endOfBody(start: number): number | undefined {
    const { text, landmarks, limit } = this;
    let depth = 1;
    for (let at = nearest(landmarks, start); at < limit; at = nearest(landmarks, at)) {
      const found = text[at++];
      if (found === '{') depth++;
      else if (found === '}') {
        if (--depth === 0) return at;
      } else if (found === ';') at = nearest(this.lineEnds, at);
      else if (found === '"' || text[at] === '*') {
        const closer = found === '"' ? '"' : '*/';
        const close = text.indexOf(closer, found === '"' ? at : at + 1);
        if (close < 0) break;
        at = close + closer.length;
      }
    }
    return undefined;
  }
}

function nearest(landmarks: readonly Finder[], offset: number): number {
  let place = landmarks[0].from(offset);
  for (let at = 1; at < landmarks.length; at++) place = Math.min(place, landmarks[at].from(offset));
  return place;
}

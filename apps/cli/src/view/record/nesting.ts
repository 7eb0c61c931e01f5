// Puts each entry under the lines of the source that produce it.
import type { Position } from '@gpuc/ir';
import type { Entry } from './entries.js';

/** A line that produces an entry: its own, or the use of a macro around it. */
export interface Producer extends Position {
  /** What the line enters, such as `macro add_pair`, and the file where that is written. */
  readonly enters?: { readonly name: string; readonly file: string };
  /** Set on a producer that is no line, but stands for those from `line` to this one, run again. */
  readonly repeatsUpTo?: number;
}

export interface Nested {
  readonly entry: Entry;
  /** From the outermost. An entry without a line has those that its two neighbours share. */
  readonly producers: readonly Producer[];
}

export function nest(entries: readonly Entry[]): Nested[] {
  const chains = entries.map(producersOf);
  groupRepeats(chains.filter((chain) => chain !== undefined));
  const following: (Producer[] | undefined)[] = [...chains];
  for (let at = chains.length - 2; at >= 0; at--) following[at] ??= following[at + 1];
  let previous: readonly Producer[] = [];
  return entries.map((entry, at) => {
    const own = chains[at];
    if (own !== undefined) previous = own;
    return { entry, producers: own ?? sharedStart(previous, following[at] ?? []) };
  });
}

export function isSameProducer(a: Producer, b: Producer | undefined): boolean {
  return a.line === b?.line && a.file === b.file && a.repeatsUpTo === b.repeatsUpTo;
}

export function lineKey({ file, line }: Position): string {
  return `${file}:${line}`;
}

function producersOf({ shownAt }: Entry): Producer[] | undefined {
  if (shownAt === undefined) return undefined;
  const frames = shownAt.macroStack ?? [];
  return [shownAt, ...frames.map(({ position }) => position)].map((position, depth) => {
    const inner = frames.at(depth);
    if (inner === undefined) return position;
    return { ...position, enters: { name: inner.name, file: inner.position.file } };
  });
}

function sharedStart(a: readonly Producer[], b: readonly Producer[]): Producer[] {
  const end = a.findIndex((producer, depth) => !isSameProducer(producer, b.at(depth)));
  return a.slice(0, end < 0 ? a.length : end);
}

/**
 * The later trips of a repetition, and the later copies of a subroutine, come from lines that are
 * listed already. Each run of them gets one more producer, so that it folds.
 */
function groupRepeats(chains: readonly Producer[][]): void {
  const seen = new Set<string>();
  let run: { file: string; line: number; column: number; repeatsUpTo: number } | undefined;
  let previous: string | undefined;
  for (const chain of chains) {
    const { file, line } = chain[0];
    const key = lineKey(chain[0]);
    if (!seen.has(key)) run = undefined;
    else if (key !== previous && run?.file !== file)
      run = { file, line, column: 1, repeatsUpTo: 0 };
    seen.add(key);
    previous = key;
    if (run === undefined) continue;
    run.line = Math.min(run.line, line);
    run.repeatsUpTo = Math.max(run.repeatsUpTo, line);
    chain.unshift(run);
  }
}

import { NO_WAIT, type Counter, type WaitCounts } from '@gpuc/ir';

export function noWait(counters: readonly Counter[]): number[] {
  return counters.map(() => NO_WAIT);
}

export function waitsForAnything(counts: WaitCounts): boolean {
  return counts.some((count) => count !== NO_WAIT);
}

/** The loosest wait that covers both. */
export function stricter(a: WaitCounts | undefined, b: WaitCounts): WaitCounts {
  return a === undefined ? b : a.map((count, counter) => Math.min(count, b[counter]));
}

export function sameCounts(a: WaitCounts | undefined, b: WaitCounts | undefined): boolean {
  if (a === undefined || b === undefined) return a === b;
  return a.every((count, counter) => count === b[counter]);
}

/** As in `vmcnt(1) lgkmcnt(0)`. */
export function showCounts(counters: readonly Counter[], counts: WaitCounts): string {
  return counters
    .flatMap(({ name }, counter) =>
      counts[counter] === NO_WAIT ? [] : `${name}(${counts[counter]})`,
    )
    .join(' ');
}

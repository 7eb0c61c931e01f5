// The order of the costliest lines, in the terminal and on the page.

export interface Ranked {
  /** How many loops hold it. */
  readonly depth: number;
  readonly weight: number;
  readonly value: number;
}

/** No model knows a loop's trips, so whatever costs anything in one goes ahead of the code around it. */
export function costliestFirst(a: Ranked, b: Ranked): number {
  const levelOf = ({ depth, weight }: Ranked): number => (weight > 0 ? depth : -1);
  return levelOf(b) - levelOf(a) || b.weight - a.weight || b.value - a.value;
}

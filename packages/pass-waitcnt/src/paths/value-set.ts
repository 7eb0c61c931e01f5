import type { ValueSet } from '@gpuc/ir';

const MAX = 0xffffffff;

export const ANY_VALUE: ValueSet = [0, MAX];

export function intersect(a: ValueSet, b: ValueSet): ValueSet {
  const both: number[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const first = Math.max(a[i], b[j]);
    const last = Math.min(a[i + 1], b[j + 1]);
    if (first <= last) both.push(first, last);
    if (a[i + 1] < b[j + 1]) i += 2;
    else j += 2;
  }
  return both;
}

export function complement(set: ValueSet): ValueSet {
  const rest: number[] = [];
  let next = 0;
  for (let i = 0; i < set.length; i += 2) {
    if (set[i] > next) rest.push(next, set[i] - 1);
    next = set[i + 1] + 1;
  }
  if (next <= MAX) rest.push(next, MAX);
  return rest;
}

/** Adds to each value, wrapping round as 32-bit arithmetic does. */
export function shift(set: ValueSet, addend: number): ValueSet {
  const low: number[] = [];
  const wrapped: number[] = [];
  for (let i = 0; i < set.length; i += 2) {
    const [first, last] = [set[i] + addend, set[i + 1] + addend];
    if (first <= MAX) low.push(first, Math.min(last, MAX));
    if (last > MAX) wrapped.push(Math.max(first - MAX - 1, 0), last - MAX - 1);
  }
  // The two ends of the old range may now touch.
  const touch = wrapped.length > 0 && low.length > 0 && wrapped[wrapped.length - 1] + 1 === low[0];
  return touch ? [...wrapped.slice(0, -1), ...low.slice(1)] : [...wrapped, ...low];
}

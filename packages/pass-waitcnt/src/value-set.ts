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

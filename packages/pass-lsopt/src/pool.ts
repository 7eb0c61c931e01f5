import type { Group } from './timeline.js';

export function startOf(group: Group): number {
  return group.parts[0].offset;
}

export function endOf({ parts }: Group): number {
  const { offset, size } = parts[parts.length - 1];
  return offset + size;
}

export function compareGroups(a: Group, b: Group): number {
  return startOf(a) - startOf(b) || endOf(a) - endOf(b) || a.slot - b.slot;
}

/**
 * Groups sorted by extent and then by place, from which some are taken. Neighbours among those
 * that remain are found in near-constant time, however often an address repeats.
 */
export class Pool {
  readonly groups: readonly Group[];
  /** Union-find links, shifted by one so that both ends have a sentinel. */
  private readonly up: Int32Array;
  private readonly down: Int32Array;

  constructor(groups: readonly Group[]) {
    this.groups = groups.toSorted(compareGroups);
    this.up = new Int32Array(groups.length + 2).map((_, index) => index);
    this.down = this.up.slice();
  }

  take(index: number): void {
    this.up[index + 1]++;
    this.down[index + 1]--;
  }

  /** The first remaining index from `index` on; the pool's size if there is none. */
  atOrAfter(index: number): number {
    return find(this.up, index + 1) - 1;
  }

  /** The last remaining index up to `index`; -1 if there is none. */
  atOrBefore(index: number): number {
    return find(this.down, index + 1) - 1;
  }

  /** The first index, remaining or not, that does not sort before this extent and slot. */
  search(start: number, end: number, slot: number): number {
    let low = 0;
    for (let high = this.groups.length; low < high;) {
      const middle = (low + high) >> 1;
      const group = this.groups[middle];
      const order = startOf(group) - start || endOf(group) - end || group.slot - slot;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function find(links: Int32Array, from: number): number {
  let at = from;
  while (links[at] !== at) at = links[at] = links[links[at]];
  return at;
}

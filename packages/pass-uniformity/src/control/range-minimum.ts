export const ABSENT = 0x7fffffff;

/** A list of integers that tells the least in any range, in logarithmic time. */
export class RangeMinimum {
  private readonly tree: Int32Array;
  private readonly size: number;

  constructor(values: Int32Array) {
    const size = (this.size = values.length);
    const tree = (this.tree = new Int32Array(2 * size));
    tree.set(values, size);
    for (let at = size - 1; at > 0; at--) tree[at] = Math.min(tree[2 * at], tree[2 * at + 1]);
  }

  has(index: number): boolean {
    return this.tree[this.size + index] !== ABSENT;
  }

  remove(index: number): void {
    const { tree } = this;
    tree[this.size + index] = ABSENT;
    for (let at = (this.size + index) >> 1; at > 0; at >>= 1) {
      tree[at] = Math.min(tree[2 * at], tree[2 * at + 1]);
    }
  }

  /** Removes the integers below `limit` from `start` up to `end`, and returns their places in order. */
  takeBelow(limit: number, start: number, end: number): number[] {
    const places: number[] = [];
    const search = (low: number, high: number): void => {
      if (this.least(low, high - 1) >= limit) return;
      if (high - low === 1) return void places.push(low);
      search(low, (low + high) >> 1);
      search((low + high) >> 1, high);
    };
    search(start, end);
    for (const place of places) this.remove(place);
    return places;
  }

  /** From `first` to `last`, both included; `ABSENT` if there is none. */
  least(first: number, last: number): number {
    const { tree, size } = this;
    let least = ABSENT;
    for (
      let low = size + first, high = size + Math.min(last + 1, size);
      low < high;
      low >>= 1, high >>= 1
    ) {
      if (low % 2 === 1) least = Math.min(least, tree[low++]);
      if (high % 2 === 1) least = Math.min(least, tree[--high]);
    }
    return least;
  }
}

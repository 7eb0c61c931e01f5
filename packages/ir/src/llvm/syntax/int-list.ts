/** A growing list of integers, which gives the garbage collector nothing to copy. */
export class IntList {
  /** Valid up to `length`, and replaced as the list grows. */
  items = new Int32Array(256);
  length = 0;

  push(item: number): void {
    if (this.length === this.items.length) this.grow();
    this.items[this.length++] = item;
  }

  /** Adds places for the caller to fill, and gives the first. */
  extend(count: number): number {
    const first = this.length;
    while (first + count > this.items.length) this.grow();
    this.length += count;
    return first;
  }

  copy(): Int32Array {
    return this.items.slice(0, this.length);
  }

  private grow(): void {
    const items = new Int32Array(2 * this.items.length);
    items.set(this.items);
    this.items = items;
  }
}

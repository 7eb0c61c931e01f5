/** A binary heap of integers, the lowest first. */
export class NodeQueue {
  private readonly heap: number[] = [];

  get size(): number {
    return this.heap.length;
  }

  push(item: number): void {
    const { heap } = this;
    let at = heap.length;
    for (; at > 0 && heap[(at - 1) >> 1] > item; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = item;
  }

  /** The queue must not be empty. */
  pop(): number {
    const { heap } = this;
    const lowest = heap[0];
    const moved = heap.pop() ?? lowest;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && heap[child + 1] < heap[child]) child++;
      if (heap[child] >= moved) break;
      heap[at] = heap[child];
      at = child;
    }
    if (at < heap.length) heap[at] = moved;
    return lowest;
  }
}

import { NodeQueue } from '../../graph/node-queue.js';

/** Hands out the item of the lowest rank first, and holds each item once. */
export class Worklist<Item> {
  private readonly ranks = new NodeQueue();
  private readonly byRank = new Map<number, Set<Item>>();

  add(item: Item, rank: number): void {
    const items = this.byRank.get(rank);
    if (items !== undefined) return void items.add(item);
    this.byRank.set(rank, new Set([item]));
    this.ranks.push(rank);
  }

  take(): Item | undefined {
    if (this.byRank.size === 0) return undefined;
    const rank = this.ranks.pop();
    const items = this.byRank.get(rank) ?? new Set();
    const [item] = items;
    items.delete(item);
    if (items.size === 0) this.byRank.delete(rank);
    else this.ranks.push(rank);
    return item;
  }
}

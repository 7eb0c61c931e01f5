import type { Cycle, CycleForest } from '@gpuc/ir';
import { RangeMinimum } from '../control/range-minimum.js';
import type { ValueGraph } from './value-graph.js';

/** The uses of values outside the cycles that compute them. However deep the nest, each is seen once. */
export class Escapes {
  /** In the order of their values' blocks, so that those from one cycle stand together. */
  private readonly uses: number[] = [];
  /** For each place in the forest's order, the first of `uses` from there on. */
  private readonly firstUse: Int32Array;
  /** The place of each one's user, and that negated, to find those ahead of and after a cycle. */
  private readonly ahead: RangeMinimum;
  private readonly after: RangeMinimum;

  constructor({ used, user, blockOf }: ValueGraph, forest: CycleForest) {
    const { uses } = this;
    const placeOf = (node: number): number => forest.position[blockOf[node]];
    for (let use = 0; use < used.length; use++) {
      const home = forest.innermost(blockOf[used[use]]);
      if (home && !forest.contains(home, blockOf[user[use]])) uses.push(use);
    }
    uses.sort((a, b) => placeOf(used[a]) - placeOf(used[b]));
    this.firstUse = new Int32Array(forest.order.length + 1);
    for (let place = 0, at = 0; place < this.firstUse.length; place++) {
      while (at < uses.length && placeOf(used[uses[at]]) < place) at++;
      this.firstUse[place] = at;
    }
    const users = Int32Array.from(uses, (use) => placeOf(user[use]));
    this.ahead = new RangeMinimum(users);
    this.after = new RangeMinimum(users.map((place) => -place));
  }

  /** The uses outside a cycle of values from within it, but for those taken before. */
  take({ start, end }: Cycle): number[] {
    const [first, limit] = [this.firstUse[start], this.firstUse[end]];
    const ahead = this.ahead.takeBelow(start, first, limit);
    const after = this.after.takeBelow(1 - end, first, limit);
    return [...ahead, ...after].map((at) => this.uses[at]).sort((a, b) => a - b);
  }
}

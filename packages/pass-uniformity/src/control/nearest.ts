import type { Graph } from '@gpuc/ir';

/**
 * Each node's immediate dominator, or `graph.size` if it has none. In a graph whose edges all lead
 * upward that takes one sweep, which is much cheaper than the general algorithm.
 */
export function acyclicDominators({ size, predecessors }: Graph): Int32Array {
  const tree = new GrowingTree(size);
  for (let node = 0; node < size; node++) tree.addUnder(node, predecessors[node]);
  return tree.parent;
}

/** Likewise each node's immediate post-dominator, every node without successors being an exit. */
export function acyclicPostDominators({ size, successors }: Graph): Int32Array {
  const tree = new GrowingTree(size);
  for (let node = size - 1; node >= 0; node--) tree.addUnder(node, successors[node]);
  return tree.parent;
}

/** A tree that finds common ancestors in logarithmic time, by Myers's skew-binary jump pointers. */
class GrowingTree {
  readonly parent: Int32Array;
  private readonly jump: Int32Array;
  private readonly depth: Int32Array;

  constructor(private readonly root: number) {
    this.parent = new Int32Array(root + 1).fill(root);
    this.jump = this.parent.slice();
    this.depth = new Int32Array(root + 1);
  }

  /** Hangs `node` from the lowest common ancestor of `others`. */
  addUnder(node: number, others: readonly number[]): void {
    const { depth, jump } = this;
    let above = others.length === 0 ? this.root : others[0];
    for (let at = 1; at < others.length; at++) above = this.commonAncestor(above, others[at]);
    const far = jump[above];
    this.parent[node] = above;
    depth[node] = depth[above] + 1;
    jump[node] = depth[above] - depth[far] === depth[far] - depth[jump[far]] ? jump[far] : above;
  }

  private commonAncestor(first: number, second: number): number {
    const { jump, parent } = this;
    let a = this.climb(first, this.depth[second]);
    let b = this.climb(second, this.depth[first]);
    while (a !== b) {
      const step = jump[a] === jump[b] ? parent : jump;
      a = step[a];
      b = step[b];
    }
    return a;
  }

  private climb(node: number, wanted: number): number {
    const { depth, jump, parent } = this;
    let at = node;
    while (depth[at] > wanted) at = depth[jump[at]] < wanted ? parent[at] : jump[at];
    return at;
  }
}

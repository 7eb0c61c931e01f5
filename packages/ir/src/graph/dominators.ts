import type { Graph } from './graph.js';
import { depthFirstSearch, type Search } from './order.js';

type Edges = Graph['successors'];

/** A dominator or post-dominator tree; a forest where there are several roots. */
export interface DominatorTree {
  /** The node's immediate dominator, or -1 for a root or a node outside the tree. */
  parent(node: number): number;
  children(node: number): readonly number[];
  /** False for a node that no root reaches. */
  isReachable(node: number): boolean;
  /** In constant time. A node dominates itself; nothing dominates a node outside the tree. */
  dominates(dominator: number, node: number): boolean;
  /** The nodes of the tree, each ahead of all that it dominates. */
  readonly preorder: readonly number[];
}

export function dominators(graph: Graph, roots: readonly number[] = [0]): DominatorTree {
  return dominatorTree(graph.successors, graph.predecessors, roots);
}

/**
 * The roots are the nodes without successors, and one node of each endless loop, so that every
 * node is in the tree. A node whose paths leave by different roots has no parent.
 */
export function postDominators(graph: Graph): DominatorTree {
  const { predecessors, successors } = graph;
  // Searching backward, what finishes last lies in a component that no edge leaves.
  const candidates = depthFirstSearch(predecessors, successors.keys()).postorder.reverse();
  const { parent } = depthFirstSearch(predecessors, candidates);
  const roots = candidates.filter((node) => parent[node] < 0);
  return dominatorTree(predecessors, successors, roots);
}

function dominatorTree(forward: Edges, backward: Edges, roots: readonly number[]): DominatorTree {
  const search = depthFirstSearch(forward, roots);
  const parents = immediateDominators(search, backward, roots);
  const children: number[][] = forward.map(() => []);
  const tops: number[] = [];
  for (const node of search.preorder) {
    (parents[node] < 0 ? tops : children[parents[node]]).push(node);
  }
  const { start, end, preorder } = depthFirstSearch(children, tops);
  return {
    preorder,
    parent: (node) => parents[node],
    children: (node) => children[node],
    isReachable: (node) => start[node] >= 0,
    dominates: (dominator, node) =>
      start[dominator] >= 0 && start[dominator] <= start[node] && start[node] < end[dominator],
  };
}

/**
 * Lengauer and Tarjan's algorithm with path compression. It numbers the nodes from 1 in preorder;
 * 0 is an imagined node above all the roots.
 */
function immediateDominators(
  search: Search,
  backward: Edges,
  roots: readonly number[],
): Int32Array {
  const { preorder, start } = search;
  const count = preorder.length + 1;
  const forest = new SemidominatorForest(count);
  const { semi } = forest;
  const dominator = new Int32Array(count);
  const firstWaiting = new Int32Array(count);
  const nextWaiting = new Int32Array(count);
  const isRoot = new Uint8Array(start.length);
  for (const root of roots) isRoot[root] = 1;

  for (let at = count - 1; at > 0; at--) {
    const node = preorder[at - 1];
    if (isRoot[node] === 1) semi[at] = 0;
    for (const from of backward[node]) {
      if (start[from] >= 0) semi[at] = Math.min(semi[at], semi[forest.lowest(start[from] + 1)]);
    }
    nextWaiting[at] = firstWaiting[semi[at]];
    firstWaiting[semi[at]] = at;
    const above = search.parent[node] < 0 ? 0 : start[search.parent[node]] + 1;
    forest.link(above, at);
    for (let waiting = firstWaiting[above]; waiting > 0; waiting = nextWaiting[waiting]) {
      const lowest = forest.lowest(waiting);
      dominator[waiting] = semi[lowest] < semi[waiting] ? lowest : above;
    }
    firstWaiting[above] = 0;
  }

  const parents = new Int32Array(start.length).fill(-1);
  for (let at = 1; at < count; at++) {
    if (dominator[at] !== semi[at]) dominator[at] = dominator[dominator[at]];
    if (dominator[at] > 0) parents[preorder[at - 1]] = preorder[dominator[at] - 1];
  }
  return parents;
}

class SemidominatorForest {
  readonly semi: Int32Array;
  private readonly ancestor: Int32Array;
  private readonly label: Int32Array;
  private readonly path: Int32Array;

  constructor(count: number) {
    this.semi = new Int32Array(count);
    for (let at = 0; at < count; at++) this.semi[at] = at;
    this.label = this.semi.slice();
    this.ancestor = new Int32Array(count).fill(-1);
    this.path = new Int32Array(count);
  }

  link(parent: number, child: number): void {
    this.ancestor[child] = parent;
  }

  /** The node with the least semidominator on the way up from `node`, its root left out. */
  lowest(node: number): number {
    const { ancestor, label, path, semi } = this;
    if (ancestor[node] < 0) return node;
    let length = 0;
    for (let at = node; ancestor[ancestor[at]] >= 0; at = ancestor[at]) path[length++] = at;
    while (length > 0) {
      const at = path[--length];
      const above = ancestor[at];
      if (semi[label[above]] < semi[label[at]]) label[at] = label[above];
      ancestor[at] = ancestor[above];
    }
    return label[node];
  }
}

import type { Graph } from './graph.js';

type Edges = Graph['successors'];

/** A depth-first search's forest. Nodes that it did not reach are in neither list. */
export interface Search {
  readonly preorder: number[];
  readonly postorder: number[];
  /** Each node's place in `preorder`, or -1. */
  readonly start: Int32Array;
  /** One past the place in `preorder` of each node's last descendant. */
  readonly end: Int32Array;
  /** -1 for a root. */
  readonly parent: Int32Array;
}

/** Takes a node's last edge first, so that reverse postorder follows the layout. */
export function depthFirstSearch(edges: Edges, roots: Iterable<number>): Search {
  const size = edges.length;
  const preorder: number[] = [];
  const postorder: number[] = [];
  const start = new Int32Array(size).fill(-1);
  const end = new Int32Array(size);
  const parent = new Int32Array(size).fill(-1);
  const followed = new Int32Array(size);
  for (const root of roots) {
    if (root >= size || start[root] >= 0) continue;
    start[root] = preorder.push(root) - 1;
    for (let node = root; node >= 0;) {
      const targets = edges[node];
      if (followed[node] === targets.length) {
        end[node] = preorder.length;
        postorder.push(node);
        node = parent[node];
        continue;
      }
      const next = targets[targets.length - ++followed[node]];
      if (start[next] >= 0) continue;
      start[next] = preorder.push(next) - 1;
      parent[next] = node;
      node = next;
    }
  }
  return { preorder, postorder, start, end, parent };
}

/** The nodes that `roots` reach, each ahead of its successors except along back edges. */
export function reversePostorder(graph: Graph, roots: Iterable<number> = [0]): number[] {
  return depthFirstSearch(graph.successors, roots).postorder.reverse();
}

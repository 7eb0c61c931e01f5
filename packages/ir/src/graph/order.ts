import type { Graph } from './graph.js';

/** A depth-first search's spanning forest. Nodes that it did not reach have the number -1. */
export interface DepthFirstSearch {
  readonly preorder: readonly number[];
  readonly postorder: readonly number[];
  /** Each node's place in `preorder`. */
  readonly number: Int32Array;
  /** The highest number among each node's descendants, itself included. */
  readonly lastDescendant: Int32Array;
  readonly parent: Int32Array;
}

/** Visits a node's last successor first, so that reverse postorder follows the layout. */
export function searchDepthFirst(
  successors: Graph['successors'],
  roots: readonly number[],
): DepthFirstSearch {
  const size = successors.length;
  const preorder: number[] = [];
  const postorder: number[] = [];
  const number = new Int32Array(size).fill(-1);
  const lastDescendant = new Int32Array(size).fill(-1);
  const parent = new Int32Array(size).fill(-1);
  const visitedEdges = new Int32Array(size);
  for (const root of roots) {
    if (root >= size || number[root] >= 0) continue;
    number[root] = preorder.push(root) - 1;
    for (let node = root; node >= 0;) {
      const targets = successors[node];
      if (visitedEdges[node] === targets.length) {
        postorder.push(node);
        lastDescendant[node] = preorder.length - 1;
        node = parent[node];
        continue;
      }
      const next = targets[targets.length - ++visitedEdges[node]];
      if (number[next] >= 0) continue;
      number[next] = preorder.push(next) - 1;
      parent[next] = node;
      node = next;
    }
  }
  return { preorder, postorder, number, lastDescendant, parent };
}

/** The nodes that the roots reach, each ahead of its successors except along a cycle's back edge. */
export function reversePostorder(graph: Graph, roots: readonly number[] = [0]): number[] {
  return searchDepthFirst(graph.successors, roots).postorder.toReversed();
}

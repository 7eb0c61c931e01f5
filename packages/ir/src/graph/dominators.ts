import type { Graph } from './graph.js';
import { searchDepthFirst } from './order.js';

export interface DominatorTree {
  /** The nearest strict dominator; -1 for a root or an unreachable node. */
  parent(node: number): number;
  /** In constant time. Every reachable node dominates itself; no other takes part. */
  dominates(dominator: number, node: number): boolean;
  isReachable(node: number): boolean;
}

export function dominators(graph: Graph): DominatorTree {
  return treeOf(immediateDominators(graph, 0), 0, graph.size);
}

/** Every node without successors is an exit, and so is one node of each endless loop. */
export function postDominators({ size, successors, predecessors }: Graph): DominatorTree {
  const nodes = successors.map((_, node) => node);
  const sinks = nodes.filter((node) => successors[node].length === 0);
  const candidates = [...sinks, ...searchDepthFirst(successors, nodes).postorder];
  const { parent } = searchDepthFirst(predecessors, candidates);
  const reversed: Graph = {
    size: size + 1,
    successors: [...predecessors, nodes.filter((node) => parent[node] < 0)],
    predecessors: [
      ...nodes.map((n) => (parent[n] < 0 ? [...successors[n], size] : successors[n])),
      [],
    ],
  };
  return treeOf(immediateDominators(reversed, size), size, size);
}

/** Lengauer and Tarjan's algorithm with path compression, over depth-first numbers. */
function immediateDominators(graph: Graph, root: number): Int32Array {
  const { preorder, number, parent } = searchDepthFirst(graph.successors, [root]);
  const count = preorder.length;
  const semi = Int32Array.from(preorder, (_, index) => index);
  const best = semi.slice();
  const ancestor = new Int32Array(count).fill(-1);
  const bucketHead = ancestor.slice();
  const bucketNext = new Int32Array(count);
  const dominator = new Int32Array(count);
  const path: number[] = [];

  function lowestSemiAbove(start: number): number {
    for (let v = start; ancestor[v] >= 0 && ancestor[ancestor[v]] >= 0; v = ancestor[v])
      path.push(v);
    for (let v = path.pop(); v !== undefined; v = path.pop()) {
      if (semi[best[ancestor[v]]] < semi[best[v]]) best[v] = best[ancestor[v]];
      ancestor[v] = ancestor[ancestor[v]];
    }
    return best[start];
  }

  for (let w = count - 1; w > 0; w--) {
    for (const predecessor of graph.predecessors[preorder[w]]) {
      const v = number[predecessor];
      if (v >= 0) semi[w] = Math.min(semi[w], semi[lowestSemiAbove(v)]);
    }
    bucketNext[w] = bucketHead[semi[w]];
    bucketHead[semi[w]] = w;
    const above = (ancestor[w] = number[parent[preorder[w]]]);
    for (let v = bucketHead[above]; v >= 0; v = bucketNext[v]) {
      const lowest = lowestSemiAbove(v);
      dominator[v] = semi[lowest] < semi[v] ? lowest : above;
    }
    bucketHead[above] = -1;
  }

  const result = new Int32Array(graph.size).fill(-1);
  for (let w = 1; w < count; w++) {
    if (dominator[w] !== semi[w]) dominator[w] = dominator[dominator[w]];
    result[preorder[w]] = preorder[dominator[w]];
  }
  return result;
}

/** Nodes from `size` up are virtual, and hidden from callers. */
function treeOf(parents: Int32Array, root: number, size: number): DominatorTree {
  const children = Array.from(parents, (): number[] => []);
  parents.forEach((parent, node) => parent >= 0 && children[parent].push(node));
  const { number, lastDescendant } = searchDepthFirst(children, [root]);
  return {
    parent: (node) => (parents[node] < size ? parents[node] : -1),
    dominates: (a, b) => number[b] >= 0 && number[a] <= number[b] && number[b] <= lastDescendant[a],
    isReachable: (node) => number[node] >= 0,
  };
}

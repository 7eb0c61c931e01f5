/** A directed graph over the nodes 0 to `size - 1`, entered at node 0. No edge is listed twice. */
export interface Graph {
  readonly size: number;
  readonly successors: readonly (readonly number[])[];
  readonly predecessors: readonly (readonly number[])[];
}

/** Builds a graph from each node's successors, keeping the first of any repeated edge. */
export function createGraph(edges: readonly (readonly number[])[]): Graph {
  const successors: number[][] = [];
  const predecessors: number[][] = edges.map(() => []);
  for (let node = 0; node < edges.length; node++) {
    const distinct: number[] = [];
    for (const successor of edges[node]) {
      const incoming = predecessors[successor];
      if (incoming.length > 0 && incoming[incoming.length - 1] === node) continue;
      incoming.push(node);
      distinct.push(successor);
    }
    successors.push(distinct);
  }
  return { size: edges.length, successors, predecessors };
}

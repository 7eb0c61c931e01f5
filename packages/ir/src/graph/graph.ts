/** A directed graph over the nodes 0 to `size - 1`, entered at node 0. No edge is listed twice. */
export interface Graph {
  readonly size: number;
  readonly successors: readonly (readonly number[])[];
  readonly predecessors: readonly (readonly number[])[];
}

/** Builds a graph from each node's successors, keeping the first of any repeated edge. */
export function createGraph(edges: readonly (readonly number[])[]): Graph {
  const none: number[] = [];
  const successors: number[][] = [];
  const predecessors = new Array<number[]>(edges.length).fill(none);
  for (let node = 0; node < edges.length; node++) {
    const listed = edges[node];
    let distinct = none;
    for (let at = 0; at < listed.length; at++) {
      const incoming = predecessors[listed[at]];
      if (incoming.length > 0 && incoming[incoming.length - 1] === node) continue;
      predecessors[listed[at]] = appended(incoming, node);
      distinct = appended(distinct, listed[at]);
    }
    successors.push(distinct);
  }
  return { size: edges.length, successors, predecessors };
}

/** Most lists have one node or two, and a first push would reserve room for seventeen. */
function appended(list: number[], node: number): number[] {
  if (list.length === 0) return [node];
  if (list.length === 1) return [list[0], node];
  list.push(node);
  return list;
}

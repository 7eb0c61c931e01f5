import type { Graph } from '@gpuc/ir';

export interface Loop {
  readonly header: number;
  readonly blocks: ReadonlySet<number>;
}

/**
 * For each block, the cycles around it from the outermost in, straight from their definition: the
 * strongly connected parts, then those that remain without the header. `choose` picks each header
 * from the entries. It is slow, and deliberately shares nothing with `findCycles`.
 */
export function nestOf(graph: Graph, choose: (entries: readonly number[]) => number): Loop[][] {
  const nest = graph.successors.map((): Loop[] => []);
  const reachable = reach(graph.successors, [0], new Set(nest.keys()));
  const regions = [reachable];
  for (const region of regions) {
    const rest = new Set(region);
    for (const block of rest) {
      const ahead = reach(graph.successors, graph.successors[block], region);
      if (!ahead.has(block)) continue;
      const blocks = reach(graph.predecessors, [block], ahead);
      const isOutside = (from: number): boolean => reachable.has(from) && !blocks.has(from);
      const header = choose(
        [...blocks].filter((member) => member === 0 || graph.predecessors[member].some(isOutside)),
      );
      const loop = { header, blocks };
      for (const member of blocks) {
        nest[member].push(loop);
        rest.delete(member);
      }
      regions.push(new Set([...blocks].filter((member) => member !== header)));
    }
  }
  return nest;
}

function reach(
  edges: Graph['successors'],
  starts: readonly number[],
  within: ReadonlySet<number>,
): Set<number> {
  const seen = new Set(starts.filter((start) => within.has(start)));
  for (const node of seen) for (const next of edges[node]) if (within.has(next)) seen.add(next);
  return seen;
}

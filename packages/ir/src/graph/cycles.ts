import type { Graph } from './graph.js';
import { depthFirstSearch, type Search } from './order.js';

/**
 * A strongly connected region. Its children are the cycles that remain when its header is taken
 * out. With one entry it is a natural loop; with several it is irreducible.
 */
export interface Cycle {
  /** Its place in the forest's `cycles`. */
  readonly index: number;
  readonly header: number;
  /** The nodes that an edge from outside reaches, the header first. */
  readonly entries: readonly number[];
  readonly parent: Cycle | undefined;
  readonly children: readonly Cycle[];
  /** 1 for an outermost cycle. */
  readonly depth: number;
  /** Its nodes are those of the forest's `order` from `start` up to, but not including, `end`. */
  readonly start: number;
  readonly end: number;
  /** A fresh list of all its nodes, in the order in which LLVM prints them. */
  nodes(): number[];
}

export interface CycleForest {
  /** Every cycle, each ahead of those nested in it. */
  readonly cycles: readonly Cycle[];
  /**
   * The reachable nodes in a reverse postorder that keeps each cycle together, its header first.
   * The only edges that lead backward in it go to the header of a cycle that holds their source.
   */
  readonly order: readonly number[];
  /** Each node's place in `order`, or -1 if it is unreachable. */
  readonly position: ArrayLike<number>;
  innermost(node: number): Cycle | undefined;
  /** In constant time; true for the nodes of nested cycles too. */
  contains(cycle: Cycle, node: number): boolean;
}

class FoundCycle implements Cycle {
  readonly entries: number[];
  readonly children: FoundCycle[] = [];
  /** Its own nodes and its children, as they were found. */
  readonly members: (number | FoundCycle)[];
  parent: FoundCycle | undefined = undefined;
  /** Some cycle around it; shortened as it is followed. */
  shortcut: FoundCycle | undefined = undefined;
  index = 0;
  size = 1;
  depth = 1;
  start = 0;
  end = 0;

  constructor(readonly header: number) {
    this.entries = [header];
    this.members = [header];
  }

  nodes(): number[] {
    const nodes: number[] = [];
    const pending: (number | FoundCycle)[] = [this];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      if (typeof next === 'number') nodes.push(next);
      else for (let at = next.members.length - 1; at >= 0; at--) pending.push(next.members[at]);
    }
    return nodes;
  }
}

type Owners = (FoundCycle | undefined)[];

/**
 * Finds the nest of cycles that `roots` reach. An irreducible cycle's header is the entry that a
 * depth-first search meets first; the search takes each node's last edge first, which gives the
 * headers that LLVM chooses.
 */
export function findCycles(graph: Graph, roots: Iterable<number> = [0]): CycleForest {
  const search = depthFirstSearch(graph.successors, roots);
  const position = new Int32Array(graph.size).fill(-1);
  const owners: Owners = new Array<undefined>(graph.size).fill(undefined);
  const all: FoundCycle[] = [];
  for (let at = search.preorder.length - 1; at >= 0; at--) {
    const header = search.preorder[at];
    const pending: number[] = [];
    collectPredecessors(graph, search, header, header, pending);
    if (pending.length === 0) continue;
    const cycle = new FoundCycle(header);
    growCycle(graph, search, cycle, pending, owners);
    all.push(cycle);
  }
  all.reverse().forEach((cycle, index) => (cycle.index = index));
  return {
    cycles: all,
    order: layOut(search.postorder, owners, position),
    position,
    innermost: (node) => owners[node],
    contains: ({ start, end }, node) => position[node] >= start && position[node] < end,
  };
}

/** Adds the predecessors that lie under `header` to `found`; true if there is another. */
function collectPredecessors(
  graph: Graph,
  { start, end }: Search,
  header: number,
  node: number,
  found: number[],
): boolean {
  let entered = false;
  const predecessors = graph.predecessors[node];
  for (let at = 0; at < predecessors.length; at++) {
    const place = start[predecessors[at]];
    if (place >= start[header] && place < end[header]) found.push(predecessors[at]);
    else if (place >= 0) entered = true;
  }
  return entered;
}

/** Walks back from the latches, taking in whole any cycle that has been found already. */
function growCycle(
  graph: Graph,
  search: Search,
  cycle: FoundCycle,
  pending: number[],
  owners: Owners,
): void {
  const visit = (node: number): void => {
    if (collectPredecessors(graph, search, cycle.header, node, pending)) cycle.entries.push(node);
  };
  owners[cycle.header] = cycle;
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const owner = owners[node];
    if (owner === undefined) {
      owners[node] = cycle;
      cycle.members.push(node);
      cycle.size++;
      visit(node);
      continue;
    }
    const child = outermostAround(owner);
    if (child === cycle) continue;
    child.parent = child.shortcut = cycle;
    cycle.children.push(child);
    cycle.members.push(child);
    cycle.size += child.size;
    child.entries.forEach(visit);
  }
}

function outermostAround(cycle: FoundCycle): FoundCycle {
  let at = cycle;
  while (at.shortcut !== undefined) {
    at.shortcut = at.shortcut.shortcut ?? at.shortcut;
    at = at.shortcut;
  }
  return at;
}

/** A header comes first of its cycle in reverse postorder, and reserves room for the rest. */
function layOut(postorder: readonly number[], owners: Owners, position: Int32Array): number[] {
  const order = postorder.slice();
  const top = { end: 0 };
  for (let at = postorder.length - 1; at >= 0; at--) {
    const node = postorder[at];
    const cycle = owners[node];
    if (cycle?.header === node) {
      const around = cycle.parent ?? top;
      cycle.depth = (cycle.parent?.depth ?? 0) + 1;
      cycle.start = cycle.end = around.end;
      around.end += cycle.size;
    }
    position[node] = (cycle ?? top).end++;
    order[position[node]] = node;
  }
  return order;
}

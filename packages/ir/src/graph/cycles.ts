import type { Graph } from './graph.js';
import { searchDepthFirst, type DepthFirstSearch } from './order.js';

/** A maximal strongly connected region, or one that remains inside a cycle without its header. */
export interface Cycle {
  /** Its place in the forest's `cycles`. */
  readonly index: number;
  /** The entry that a depth-first search meets first. */
  readonly header: number;
  /** The header first. A cycle with several is irreducible. */
  readonly entries: readonly number[];
  readonly parent: Cycle | undefined;
  readonly children: readonly Cycle[];
  /** 1 for an outermost cycle. */
  readonly depth: number;
  /** Lists its nodes, those of nested cycles included. */
  nodes(): number[];
}

export interface CycleForest {
  /** Each cycle ahead of those nested in it. */
  readonly cycles: readonly Cycle[];
  innermost(node: number): Cycle | undefined;
  /** In constant time. */
  contains(cycle: Cycle, node: number): boolean;
}

class FoundCycle implements Cycle {
  index = -1;
  lastNested = -1;
  depth = 1;
  parent: FoundCycle | undefined = undefined;
  /** A shortcut towards the outermost cycle found so far that holds this one. */
  outer: FoundCycle | undefined = undefined;
  readonly entries: number[];
  readonly children: FoundCycle[] = [];
  readonly members: (number | FoundCycle)[];

  constructor(readonly header: number) {
    this.entries = [header];
    this.members = [header];
  }

  nodes(): number[] {
    const nodes: number[] = [];
    const pending: (number | FoundCycle)[] = [this];
    for (let member = pending.pop(); member !== undefined; member = pending.pop()) {
      if (typeof member === 'number') nodes.push(member);
      else for (const inner of member.members.toReversed()) pending.push(inner);
    }
    return nodes;
  }
}

/** Havlak's loop nesting forest, which takes in irreducible regions too. */
export function findCycles(graph: Graph, roots: readonly number[] = [0]): CycleForest {
  const search = searchDepthFirst(graph.successors, roots);
  const innermost = new Array<FoundCycle | undefined>(graph.size).fill(undefined);
  const found: FoundCycle[] = [];
  for (let place = search.preorder.length - 1; place >= 0; place--) {
    const cycle = growCycle(search.preorder[place], graph, search, innermost);
    if (cycle !== undefined) found.push(cycle);
  }
  const cycles = numberCycles(found);
  return {
    cycles,
    innermost: (node) => innermost[node],
    contains({ index }, node): boolean {
      const inner = innermost[node];
      return inner !== undefined && index <= inner.index && inner.index <= cycles[index].lastNested;
    },
  };
}

/** Walks backwards from the header's back edges, within its subtree, swallowing inner cycles. */
function growCycle(
  header: number,
  { predecessors }: Graph,
  { number, lastDescendant }: DepthFirstSearch,
  innermost: (FoundCycle | undefined)[],
): FoundCycle | undefined {
  const isBelow = (node: number): boolean =>
    number[header] <= number[node] && number[node] <= lastDescendant[header];
  const pending = predecessors[header].filter(isBelow);
  if (pending.length === 0) return undefined;
  const cycle = (innermost[header] = new FoundCycle(header));
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const inner = outermost(innermost[node]);
    if (inner === cycle) continue;
    if (inner === undefined) innermost[node] = cycle;
    else cycle.children.push(Object.assign(inner, { parent: cycle, outer: cycle }));
    cycle.members.push(inner ?? node);
    for (const member of inner?.entries ?? [node]) {
      for (const from of predecessors[member]) if (isBelow(from)) pending.push(from);
      if (predecessors[member].some((from) => number[from] >= 0 && !isBelow(from))) {
        cycle.entries.push(member);
      }
    }
  }
  return cycle;
}

function outermost(cycle: FoundCycle | undefined): FoundCycle | undefined {
  while (cycle?.outer !== undefined) {
    cycle.outer = cycle.outer.outer ?? cycle.outer;
    cycle = cycle.outer;
  }
  return cycle;
}

function numberCycles(innerFirst: readonly FoundCycle[]): FoundCycle[] {
  const cycles: FoundCycle[] = [];
  const pending = innerFirst.filter((cycle) => cycle.parent === undefined).reverse();
  for (let cycle = pending.pop(); cycle !== undefined; cycle = pending.pop()) {
    cycle.index = cycle.lastNested = cycles.push(cycle) - 1;
    cycle.depth = (cycle.parent?.depth ?? 0) + 1;
    for (const child of cycle.children.toReversed()) pending.push(child);
  }
  for (const { parent, lastNested } of innerFirst) {
    if (parent !== undefined) parent.lastNested = Math.max(parent.lastNested, lastNested);
  }
  return cycles;
}

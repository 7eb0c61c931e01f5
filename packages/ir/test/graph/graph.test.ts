import {
  createGraph,
  findCycles,
  dominators,
  postDominators,
  reversePostorder,
  solveDataflow,
} from '@gpuc/ir';
import { describe, expect, it } from 'vitest';

function* randomGraphs(count) {
  let state = 1;
  const below = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
  for (let made = 0; made < count; made++) {
    const size = 1 + below(11);
    const targets = () => Array.from({ length: (below(6) + 1) >> 1 }, () => below(size));
    yield createGraph(Array.from({ length: size }, targets));
  }
}

const nodesOf = (graph) => [...graph.successors.keys()];
const sorted = (nodes) => [...nodes].sort((a, b) => a - b);

function reach(edges, roots, allowed = (node) => node >= 0) {
  const seen = new Set(roots.filter(allowed));
  for (const node of seen) for (const next of edges[node]) if (allowed(next)) seen.add(next);
  return seen;
}

function dominanceTable(edges, roots) {
  const reached = reach(edges, roots);
  return edges.map((_, a) => {
    const without = reach(edges, roots, (node) => node !== a);
    return edges.map((_, b) => reached.has(b) && !without.has(b));
  });
}

const tableOf = (graph, tree) =>
  nodesOf(graph).map((a) => nodesOf(graph).map((b) => tree.dominates(a, b)));

/** The strongly connected components of `nodes` that hold an edge. */
function components(graph, nodes) {
  const inside = (node) => nodes.includes(node);
  const found = nodes.map((node) => {
    const back = reach(graph.predecessors, graph.predecessors[node], inside);
    const ahead = reach(graph.successors, graph.successors[node], inside);
    return sorted([...ahead].filter((other) => back.has(other))).join();
  });
  return [...new Set(found)].filter(Boolean).sort();
}

const nest = (depth) =>
  createGraph(
    Array.from({ length: 2 * depth + 1 }, (_, node) => {
      if (node < depth) return [node + 1];
      return node < 2 * depth ? [2 * depth - 1 - node, node + 1] : [];
    }),
  );

describe('reversePostorder', () => {
  it('puts each reachable node ahead of its successors, except round a cycle', () => {
    for (const graph of randomGraphs(300)) {
      const order = reversePostorder(graph);
      expect(sorted(order)).toEqual(sorted(reach(graph.successors, [0])));
      const wrong = order.filter((node, place) =>
        graph.successors[node].some(
          (next) => order.indexOf(next) <= place && !reach(graph.successors, [next]).has(node),
        ),
      );
      expect(wrong).toEqual([]);
    }
  });
});

describe('dominators', () => {
  it('agree with deleting each node in turn, for one root or two', () => {
    for (const graph of randomGraphs(400)) {
      for (const roots of [[0], [0, graph.size - 1]]) {
        const table = tableOf(graph, dominators(graph, roots));
        expect(table.join()).toBe(dominanceTable(graph.successors, roots).join());
      }
    }
  });

  it('post-dominate as deletion says, where every node reaches an exit', () => {
    for (const graph of randomGraphs(600)) {
      const tree = postDominators(graph);
      expect(tree.preorder).toHaveLength(graph.size);
      const exits = nodesOf(graph).filter((node) => graph.successors[node].length === 0);
      if (reach(graph.predecessors, exits).size < graph.size) continue;
      expect(tableOf(graph, tree).join()).toBe(dominanceTable(graph.predecessors, exits).join());
    }
  });

  it('treat an endless loop as a way out', () => {
    const tree = postDominators(createGraph([[1, 4], [2], [3], [2], []]));
    expect([tree.parent(0), tree.parent(1)]).toEqual([-1, 2]);
  });
});

describe('cycles', () => {
  it('are the strongly connected components that remain as headers are taken out', () => {
    for (const graph of randomGraphs(400)) {
      const cycles = findCycles(graph);
      const names = (list) => list.map((cycle) => sorted(cycle.nodes()).join()).sort();
      expect(names(cycles.cycles.filter((cycle) => !cycle.parent))).toEqual(
        components(graph, [...cycles.order]),
      );
      for (const cycle of cycles.cycles) {
        const nodes = sorted(cycle.nodes());
        const body = nodes.filter((node) => node !== cycle.header);
        const outside = (node) => cycles.position[node] >= 0 && !nodes.includes(node);
        const entries = nodes.filter(
          (node) => node === 0 || graph.predecessors[node].some(outside),
        );
        expect(names(cycle.children)).toEqual(components(graph, body));
        expect(sorted(cycle.entries)).toEqual(entries);
        expect(nodesOf(graph).filter((node) => cycles.contains(cycle, node))).toEqual(nodes);
        expect(cycle.depth).toBe((cycle.parent?.depth ?? 0) + 1);
      }
    }
  });

  it('order the nodes so that only edges to an enclosing header lead back', () => {
    for (const graph of randomGraphs(400)) {
      const { order, position, innermost, contains } = findCycles(graph);
      const closes = (from, to) => innermost(to)?.header === to && contains(innermost(to), from);
      const wrong = order.filter((from) =>
        graph.successors[from].some((to) => position[to] <= position[from] !== closes(from, to)),
      );
      expect(wrong).toEqual([]);
    }
  });

  it("take the entry on a branch's last edge as an irreducible cycle's header", () => {
    expect(findCycles(createGraph([[1, 2], [2], [1]])).cycles[0].entries).toEqual([2, 1]);
  });
});

describe('solveDataflow', () => {
  it.each(['forward', 'backward'])('finds the nodes on the open paths to each, %s', (direction) => {
    const open = (from, to) => (from + to) % 5 !== 0;
    for (const graph of randomGraphs(300)) {
      const roots = [0, graph.size - 1];
      const all = direction === 'forward' ? graph.successors : graph.predecessors;
      const edges = all.map((targets, from) => targets.filter((to) => open(from, to)));
      const reached = reach(edges, roots);
      const expected = nodesOf(graph).map((node) => {
        const before = [...reached].filter((from) => reach(edges, edges[from]).has(node));
        return reached.has(node) ? before.reduce((set, from) => set | (1 << from), 0) : undefined;
      });
      const inputs = solveDataflow(graph, {
        direction,
        seeds: new Map(roots.map((root) => [root, 0])),
        transfer: (node, input) => input | (1 << node),
        alongEdge: (from, to, output) => (open(from, to) ? output : undefined),
        join: (current, incoming) => current | incoming,
      });
      expect(inputs).toEqual(expected);
    }
  });

  function visitsFor(graph) {
    let visits = 0;
    solveDataflow(graph, {
      direction: 'forward',
      seeds: new Map([[0, -1]]),
      transfer: (node, input) => (visits++, Math.max(node, input)),
      join: (current, incoming) => Math.max(current, incoming),
    });
    return visits;
  }

  it('sweeps a loop with many back edges a few times only', () => {
    const edges = Array.from({ length: 2000 }, (_, node) => (node < 1999 ? [0, node + 1] : []));
    expect(visitsFor(createGraph(edges))).toBeLessThan(3 * edges.length);
  });

  it.each([true, false])('settles each loop of a chain before the next (%s)', (exitFirst) => {
    const edges = Array.from({ length: 2001 }, (_, node) => {
      if (node % 2 === 1) return [node - 1];
      if (node === 2000) return [];
      return exitFirst ? [node + 2, node + 1] : [node + 1, node + 2];
    });
    expect(visitsFor(createGraph(edges))).toBeLessThan(3 * edges.length);
  });

  it('has no cap on rounds', () => {
    const inputs = solveDataflow(createGraph([[0]]), {
      direction: 'forward',
      seeds: new Map([[0, 0]]),
      transfer: (_, input) => Math.min(input + 1, 5000),
      join: (current, incoming) => Math.max(current, incoming),
    });
    expect(inputs).toEqual([5000]);
  });
});

it('handles loops nested 50,000 deep without recursion', () => {
  const graph = nest(50_000);
  expect(findCycles(graph).innermost(50_000).depth).toBe(50_000);
  expect(dominators(graph).parent(100_000)).toBe(99_999);
  expect(postDominators(graph).dominates(100_000, 0)).toBe(true);
});

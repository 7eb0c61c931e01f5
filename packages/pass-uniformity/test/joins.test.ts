import { createGraph, findCycles, postDominators } from '@gpuc/ir';
import { createRandom } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { generateFlow } from '../../testkit/src/lanes/generate.js';
import { JoinFinder } from '../src/control/joins.js';
import { acyclicPostDominators } from '../src/control/nearest.js';
import { TripGraph } from '../src/control/trip-graph.js';

/** The same propagation of labels, over every node, with no early stop and no shortcut. */
function allJoins({ successors, size }, { node, apart, together }) {
  const received = successors.map(() => new Set());
  for (const target of together) received[target].add('together');
  apart.forEach((target, way) => received[target].add(`way ${way}`));
  const joins = [];
  for (let at = node + 1; at < size; at++) {
    if (received[at].size === 0) continue;
    if (received[at].size > 1) joins.push(at);
    const label = received[at].size > 1 ? at : [...received[at]][0];
    for (const target of successors[at]) received[target].add(label);
  }
  return joins;
}

function forksOf(trips, meetings, random) {
  return trips.nodes.map(({ kind, nested }, node) => {
    const end = meetings[node];
    if (kind !== 'cycle') return { node, end, apart: trips.graph.successors[node], together: [] };
    const fork = { node, end, apart: [], together: [] };
    for (const { target } of trips.exits.filter(({ cycle }) => cycle === nested)) {
      (random.chance(0.5) ? fork.apart : fork.together).push(target);
    }
    return fork;
  });
}

const sorted = (nodes) => [...new Set(nodes)].sort((a, b) => a - b);

function check(edges, random) {
  const flow = createGraph(edges);
  const trips = new TripGraph(flow, findCycles(flow));
  const { size } = trips.graph;
  const general = postDominators(trips.graph);
  const meetings = trips.nodes.map((_, node) =>
    general.parent(node) < 0 ? size : general.parent(node),
  );
  expect([...acyclicPostDominators(trips.graph)]).toEqual([...meetings, size]);
  const forks = random.shuffle(forksOf(trips, meetings, random));
  const alone = forks.slice(0, 6).map((fork) => sorted(new JoinFinder(trips).newJoins(fork)));
  expect(alone).toEqual(forks.slice(0, 6).map((fork) => allJoins(trips.graph, fork)));

  const finder = new JoinFinder(trips);
  const known = new Set();
  const expected = forks.map((fork) =>
    allJoins(trips.graph, fork).filter((join) => !known.has(join) && known.add(join)),
  );
  expect(forks.map((fork) => sorted(finder.newJoins(fork)))).toEqual(expected);
}

describe('stopping early loses no join', () => {
  it.each([false, true])('in random graphs (irreducible: %s)', (irreducible) => {
    for (let seed = 0; seed < 300; seed++) {
      const random = createRandom(seed);
      check(generateFlow(random, random.integer(3, 40), irreducible), random);
    }
  });

  it('in a ladder, whose frontiers are too large to keep', () => {
    const rungs = 30;
    const rail = Array.from({ length: rungs }, (_, at) => [at + 1, rungs + at]);
    const other = Array.from({ length: rungs }, (_, at) => [rungs + at + 1]);
    rail[rungs - 1][0] = 2 * rungs;
    for (let seed = 0; seed < 10; seed++) check([...rail, ...other, []], createRandom(seed));
  });
});

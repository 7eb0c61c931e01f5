import { NodeQueue, type Graph } from '@gpuc/ir';
import { acyclicDominators } from './nearest.js';
import { ABSENT, RangeMinimum } from './range-minimum.js';
import { Shortcuts } from './shortcuts.js';
import type { TripGraph } from './trip-graph.js';

const UNLABELLED = -1;
/** A frontier with more nodes is not kept, so that all of them together take linear space. */
const FRONTIER_LIMIT = 8;

/** The ways out of a node at which lanes part. */
export interface Fork {
  readonly node: number;
  /** The target of each edge that some lanes may take without the others. */
  readonly apart: readonly number[];
  /** The targets of the rest: lanes that take none of the former all take the same one of these. */
  readonly together: readonly number[];
  /** The first node that all paths from the fork pass; above every node if there is none. */
  readonly end: number;
}

/**
 * Finds joins: the nodes that two paths from a fork reach without meeting before.
 *
 * Each way out of the fork gets a label. Nodes are taken in order and hand their label on; a node
 * that receives two different ones is a join, and hands on a new label of its own.
 *
 * **The stopping rule:** stop when all the nodes that wait in the queue have the same label. Every
 * edge of the trip graph leads upward and the lowest node goes first, so a node that has been taken
 * receives nothing more, and whatever is still to be handed on comes from the queue. A join needs two
 * labels and only a join makes a new one; so with one label left, no join is left. Unlike a stop at
 * the control-flow graph's post-dominator, this loses nothing in a cycle, where a label on a back
 * edge stays in the queue, at the `repeat` node, until the whole trip has been seen.
 *
 * Two shortcuts keep many forks from walking the same code. A label goes straight to its node's
 * dominance frontier, since no other label can get into what that node dominates. And the search
 * ends when no merge up to the fork's `end`, where just one label is left, can still prove a new
 * join: each is a known one, or has a dominator beyond the fork, through which one label comes.
 */
export class JoinFinder {
  private readonly labels: Int32Array;
  /** For each label, how many waiting nodes have it. */
  private readonly holders: Int32Array;
  private readonly onward: Graph['successors'];
  /** The immediate dominator of each merge that is not yet known to be a join. */
  private readonly undecided: RangeMinimum;
  private queue = new NodeQueue();
  private labelled: number[] = [];
  private found: number[] = [];
  private liveLabels = 0;

  constructor({ graph, arrivals }: TripGraph) {
    this.labels = new Int32Array(graph.size).fill(UNLABELLED);
    this.holders = new Int32Array(graph.size);
    const dominator = acyclicDominators(graph);
    this.onward = frontiersOrSuccessors(graph, dominator);
    this.undecided = new RangeMinimum(
      arrivals.map((count, node) => (count < 2 ? ABSENT : dominator[node])),
    );
  }

  /** The fork's joins, without those that an earlier call returned. */
  newJoins({ node, apart, together, end }: Fork): number[] {
    const { labels, undecided } = this;
    this.found = [];
    for (const target of together) this.arrive(target, node);
    for (const target of apart) {
      if (labels[target] === UNLABELLED) this.arrive(target, target);
      else this.join(target);
    }
    while (this.liveLabels > 1) {
      const next = this.queue.pop();
      if (undecided.least(next + 1, end) > node) break;
      this.release(labels[next]);
      for (const target of this.onward[next]) this.arrive(target, labels[next]);
    }
    this.reset();
    return this.found;
  }

  private arrive(node: number, label: number): void {
    if (this.labels[node] === UNLABELLED) {
      this.labelled.push(node);
      this.queue.push(node);
      this.hold(node, label);
    } else if (this.labels[node] !== label) {
      this.join(node);
    }
  }

  private join(node: number): void {
    this.release(this.labels[node]);
    this.hold(node, node);
    if (!this.undecided.has(node)) return;
    this.undecided.remove(node);
    this.found.push(node);
  }

  private hold(node: number, label: number): void {
    this.labels[node] = label;
    if (this.holders[label]++ === 0) this.liveLabels++;
  }

  private release(label: number): void {
    if (--this.holders[label] === 0) this.liveLabels--;
  }

  private reset(): void {
    for (const node of this.labelled) {
      this.holders[this.labels[node]] = 0;
      this.labels[node] = UNLABELLED;
    }
    this.labelled = [];
    this.queue = new NodeQueue();
    this.liveLabels = 0;
  }
}

function frontiersOrSuccessors(graph: Graph, dominator: Int32Array): Graph['successors'] {
  const frontiers = graph.successors.map((): number[] => []);
  const kept = new Shortcuts(graph.size);
  for (let merge = 0; merge < graph.size; merge++) {
    const above = dominator[merge];
    for (const from of graph.predecessors[merge]) {
      for (let at = kept.find(from); at > above; at = kept.find(dominator[at])) {
        if (frontiers[at].at(-1) === merge) break;
        if (frontiers[at].push(merge) > FRONTIER_LIMIT) kept.bypass(at, dominator[at]);
      }
    }
  }
  return frontiers.map((nodes, node) =>
    nodes.length > FRONTIER_LIMIT ? graph.successors[node] : nodes,
  );
}

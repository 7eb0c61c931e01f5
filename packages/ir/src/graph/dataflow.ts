import type { Graph } from './graph.js';
import { NodeQueue } from './node-queue.js';
import { searchDepthFirst } from './order.js';

/** The solver keeps and shares states, so no function here may change one that it is given. */
export interface DataflowProblem<State> {
  readonly direction: 'forward' | 'backward';
  /** Where the flow starts, and with what state. */
  readonly seeds: ReadonlyMap<number, State>;
  /** The state that leaves a node, given the one that enters it. */
  transfer(node: number, state: State): State;
  /** Refines the state along one edge. Undefined says that no run takes it. */
  alongEdge?(from: number, to: number, state: State): State | undefined;
  /** A state that covers both. It must be `current` itself if `incoming` adds nothing. */
  join(current: State, incoming: State, node: number): State;
}

/**
 * The state that enters each node at the fixed point; undefined where the flow never arrives.
 * Sweeps the changed nodes in reverse postorder for as long as any change: there is no cap, and it
 * ends because states only rise through `join`, in a lattice of finite height.
 */
export function solveDataflow<State>(
  graph: Graph,
  problem: DataflowProblem<State>,
): (State | undefined)[] {
  const edges = problem.direction === 'forward' ? graph.successors : graph.predecessors;
  const order = searchDepthFirst(edges, [...problem.seeds.keys()]).postorder.toReversed();
  const rank = new Int32Array(graph.size);
  order.forEach((node, index) => (rank[node] = index));

  const states = new Array<State | undefined>(graph.size).fill(undefined);
  const queued = new Uint8Array(graph.size);
  let [sweep, nextSweep] = [new NodeQueue(), new NodeQueue()];
  for (const [node, state] of problem.seeds) {
    states[node] = state;
    queued[node] = 1;
    sweep.push(rank[node]);
  }
  while (sweep.size > 0) {
    const node = order[sweep.pop()];
    queued[node] = 0;
    const leaving = problem.transfer(node, states[node] as State);
    for (const target of edges[node]) {
      const incoming = problem.alongEdge ? problem.alongEdge(node, target, leaving) : leaving;
      if (incoming === undefined) continue;
      const current = states[target];
      states[target] = current === undefined ? incoming : problem.join(current, incoming, target);
      if (states[target] === current || queued[target] === 1) continue;
      queued[target] = 1;
      (rank[target] > rank[node] ? sweep : nextSweep).push(rank[target]);
    }
    if (sweep.size === 0) [sweep, nextSweep] = [nextSweep, sweep];
  }
  return states;
}

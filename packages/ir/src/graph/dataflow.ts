import { findCycles, type CycleForest } from './cycles.js';
import type { Graph } from './graph.js';
import { NodeQueue } from './node-queue.js';

/** The solver keeps and shares states, so no function here may change one that it is given. */
export interface DataflowProblem<State> {
  readonly direction: 'forward' | 'backward';
  /** Where the flow starts, and with what state. */
  readonly seeds: ReadonlyMap<number, State>;
  /** `findCycles` with every node as a root, in order, if the caller has that already. */
  readonly cycles?: CycleForest;
  /** The state that leaves a node, given the one that enters it. */
  transfer(node: number, state: State): State;
  /** Refines the state along one edge. Undefined says that no run takes it. */
  alongEdge?(from: number, to: number, state: State): State | undefined;
  /** A state that covers both. It must be `current` itself if `incoming` adds nothing. */
  join(current: State, incoming: State, node: number): State;
}

/**
 * The state that enters each node at the fixed point; undefined where the flow never arrives.
 * There is no cap on rounds: it ends because states only rise, in a lattice of finite height.
 * Nodes are taken in reverse postorder, and a cycle is swept whole, again and again, until it
 * settles; only then is what follows it looked at.
 */
export function solveDataflow<State>(
  graph: Graph,
  problem: DataflowProblem<State>,
): (State | undefined)[] {
  const backward = problem.direction === 'backward';
  const edges = backward ? graph.predecessors : graph.successors;
  const cycles = problem.cycles ?? findCycles(graph, graph.successors.keys());
  const { nodeAt, turn, repeatTurn } = backward ? backwardTurns(cycles) : forwardTurns(cycles);
  const inputs = new Array<State | undefined>(graph.size).fill(undefined);
  const queued = new Uint8Array(graph.size);
  const queue = new NodeQueue();

  function flow(state: State, node: number, now: number): void {
    const current = inputs[node];
    inputs[node] = current === undefined ? state : problem.join(current, state, node);
    if (inputs[node] === current || queued[node] === 1) return;
    queued[node] = 1;
    queue.push(turn[node] > now ? turn[node] : repeatTurn[node]);
  }

  for (const [node, state] of problem.seeds) flow(state, node, -1);
  while (queue.size > 0) {
    const node = nodeAt[queue.pop()];
    queued[node] = 0;
    const output = problem.transfer(node, inputs[node] as State);
    const targets = edges[node];
    for (let at = 0; at < targets.length; at++) {
      const next = targets[at];
      const state = problem.alongEdge ? problem.alongEdge(node, next, output) : output;
      if (state !== undefined) flow(state, next, turn[node]);
    }
  }
  return inputs;
}

interface Turns {
  readonly nodeAt: readonly number[];
  readonly turn: Int32Array;
  /** The turn that a node takes when a back edge has changed it. */
  readonly repeatTurn: Int32Array;
}

/** A header's second turn follows its whole cycle, so that many back edges cost one sweep. */
function forwardTurns(cycles: CycleForest): Turns {
  const nodeAt: number[] = [];
  const turn = new Int32Array(cycles.order.length);
  const repeatTurn = new Int32Array(cycles.order.length);
  cycles.order.forEach((node, place) => {
    turn[node] = nodeAt.push(node) - 1;
    for (let cycle = cycles.innermost(node); cycle?.end === place + 1; cycle = cycle.parent) {
      repeatTurn[cycle.header] = nodeAt.push(cycle.header) - 1;
    }
  });
  return { nodeAt, turn, repeatTurn };
}

/** Going backward a header comes last in its cycle, so it starts the next sweep by itself. */
function backwardTurns(cycles: CycleForest): Turns {
  const nodeAt = cycles.order.toReversed();
  const turn = new Int32Array(nodeAt.length);
  nodeAt.forEach((node, place) => (turn[node] = place));
  return { nodeAt, turn, repeatTurn: turn };
}

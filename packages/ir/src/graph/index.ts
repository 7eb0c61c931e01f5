export { findCycles, type Cycle, type CycleForest } from './cycles.js';
export { solveDataflow, type DataflowProblem } from './dataflow.js';
export { dominators, postDominators, type DominatorTree } from './dominators.js';
export { createGraph, type Graph } from './graph.js';
export { NodeQueue } from './node-queue.js';
export { reversePostorder } from './order.js';

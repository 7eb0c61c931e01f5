import { reversePostorder, type Graph } from '@gpuc/ir';
import { sameNumbers } from './state.js';
import type { StepTable } from './step-table.js';

/** The paths that the analysis follows. A block has a node for each state that is kept apart. */
export interface Flow {
  readonly graph: Graph;
  readonly blockOf: readonly number[];
  /** The node at which each of the function's entries comes in. */
  readonly entries: readonly number[];
  /** Nodes that no entry reaches. They are analysed as if they started clean. */
  readonly orphans: readonly number[];
}

/** One node for each block. */
export function plainFlow({ func, facts }: StepTable): Flow {
  const { graph } = func;
  const blockOf = func.blocks.map((block) => block.index);
  const entries = facts.entries.map(({ block }) => block.index);
  // In most code each block follows one of its predecessors, so that no search is needed.
  const followsOne = (from: readonly number[], node: number): boolean =>
    (from.length > 0 && from[0] < node) || node === entries[0];
  if (graph.predecessors.every(followsOne)) return { graph, blockOf, entries, orphans: [] };
  const reached = new Set(reversePostorder(graph, entries));
  return { graph, blockOf, entries, orphans: blockOf.filter((node) => !reached.has(node)) };
}

export function sameFlows(a: Flow, b: Flow): boolean {
  return (
    (['blockOf', 'entries', 'orphans'] as const).every((list) => sameNumbers(a[list], b[list])) &&
    a.graph.successors.every((targets, node) => sameNumbers(targets, b.graph.successors[node]))
  );
}

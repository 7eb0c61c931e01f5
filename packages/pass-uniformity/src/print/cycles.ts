import {
  dominators,
  findCycles,
  isLlvmFunction,
  type Cycle,
  type DominatorTree,
  type Func,
} from '@gpuc/ir';
import type { Propagation } from '../ssa/propagation.js';
import type { SsaUniformity } from '../ssa/ssa-uniformity.js';
import { labelOf, lineOf, textOf } from './line.js';

/** The sections on cycles, and on the values that lanes carry out of them. */
export function printCycles(uniformity: SsaUniformity): string {
  const { propagation } = uniformity;
  const { forkedOutOf, tangled, graph } = propagation;
  if (forkedOutOf.length + tangled.size === 0) return '';
  const listed = asLlvmListsThem(graph.func, propagation);
  const section = (title: string, cycles: readonly Cycle[]): string => {
    const lines = cycles.map(({ index }) => `  ${printCycle(graph.func, listed[index])}\n`);
    return lines.length === 0 ? '' : `${title}:\n${lines.join('')}`;
  };
  const isTangled = (cycle: Cycle | undefined): boolean => {
    while (cycle !== undefined && !tangled.has(cycle)) cycle = cycle.parent;
    return cycle !== undefined;
  };
  const tree = dominators(graph.func.graph);
  const uses = forkedOutOf
    .filter((cycle) => !isTangled(cycle))
    .map(({ index }) => printUsesOutside(listed[index], uniformity, tree))
    .join('');
  return (
    section(
      'CYCLES ASSUMED DIVERGENT',
      [...tangled.keys()].filter(({ parent }) => !isTangled(parent)),
    ) +
    section('CYCLES WITH DIVERGENT EXIT', forkedOutOf) +
    (uses && `\nTEMPORAL DIVERGENCE LIST:\n${uses}`)
  );
}

/** The same cycles, but for the order of their blocks: LLVM IR lists predecessors last first. */
function asLlvmListsThem(func: Func, { forest }: Propagation): readonly Cycle[] {
  if (!isLlvmFunction(func)) return forest.cycles;
  const { size, successors, predecessors } = func.graph;
  return findCycles({
    size,
    successors,
    predecessors: predecessors.map((from) => from.toReversed()),
  }).cycles;
}

function printCycle({ blocks }: Func, cycle: Cycle): string {
  const entries = new Set(cycle.entries);
  const others = cycle.nodes().filter((node) => !entries.has(node));
  const names = cycle.entries.map((node) => labelOf(blocks[node])).join(' ');
  const rest = others.map((node) => ` ${labelOf(blocks[node])}`).join('');
  return `depth=${cycle.depth}: entries(${names})${rest}`;
}

function printUsesOutside(
  cycle: Cycle,
  { view, propagation }: SsaUniformity,
  tree: DominatorTree,
): string {
  const { func, firstNode } = view.graph;
  const { forest } = propagation;
  const blocks = cycle.nodes();
  // LLVM leaves out the values of a block that dominates no exit, which only phis can use.
  const shown = new Set<number>();
  for (const exit of blocks.flatMap((block) => func.graph.successors[block])) {
    if (forest.contains(cycle, exit)) continue;
    for (
      let at = tree.parent(exit);
      forest.contains(cycle, at) && !shown.has(at);
      at = tree.parent(at)
    ) {
      shown.add(at);
    }
  }
  const outside = `Outside cycle :${printCycle(func, cycle)}\n\n`;
  let text = '';
  for (const block of blocks.filter((block) => shown.has(block))) {
    for (let node = firstNode[block]; node < firstNode[block + 1]; node++) {
      for (const user of view.readersOf(node)) {
        if (forest.contains(cycle, user.block.index)) continue;
        text += `Value         :${lineOf(view, node)}\nUsed by       :${textOf(user)}\n${outside}`;
      }
    }
  }
  return text;
}

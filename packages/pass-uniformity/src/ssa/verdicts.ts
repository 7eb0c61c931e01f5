import type { Cause, Verdict } from '../verdict.js';
import type { Propagation } from './propagation.js';
import { Role, type SsaView } from './value-graph.js';

/** One verdict for each node. */
export function verdictsOf(view: SsaView, propagation: Propagation): Verdict[] {
  const { graph } = view;
  const verdicts = graph.instructions.map((instruction, node) => ({
    name: view.nameOf(node),
    instruction,
    isBranch: isFork(view, node),
    cause: undefined as Cause | undefined,
  }));
  for (const node of propagation.order) {
    const kind = propagation.kinds[node] ?? 'source';
    const from = kind === 'source' ? undefined : verdicts[propagation.from[node]];
    const reason = from ? reasonFor(kind, from) : (graph.sources.get(node)?.reason ?? '');
    verdicts[node].cause = { kind, reason, from };
  }
  return verdicts;
}

/** Whether the node is a terminator with a choice to make. */
export function isFork({ graph }: SsaView, node: number): boolean {
  const { roles, func, blockOf } = graph;
  return roles[node] === Role.branch && func.graph.successors[blockOf[node]].length > 1;
}

function reasonFor(kind: Cause['kind'], from: Verdict): string {
  const branch = `the branch in ${from.instruction?.block.name ?? ''}`;
  switch (kind) {
    case 'join':
      return `it merges the ways out of ${branch}`;
    case 'exit':
      return `it uses a value from a loop that ${branch} lets lanes leave on different trips`;
    case 'cycle':
      return `${branch} puts lanes out of step in an irreducible cycle`;
    case 'control':
      return `it is written only in the lanes that ${branch} lets through`;
    default:
      return from.name === '' ? 'a divergent value is written to it' : `it uses ${from.name}`;
  }
}

import type { Instruction } from '@gpuc/ir';
import { Propagation } from './ssa/propagation.js';
import type { SsaUniformity } from './ssa/ssa-uniformity.js';
import { isFork } from './ssa/verdicts.js';
import type { Verdict } from './verdict.js';

/** Each source that is measured costs a propagation of its own. */
const MOST_SOURCES = 50;

/** A source of divergence, and how much it makes divergent. */
export interface RankedSource {
  readonly source: Verdict;
  branches: number;
  /** Not measured in allocated code. */
  addresses?: number;
  values: number;
}

/** Credits each divergent value and branch to the source at the start of its chain. */
export function rankByChains(verdicts: readonly Verdict[]): RankedSource[] {
  const credited = new Map<Verdict, RankedSource>();
  for (const verdict of verdicts) {
    if (verdict.cause === undefined) continue;
    const chain: Verdict[] = [];
    let at = verdict;
    for (; !credited.has(at) && at.cause?.from !== undefined; at = at.cause.from) chain.push(at);
    const rank = credited.get(at) ?? { source: at, branches: 0, values: 0 };
    for (const link of [...chain, at]) credited.set(link, rank);
    if (verdict.isBranch) rank.branches++;
    if (verdict.name !== '') rank.values++;
  }
  return [...new Set(credited.values())]
    .filter(({ values, branches }) => values + branches > 0)
    .sort(byReach);
}

/** Measures the likeliest sources by what would be divergent if each were the only one. */
export function rankAlone(
  { view }: SsaUniformity,
  verdicts: readonly Verdict[],
  candidates: readonly RankedSource[],
): RankedSource[] {
  const { graph } = view;
  const accesses: [Instruction, readonly number[]][] = graph.func.blocks
    .flatMap((block) => block.instructions)
    .map((instruction): [Instruction, readonly number[]] => [
      instruction,
      view.addressOperands(instruction),
    ])
    .filter(([, operands]) => operands.length > 0);
  const ranked = candidates.slice(0, MOST_SOURCES).map(({ source }) => {
    const alone = new Propagation(graph, { sources: [verdicts.indexOf(source)] });
    const addresses = accesses.filter(([access, operands]) =>
      operands.some((index) =>
        alone.isDivergentIn(view.operandNode(access, index), access.block.index),
      ),
    );
    return {
      source,
      branches: alone.order.filter((node) => isFork(view, node)).length,
      addresses: addresses.length,
      values: alone.order.filter((node) => graph.isValue[node] === 1).length,
    };
  });
  return ranked.sort(byReach);
}

function byReach(a: RankedSource, b: RankedSource): number {
  const reach = ({ branches, addresses = 0 }: RankedSource): number => branches + addresses;
  return reach(b) - reach(a) || b.values - a.values;
}

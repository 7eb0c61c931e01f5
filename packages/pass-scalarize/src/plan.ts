import { Forecast } from './forecast.js';
import type { FunctionFacts, Root } from './roots.js';
import { hasGains, type Web } from './web.js';

/** Leaving one web out may take away what another gained. After so many tries, all are left out. */
const MOST_ROUNDS = 6;

/** The webs that would make something scalar. The chosen ones pay without the others. */
export function planWebs(
  facts: FunctionFacts,
  candidates: readonly Root[],
  always: boolean,
): Web[] {
  let left: Web[] = [];
  let roots = candidates;
  for (let round = 0; round < MOST_ROUNDS && roots.length > 0; round++) {
    const { webs, needed } = new Forecast(facts, roots, always);
    if (!roots.every(({ value }) => needed.has(value))) {
      roots = roots.filter(({ value }) => needed.has(value));
      continue;
    }
    if (webs.every((web) => web.isChosen)) return [...webs, ...left];
    left = [...left, ...webs.filter((web) => hasGains(web) && !web.isChosen)];
    const kept = new Set(webs.flatMap((web) => (web.isChosen ? web.roots : [])));
    roots = roots.filter((root) => kept.has(root));
  }
  return left;
}

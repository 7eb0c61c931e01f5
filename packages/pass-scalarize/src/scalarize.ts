// Tells the compiler of uniform values that it can't prove, where that makes loads or branches scalar:
//
//   %wave = udiv i32 %id, 64        becomes     %id.first = readfirstlane(%id)
//   %x = load(%table + %wave)                   %wave = udiv i32 %id.first, 64
//                                               %x = load(%table + %wave)
//
// The finer uniformity analysis says which values those are. A second run of the usual one shows what
// the compiler would make of the reads, and they go in only where that takes no more vector
// instructions than before.

import {
  definePass,
  divergenceCapability,
  isLlvmFunction,
  isLlvmModule,
  scalarUnitCapability,
  type LlvmFunction,
  type Module,
  type Statistics,
} from '@gpuc/ir';
import { finerUniformity, uniformityAnalysis } from '@gpuc/pass-uniformity';
import { keepCallsConvergent } from './convergence.js';
import { planWebs } from './plan.js';
import { findRoots, insertReads, type Root } from './roots.js';
import { gainsOf, type Web } from './web.js';

const LOADS = 'loads made scalar';
const BRANCHES = 'branches made scalar';
const RESOURCES = 'resources made scalar';
const READS = 'reads of the first lane';

interface Plan {
  readonly roots: readonly Root[];
  /** Whether some argument is uniform only because of what the callers pass. */
  readonly trustsCallers: boolean;
  /** Returns the number of reads. */
  apply(): number;
}

interface Work {
  readonly finerOf: ReturnType<typeof finerUniformity>;
  readonly plans: Map<LlvmFunction, Plan>;
}

/** Edits wait for `finish`, since the analysis spans the module and holds only until the first. */
const pending = new WeakMap<Module, Work>();

export const scalarize = definePass({
  name: 'scalarize',
  summary: 'Read provably uniform values from the first lane, to make loads and branches scalar',
  levels: ['llvm'],
  rules: [
    {
      name: 'scalarize-done',
      level: 'note',
      summary: 'A uniform value was read from the first lane',
      help: 'The message counts the loads, branches and resources that become scalar.',
    },
    {
      name: 'scalarize-left',
      level: 'note',
      summary: 'A uniform value was left in vector registers',
      help: 'Moving it to scalar registers and back would cost more than it saves. `scalarize<always>` does so all the same.',
    },
  ],
  options: {
    always: {
      type: 'flag',
      summary: 'Read the first lane wherever something becomes scalar, whatever that costs',
      default: false,
    },
  },
  capabilities: [divergenceCapability],
  analyses: [uniformityAnalysis],

  run(func, context) {
    const unit = context.optionalCapability(scalarUnitCapability);
    if (!isLlvmFunction(func) || unit === undefined) return;
    const rules = context.capability(divergenceCapability).rulesFor(func);
    if (rules.finer?.().turnsLanesOn !== false) return;
    const usual = context.analysis(uniformityAnalysis);
    const work: Work = pending.get(func.module) ?? { finerOf: finerUniformity(), plans: new Map() };
    pending.set(func.module, work);
    const finer = work.finerOf(func, context);
    const facts = { func, unit, rules, usual, finer };
    const webs = unit.suits(func) ? planWebs(facts, findRoots(facts), context.options.always) : [];
    for (const web of webs) {
      const rule = web.isChosen ? 'scalarize-done' : 'scalarize-left';
      context.remark(rule, describe(web), web.roots[0].value.location);
      if (!web.isChosen) continue;
      context.count(LOADS, web.loads);
      context.count(BRANCHES, web.branches);
      context.count(RESOURCES, web.resources);
    }
    const roots = webs.flatMap((web) => (web.isChosen ? web.roots : []));
    work.plans.set(func, {
      roots,
      trustsCallers: func.arguments.some((it) => usual.isDivergent(it) && !finer.isDivergent(it)),
      apply: () => insertReads(func, roots, unit),
    });
  },

  finish(module, context) {
    const plans = pending.get(module)?.plans;
    pending.delete(module);
    if (plans === undefined || !isLlvmModule(module)) return;
    const edits = [...plans].filter(([, { roots }]) => roots.length > 0);
    // The pass may have been kept from a function, which can pass its arguments on all the same.
    const mayTrustCallers = (func: LlvmFunction): boolean => plans.get(func)?.trustsCallers ?? true;
    keepCallsConvergent(
      edits.map(([func]) => func).filter(mayTrustCallers),
      module.functions.filter(mayTrustCallers),
    );
    for (const [, plan] of edits) context.count(READS, plan.apply());
  },

  summarize(statistics: Statistics): string {
    const [loads, branches, resources] = [LOADS, BRANCHES, RESOURCES].map(
      (name) => statistics[name] ?? 0,
    );
    return `made ${gainsOf({ loads, branches, resources }) || 'nothing'} scalar`;
  },
});

function describe(web: Web): string {
  const subject = `'${web.roots[0].value.ref}' is the same in all lanes`;
  if (web.isChosen) return `${subject}, so the first lane's makes ${gainsOf(web)} scalar`;
  const why = web.isCrowded
    ? 'the results would take too many scalar registers'
    : `that would add about ${web.added} vector instructions and save ${web.saved}`;
  return `${subject} and could make ${gainsOf(web)} scalar, but ${why}`;
}

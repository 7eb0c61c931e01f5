/**
 * Tells paths apart by what they know of scalar registers, so that two tests of one trip count are not
 * taken to disagree, and a subroutine returns to where it was called from. Each block gets a node for
 * each set of facts that reaches it. As a block fills up, further paths keep ever fewer of their facts,
 * and at last share a node that knows nothing. That adds paths, but never loses one.
 */
import { createGraph, type ValueSet } from '@gpuc/ir';
import type { Flow } from '../analysis/flow.js';
import { scalarActionsOf, type Action, type ScalarSurvey } from './scalar-actions.js';
import { ANY_VALUE, complement, intersect, shift } from './value-set.js';

/** While a block has fewer than `nodes`, a path keeps its newest `values` and `addresses` facts. */
const TIERS = [
  { nodes: 12, values: Infinity, addresses: Infinity },
  { nodes: 24, values: 2, addresses: Infinity },
  { nodes: 32, values: 1, addresses: Infinity },
  { nodes: 192, values: 0, addresses: Infinity },
  { nodes: 256, values: 0, addresses: 1 },
];
/** If facts matter in more blocks than this, each gets fewer nodes in proportion. */
const MANY_BLOCKS = 500;
/** A long chain of tests for single values would otherwise make ever longer sets. */
const INTERVALS_PER_SET = 8;

interface Fact {
  readonly register: number;
  readonly values: ValueSet;
  /** A code address: one offset from an unknown base, so it can't be compared with a constant. */
  readonly isAddress: boolean;
  /** What tests have shown since the register last stepped as a loop counter. Includes `values`. */
  readonly tested?: ValueSet;
}

/** The newest last. A register without one may hold anything. */
type Facts = readonly Fact[];

/** What is known on going to a block; undefined if no run goes there. */
type Exits = (target: number) => Facts | undefined;

/** Undefined if no branch of `suspects` depends on a scalar register. */
export function splitFlow(survey: ScalarSurvey, suspects: ReadonlySet<number>): Flow | undefined {
  const { table } = survey;
  const scalar = scalarActionsOf(survey, suspects);
  if (scalar === undefined) return undefined;
  const { actions, live, amounts } = scalar;
  const { successors } = table.func.graph;
  const share = Math.min(1, MANY_BLOCKS / live.filter((mask) => mask !== 0).length);
  const nodesOf = actions.map(() => new Map<string, number>());
  const blockOf: number[] = [];
  const factsOf: Facts[] = [];

  function nodeFor(block: number, all: Facts): number {
    const nodes = nodesOf[block];
    let facts = all.filter(({ register }) => live[block] & (1 << register));
    for (let tier = 0; ; tier++) {
      facts = tier < TIERS.length ? newest(facts, TIERS[tier], amounts) : [];
      const key = facts
        .map(({ register, values }) => `${register}:${values.join()}`)
        .sort()
        .join(' ');
      const known = nodes.get(key);
      if (known !== undefined) return known;
      if (key !== '' && nodes.size >= TIERS[tier].nodes * share) continue;
      nodes.set(key, blockOf.length);
      factsOf.push(facts);
      return blockOf.push(block) - 1;
    }
  }

  const edges: number[][] = [];
  function explore(isDead: boolean): void {
    for (let node = edges.length; node < blockOf.length; node++) {
      const block = blockOf[node];
      const exits = runBlock(actions[block], factsOf[node], block + 1, successors[block], isDead);
      const targets: number[] = [];
      for (const target of successors[block]) {
        const facts = exits(target);
        if (facts !== undefined) targets.push(nodeFor(target, facts));
      }
      edges.push(targets);
    }
  }

  for (const { block, isDead } of table.facts.entries) if (!isDead) nodeFor(block.index, []);
  explore(false);
  const entries = table.facts.entries.map(({ block }) => nodeFor(block.index, []));
  explore(true);
  return { graph: createGraph(edges), blockOf, entries, orphans: [] };
}

function newest(
  facts: Fact[],
  { values, addresses }: (typeof TIERS)[number],
  amounts: number,
): Fact[] {
  const left = { values, addresses };
  const kept = facts
    .toReversed()
    .filter(
      ({ register, isAddress }) =>
        left[isAddress || amounts & (1 << register) ? 'addresses' : 'values']-- > 0,
    );
  return kept.reverse();
}

function runBlock(
  actions: readonly Action[],
  input: Facts,
  next: number,
  targets: readonly number[],
  isDead: boolean,
): Exits {
  let facts = input;
  let comparison: Extract<Action, { kind: 'compare' }> | undefined;
  for (const action of actions) {
    const before = facts;
    facts = facts.filter(({ register }) => !(action.mask & (1 << register)));
    const involved = comparison ? (1 << comparison.register) | (1 << comparison.result) : 0;
    if (action.mask & involved) comparison = undefined;
    if (action.kind === 'compare') comparison = action;
    const learnt = factAfter(action, before);
    if (learnt !== undefined) facts = [...facts, learnt];
    if (action.kind === 'jump') {
      const fact = factOf(before, action.register);
      const only = fact?.isAddress ? action.targets.get(fact.values[0]) : undefined;
      if (only !== undefined) return (target) => (only.includes(target) ? facts : undefined);
      // Dead code that falls into a subroutine has no caller to return to.
      if (isDead) return () => undefined;
    } else if (action.kind === 'branch' && targets.length === 2 && targets.includes(next)) {
      const cause = comparison?.result === action.register ? comparison : undefined;
      return (target) => {
        const value = target === next ? 1 - action.value : action.value;
        const known = narrow(facts, action.register, [value, value]);
        if (known === undefined || cause === undefined) return known;
        return narrow(known, cause.register, value === 1 ? cause.values : complement(cause.values));
      };
    }
  }
  return () => facts;
}

/** What the action makes known of the register that it writes. */
function factAfter(action: Action, facts: Facts): Fact | undefined {
  const exactly = (register: number, value: number, isAddress = false): Fact => ({
    register,
    values: [value, value],
    isAddress,
  });
  switch (action.kind) {
    case 'constant':
      return exactly(action.register, action.value, action.isAddress);
    case 'copy': {
      const source = factOf(facts, action.source);
      if (source === undefined) return undefined;
      const { register, addend } = action;
      const { isAddress } = source;
      const tested = source.tested && shift(source.tested, addend);
      // When a loop counter steps, keep only what was tested since its last step. Following its
      // exact value would give every iteration a node of its own.
      if (action.counts && !isAddress) return tested && { register, values: tested, isAddress };
      return { register, values: shift(source.values, addend), isAddress, tested };
    }
    case 'displace': {
      const [source, amount] = [factOf(facts, action.source), factOf(facts, action.amount)];
      if (!source?.isAddress || amount === undefined || amount.isAddress) return undefined;
      const [value, last] = [amount.values[0], amount.values.at(-1)];
      if (value !== last) return undefined;
      return exactly(action.register, (source.values[0] + action.sign * value) >>> 0, true);
    }
    case 'compare': {
      const fact = factOf(facts, action.register);
      const values = fact === undefined || fact.isAddress ? ANY_VALUE : fact.values;
      if (intersect(values, action.values).length === 0) return exactly(action.result, 0);
      const isSure = intersect(values, complement(action.values)).length === 0;
      return isSure ? exactly(action.result, 1) : undefined;
    }
    default:
      return undefined;
  }
}

function factOf(facts: Facts, register: number): Fact | undefined {
  return facts.find((fact) => fact.register === register);
}

/** Undefined if the register can't have any of these values. */
function narrow(facts: Facts, register: number, allowed: ValueSet): Facts | undefined {
  const old = factOf(facts, register);
  if (old?.isAddress) return facts;
  const values = intersect(old?.values ?? ANY_VALUE, allowed);
  if (values.length === 0) return undefined;
  if (values.length > 2 * INTERVALS_PER_SET) return facts;
  const tested = intersect(old?.tested ?? ANY_VALUE, allowed);
  const isShort = tested.length <= 2 * INTERVALS_PER_SET;
  const fact = { register, values, isAddress: false, tested: isShort ? tested : allowed };
  return [...facts.filter((other) => other !== old), fact];
}

/**
 * Tells paths apart by what they know of scalar registers, so that two tests of one trip count are not
 * taken to disagree, and a subroutine returns to where it was called from. Each block gets a node for
 * each set of facts that reaches it. As a block fills up, further paths keep ever fewer of their facts,
 * and at last share a node that knows nothing. That adds paths, but never loses one.
 */
import { createGraph, type ValueSet } from '@gpuc/ir';
import type { Flow } from './flow.js';
import type { Program } from './program.js';
import { scalarActionsOf, type Action } from './scalar-actions.js';
import { ANY_VALUE, complement, intersect, shift } from './value-set.js';

/** Until a block has this many nodes, a path keeps this many of its newest facts besides addresses. */
const TIERS = [
  { nodes: 12, facts: Infinity },
  { nodes: 24, facts: 2 },
  { nodes: 32, facts: 1 },
  { nodes: 96, facts: 0 },
];
/** In a function of more blocks than this, each gets fewer nodes in proportion. */
const MANY_BLOCKS = 1000;
/** A long chain of tests for single values would otherwise make ever longer sets. */
const INTERVALS_PER_SET = 8;

interface Fact {
  readonly register: number;
  readonly values: ValueSet;
  readonly isAddress: boolean;
}

/** The newest last. A register without one may hold anything. */
type Facts = readonly Fact[];

/** What is known on going to a block; undefined if no run goes there. */
type Exits = (target: number) => Facts | undefined;

/** Undefined if no branch depends on a scalar register. */
export function splitFlow(program: Program): Flow | undefined {
  const scalar = scalarActionsOf(program);
  if (scalar === undefined) return undefined;
  const { actions, live } = scalar;
  const { successors } = program.func.graph;
  const share = Math.min(1, MANY_BLOCKS / actions.length);
  const nodesOf = actions.map(() => new Map<string, number>());
  const blockOf: number[] = [];
  const factsOf: Facts[] = [];

  function nodeFor(block: number, all: Facts): number {
    const nodes = nodesOf[block];
    let facts = all.filter(({ register }) => live[block] & (1 << register));
    for (let tier = 0; ; tier++) {
      facts = tier < TIERS.length ? newest(facts, TIERS[tier].facts) : [];
      const key = facts.map(({ register, values }) => `${register}:${values.join()}`).sort().join(' ');
      const known = nodes.get(key);
      if (known !== undefined) return known;
      if (key !== '' && nodes.size >= TIERS[tier].nodes * share) continue;
      nodes.set(key, blockOf.length);
      factsOf.push(facts);
      return blockOf.push(block) - 1;
    }
  }

  const entries = program.facts.entries.map(({ block }) => nodeFor(block.index, []));
  const edges: number[][] = [];
  for (let node = 0; node < blockOf.length; node++) {
    const block = blockOf[node];
    const exits = runBlock(actions[block], factsOf[node], block + 1, successors[block]);
    const targets: number[] = [];
    for (const target of successors[block]) {
      const facts = exits(target);
      if (facts !== undefined) targets.push(nodeFor(target, facts));
    }
    edges.push(targets);
  }
  return { graph: createGraph(edges), blockOf, entries, orphans: [] };
}

function newest(facts: Fact[], count: number): Fact[] {
  if (facts.length <= count) return facts;
  const others = facts.filter(({ isAddress }) => !isAddress);
  const dropped = others.slice(0, Math.max(0, others.length - count));
  return facts.filter((fact) => !dropped.includes(fact));
}

function runBlock(actions: readonly Action[], input: Facts, next: number, targets: readonly number[]): Exits {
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
      const [first, last] = factOf(before, action.register)?.values ?? ANY_VALUE;
      const isExact = first === last && factOf(before, action.register)?.values.length === 2;
      const only = isExact ? action.targets.get(first) : undefined;
      if (only !== undefined) return (target) => (only.includes(target) ? facts : undefined);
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
  const exactly = (register: number, value: number, isAddress = false): Fact => ({ register, values: [value, value], isAddress });
  switch (action.kind) {
    case 'constant':
      return exactly(action.register, action.value, action.isAddress);
    case 'copy': {
      const source = factOf(facts, action.source);
      return source && { ...source, register: action.register, values: shift(source.values, action.addend) };
    }
    case 'compare': {
      const values = factOf(facts, action.register)?.values ?? ANY_VALUE;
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
  const values = intersect(old?.values ?? ANY_VALUE, allowed);
  if (values.length === 0) return undefined;
  if (values.length > 2 * INTERVALS_PER_SET) return facts;
  return [...facts.filter((fact) => fact !== old), { register, values, isAddress: old?.isAddress ?? false }];
}

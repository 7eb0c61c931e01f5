/**
 * Tells paths apart by what they know of scalar registers that are compared with constants, so that
 * two tests of one trip count are not taken to disagree. Each block gets a node for each set of facts
 * that reaches it, up to a limit; past that, paths share a node that knows nothing.
 */
import {
  createGraph,
  firstRegister,
  registerCount,
  solveDataflow,
  type ScalarStep,
  type ValueSet,
} from '@gpuc/ir';
import type { Flow } from './flow.js';
import type { Program } from './program.js';
import { ANY_VALUE, complement, intersect } from './value-set.js';

const STATES_PER_BLOCK = 16;
/** In a function of very many blocks, each gets fewer states. */
const STATES_PER_FUNCTION = 32_768;
/** Each has a bit in a mask. */
const TRACKED_REGISTERS = 30;
/** A long chain of tests for single values would otherwise make ever longer sets. */
const INTERVALS_PER_SET = 8;

/** The values that each tracked register may have, by its bit; undefined for any. */
type Facts = readonly (ValueSet | undefined)[];

/** A block's effect on the tracked registers, which are named by their bits. */
type Action =
  { readonly kind: 'forget'; readonly mask: number } | Exclude<ScalarStep, { kind: 'clobber' }>;

/** Undefined if no branch depends on a comparison. */
export function splitFlow(program: Program): Flow | undefined {
  const scalar = program.steps.map(
    (step) => step.instruction && program.facts.scalarStep(step.instruction),
  );
  const bits = chooseRegisters(scalar);
  if (bits.size === 0) return undefined;
  const actions = program.func.blocks.map(({ index }) => actionsOf(program, index, scalar, bits));
  return explore(program, actions, liveRegisters(program, actions));
}

/** The registers that are tested most often. */
function chooseRegisters(scalar: readonly (ScalarStep | undefined)[]): Map<number, number> {
  const tests = new Map<number, number>();
  for (const step of scalar) {
    if (step?.kind !== 'compare' && step?.kind !== 'branch') continue;
    tests.set(step.register, (tests.get(step.register) ?? 0) + 1);
  }
  const ranked = [...tests].sort((a, b) => b[1] - a[1]).slice(0, TRACKED_REGISTERS);
  return new Map(ranked.map(([register], bit) => [register, bit]));
}

function actionsOf(
  program: Program,
  block: number,
  scalar: readonly (ScalarStep | undefined)[],
  bits: ReadonlyMap<number, number>,
): Action[] {
  const actions: Action[] = [];
  for (let index = program.starts[block]; index < program.starts[block + 1]; index++) {
    const step = scalar[index];
    let mask = step?.kind === 'clobber' ? -1 : 0;
    for (const range of program.accessesOf(program.steps[index]).writes) {
      if (program.instructions.isVectorRegister(firstRegister(range))) continue;
      for (let i = 0; i < registerCount(range); i++) {
        const bit = bits.get(firstRegister(range) + i);
        if (bit !== undefined) mask |= 1 << bit;
      }
    }
    if (mask !== 0) actions.push({ kind: 'forget', mask });
    if (step === undefined || step.kind === 'clobber') continue;
    const register = bits.get(step.register);
    if (register === undefined) continue;
    if (step.kind !== 'compare') actions.push({ ...step, register });
    else {
      const result = bits.get(step.result);
      if (result !== undefined) actions.push({ ...step, register, result });
    }
  }
  return actions;
}

/** For each block, the registers whose values at its start some later test may see. */
function liveRegisters({ func }: Program, actions: readonly Action[][]): number[] {
  const liveBefore = (block: number, after: number): number =>
    actions[block].reduceRight((live, action) => {
      if (action.kind === 'forget') return live & ~action.mask;
      return action.kind === 'constant' ? live : live | (1 << action.register);
    }, after);
  const after = solveDataflow<number>(func.graph, {
    direction: 'backward',
    seeds: new Map(func.blocks.map(({ index }) => [index, 0])),
    transfer: liveBefore,
    join: (current, incoming) => current | incoming,
  });
  return after.map((live, block) => liveBefore(block, live ?? 0));
}

function explore(program: Program, actions: readonly Action[][], live: readonly number[]): Flow {
  const { successors } = program.func.graph;
  const nodesOf = actions.map(() => new Map<string, number>());
  const limit = Math.min(STATES_PER_BLOCK, Math.ceil(STATES_PER_FUNCTION / actions.length));
 const blockOf: number[] = [];
  const factsOf: Facts[] = [];
  const edges: number[][] = [];

  function nodeFor(block: number, all: Facts): number {
    const nodes = nodesOf[block];
    const facts = Array.from(all, (values, bit) => (live[block] & (1 << bit) ? values : undefined));
    const key = facts.map((values, bit) => (values ? `${bit}:${values.join()};` : '')).join('');
    const known = nodes.get(key);
    if (known !== undefined) return known;
    if (key !== '' && nodes.size >= limit) return nodeFor(block, []);
    nodes.set(key, blockOf.length);
    factsOf.push(facts);
    return blockOf.push(block) - 1;
  }

  const entries = program.facts.entries.map(({ block }) => nodeFor(block.index, []));
  for (let node = 0; node < blockOf.length; node++) {
    const block = blockOf[node];
    const { taken, untaken } = runBlock(actions[block], factsOf[node]);
    const targets = successors[block];
    const isTwoWay = targets.length === 2 && targets.includes(block + 1);
    edges.push(
      targets.flatMap((target) => {
        const outcomes = !isTwoWay ? [taken, untaken] : target === block + 1 ? [untaken] : [taken];
        return outcomes.flatMap((facts) => (facts ? nodeFor(target, facts) : []));
      }),
    );
  }
  return { graph: createGraph(edges), blockOf, entries, orphans: [] };
}

/** What is known if the block's branch is taken, and if it is not; undefined if that can't be. */
function runBlock(actions: readonly Action[], input: Facts): { taken?: Facts; untaken?: Facts } {
  const facts = [...input];
  let comparison: Extract<Action, { kind: 'compare' }> | undefined;
  for (const action of actions) {
    if (action.kind === 'forget') {
      for (let bit = 0; bit < facts.length; bit++)
        if (action.mask & (1 << bit)) facts[bit] = undefined;
      const involved = comparison ? (1 << comparison.register) | (1 << comparison.result) : 0;
      if (action.mask & involved) comparison = undefined;
    } else if (action.kind === 'constant') facts[action.register] = [action.value, action.value];
    else if (action.kind === 'compare') {
      comparison = action;
      const values = facts[action.register] ?? ANY_VALUE;
      if (intersect(values, action.values).length === 0) facts[action.result] = [0, 0];
      if (intersect(values, complement(action.values)).length === 0) facts[action.result] = [1, 1];
    } else {
      const cause = comparison?.result === action.register ? comparison : undefined;
      const given = (value: number): Facts | undefined => {
        const known = narrow(facts, action.register, [value, value]);
        if (known === undefined || cause === undefined) return known;
        return narrow(known, cause.register, value === 1 ? cause.values : complement(cause.values));
      };
      return { taken: given(action.value), untaken: given(1 - action.value) };
    }
  }
  return { taken: facts, untaken: facts };
}

function narrow(facts: Facts, register: number, values: ValueSet): Facts | undefined {
  const left = intersect(facts[register] ?? ANY_VALUE, values);
  if (left.length === 0) return undefined;
  const narrowed = [...facts];
  if (left.length <= 2 * INTERVALS_PER_SET) narrowed[register] = left;
  return narrowed;
}

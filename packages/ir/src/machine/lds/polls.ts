/** Finds the accesses by which a wave may wait for another without a barrier, as at a flag or a lock. */
import type { ValueTerm } from '../../capabilities/values.js';
import { findCycles } from '../../graph/cycles.js';
import { createGraph } from '../../graph/graph.js';
import type { Instruction } from '../../model/model.js';
import type { Action, Segment } from '../values/slice.js';

/** An atomic whose result is used, or a read of one place in a loop with no barrier and no write. */
export function pollsIn(segments: readonly Segment[]): Set<Instruction> {
  const edges = segments.map(({ barrier, successors }) =>
    barrier ? [] : successors.map(({ index }) => index),
  );
  const loops = findCycles(createGraph(edges), edges.keys())
    .cycles.filter(({ children }) => children.length === 0)
    .map((cycle) => cycle.nodes().flatMap((node) => segments[node].actions));
  const atomics = segments.flatMap(({ actions }) =>
    actions.filter((action) => action.access?.kind === 'atomic' && isUsed(action)),
  );
  return new Set([...atomics, ...loops.flatMap(rereadsIn)].map(({ instruction }) => instruction));
}

/** A result is in the slice only if a branch or an address depends on it. */
function isUsed({ access, assignments }: Action): boolean {
  return access?.mayMissLds === false && assignments.length > 0;
}

function rereadsIn(loop: readonly Action[]): Action[] {
  if (loop.some(({ access }) => access?.kind === 'write' && !access.mayMissLds)) return [];
  const changing = new Set(
    loop.flatMap(({ assignments }) => assignments.map(({ register }) => register)),
  );
  return loop.filter((action) => {
    const { access, assignments } = action;
    const isReread = access !== undefined && isUsed(action) && !mayChange(access.address, changing);
    // A trip may set up the same address anew.
    const changes = assignments.map(({ value }) => !!access || mayChange(value, changing));
    assignments.forEach(({ register }, at) => {
      if (changes[at]) changing.add(register);
      else changing.delete(register);
    });
    return isReread;
  });
}

function mayChange(term: ValueTerm, changing: ReadonlySet<number>): boolean {
  if (typeof term === 'number' || term.kind === 'id') return false;
  if (term.kind === 'register') return changing.has(term.register);
  if (term.kind !== 'binary') return true;
  return mayChange(term.left, changing) || mayChange(term.right, changing);
}

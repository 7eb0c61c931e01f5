import type { Annotation, Cycle, Func, JsonValue } from '@gpuc/ir';
import { locationOf, subjectOf } from './explain.js';
import type { Propagation } from './ssa/propagation.js';
import type { Verdict } from './verdict.js';

/** A function's entry in `--report`. */
export function resultOf(func: Func, verdicts: readonly Verdict[], ssa?: Propagation): JsonValue {
  const describe = (verdict: Verdict): Record<string, JsonValue | undefined> => {
    const { cause, instruction } = verdict;
    return {
      block: instruction?.block.name,
      line: locationOf(func, verdict).line,
      divergent: cause !== undefined,
      cause: cause && {
        kind: cause.kind,
        reason: cause.reason,
        line: cause.from && locationOf(func, cause.from).line,
      },
    };
  };
  const values = verdicts.filter(({ name }) => name !== '');
  const headers = (cycles: Iterable<Cycle>): string[] =>
    [...cycles].map(({ header }) => func.blocks[header].name);
  return {
    values: values.map((verdict) => ({ name: verdict.name, ...describe(verdict) })),
    branches: verdicts.filter(({ isBranch }) => isBranch).map(describe),
    cyclesWithDivergentExit: ssa && headers(ssa.left.keys()),
    cyclesAssumedDivergent: ssa && headers(ssa.tangled.keys()),
  };
}

/** What the viewer shows of the divergent values and branches. */
export function valueAnnotations(verdicts: readonly Verdict[]): Annotation[] {
  return verdicts.flatMap((verdict) => {
    const { instruction, cause, isBranch } = verdict;
    if (instruction === undefined || cause === undefined) return [];
    const { from } = cause;
    // An argument has no line to point at, so its users say why it is divergent.
    const input =
      from?.instruction === undefined && from?.cause
        ? `; ${from.name} is divergent: ${from.cause.reason}`
        : '';
    return {
      at: instruction,
      tag: isBranch ? 'divergent-branch' : 'divergent',
      text: `${subjectOf(verdict)} is divergent: ${cause.reason}${input}`,
      causes: from?.instruction && [from.instruction],
    };
  });
}

/** Marks the header of each cycle in which lanes fall out of step. */
export function cycleAnnotations({ graph, left, tangled }: Propagation): Annotation[] {
  const annotate = (cycles: ReadonlyMap<Cycle, number>, text: string): Annotation[] =>
    [...cycles].map(([{ header }, branch]) => ({
      at: graph.func.blocks[header],
      tag: 'divergent-loop',
      text,
      causes: [graph.instructions[branch]].filter((cause) => cause !== undefined),
    }));
  return [
    ...annotate(left, 'lanes leave this loop on different trips'),
    ...annotate(tangled, 'lanes fall out of step in this irreducible cycle'),
  ];
}

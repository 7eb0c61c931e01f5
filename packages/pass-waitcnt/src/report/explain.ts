import type { Annotation, Instruction, PassContext } from '@gpuc/ir';
import type { Step } from '../analysis/step-table.js';
import { solve, type Problem } from '../analysis/solve.js';
import { annotateInFlight } from './in-flight.js';
import { producerOf } from './wording.js';

/**
 * Annotates each wait with all the operations that it ends, which may be more than those that
 * `reasons` says it was written for. Of like operations without a result, only the youngest is named.
 */
export function explainWaits(
  problem: Problem,
  context: PassContext<unknown>,
  reasons: readonly Annotation[] = [],
): void {
  const { table } = problem;
  if (context.wants.hints) annotateInFlight(problem, context);
  const waits = table.steps.filter(({ effects }) => effects.role === 'wait');
  const reasonAt = new Map(reasons.map((reason) => [reason.at, reason]));
  const written = new Set<Annotation['at'] | undefined>(waits.map((step) => step.instruction));
  for (const [at, reason] of reasonAt)
    if (!written.has(at) && !('erased' in at && at.erased)) context.annotate(reason);
  if (waits.length === 0) return;
  // An operation without a result is tracked only by its marks, which no rule here may ask about.
  for (const { effects } of table.steps)
    for (const { marks } of effects.events) for (const mark of marks) table.usedMarks.add(mark);
  const ended = new Map<Step, Set<number>>(waits.map((step) => [step, new Set()]));
  solve({ ...problem, onEnded: (step, producer) => ended.get(step)?.add(producer) });

  for (const [{ instruction }, producers] of ended) {
    if (instruction === undefined) continue;
    const reason = reasonAt.get(instruction);
    const finished = [...producers]
      .sort((a, b) => a - b)
      .flatMap((producer) => producerOf(table, producer)?.instruction ?? []);
    const causes = [...new Set([...finished, ...(reason?.causes ?? [])])];
    const text = reason?.text ?? textFor(producers, causes);
    context.annotate({ at: instruction, tag: 'wait', text, causes });
  }
}

function textFor(producers: ReadonlySet<number>, causes: readonly Instruction[]): string {
  if (causes.length > 0) return 'it waits for these operations to finish';
  return producers.size > 0
    ? 'it waits for what the caller left in flight'
    : 'it completes no pending result';
}

import { registerRange, type PassContext } from '@gpuc/ir';
import { resourceOf } from '../analysis/state.js';
import { solve, type Problem } from '../analysis/solve.js';
import type { Step, StepTable } from '../analysis/step-table.js';
import type { Demand } from '../analysis/walker.js';
import { producerOf, registersOf } from './wording.js';

const MOST_RANGES = 4;

/**
 * For an editor: the registers that are pending after each wait and each operation, and the
 * operations in flight on the registers that an instruction uses. No missing wait is assumed.
 */
export function annotateInFlight({ table, flow }: Problem, context: PassContext<unknown>): void {
  const pendingAfter = new Map<Step, Set<number>>();
  const { demands } = solve({
    table,
    flow,
    policy: () => false,
    forgetsNothing: true,
    afterStep(step, pending): void {
      if (step.effects.role !== 'wait' && step.effects.events.length === 0) return;
      const registers = pendingAfter.get(step) ?? new Set<number>();
      for (const register of pending.ownedRegisters()) registers.add(register);
      pendingAfter.set(step, registers);
    },
  });
  for (const [step, registers] of [...pendingAfter].sort(([a], [b]) => a.index - b.index)) {
    if (step.instruction === undefined) continue;
    const hint =
      registers.size > 0 ? `in flight: ${listOf(table, registers)}` : 'no register in flight';
    context.annotate({ at: step.instruction, tag: 'in-flight', text: hint, hint });
  }
  for (const demand of demands) annotateUse(table, demand, context);
}

function annotateUse(
  table: StepTable,
  { step, hazards }: Demand,
  context: PassContext<unknown>,
): void {
  const { instructions } = table;
  if (step.instruction === undefined) return;
  for (const hazard of hazards) {
    const range = registersOf(table, hazard, hazards);
    if (range === undefined) continue;
    const register = resourceOf(hazard.key) % instructions.registerLimit;
    const producer = producerOf(table, hazard.producer)?.instruction;
    context.annotate({
      at: step.instruction,
      tag: 'in-flight',
      text: `a ${hazard.kind.name} on ${range} may be in flight`,
      causes: producer && [producer],
      registers: [instructions.registerName(registerRange(register, 1))],
    });
  }
}

/** `v[2:5], s0`. */
function listOf({ instructions }: StepTable, registers: ReadonlySet<number>): string {
  const fileOf = (register: number): string =>
    instructions.registerName(registerRange(register, 1)).replace(/\d+$/, '');
  const runs: { first: number; count: number }[] = [];
  for (const register of [...registers].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    const goesOn = last && last.first + last.count === register;
    if (goesOn && fileOf(last.first) === fileOf(register)) last.count++;
    else runs.push({ first: register, count: 1 });
  }
  const names = runs
    .slice(0, MOST_RANGES)
    .map(({ first, count }) => instructions.registerName(registerRange(first, count)));
  return [...names, ...(runs.length > MOST_RANGES ? ['...'] : [])].join(', ');
}

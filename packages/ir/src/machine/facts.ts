import type { ExecEffects } from '../capabilities/exec-effects.js';
import type { Instructions } from '../capabilities/instructions.js';
import type { Block } from '../model/model.js';

/** The two capabilities that an analysis of masked machine code asks the target for. */
export interface MachineFacts {
  readonly instructions: Instructions;
  readonly effects: ExecEffects;
}

/** The scalar registers are those below this. */
export function scalarLimitOf(instructions: Instructions): number {
  let limit = instructions.registerLimit;
  while (instructions.isVectorRegister(limit - 1)) limit--;
  return limit;
}

/** Whether control leaves the block for code that is not in the file, as a fragment's does. */
export function runsOff({ index, last, function: func }: Block, facts: Instructions): boolean {
  const flow = last && facts.describe(last).flow;
  if (flow === 'end' || flow === 'return') return false;
  const { length } = func.graph.successors[index];
  return length === 0 || (flow === 'branch' && index === func.blocks.length - 1);
}

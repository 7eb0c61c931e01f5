import type { ExecEffects } from '../capabilities/exec-effects.js';
import type { Instructions } from '../capabilities/instructions.js';

/** The two capabilities that an analysis of masked machine code asks the target for. */
export interface MachineFacts {
  readonly instructions: Instructions;
  readonly effects: ExecEffects;
}

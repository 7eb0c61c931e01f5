/** Says why a conflict could be neither ruled out nor shown. */
import { registerRange } from '../../capabilities/instructions.js';
import type { Instruction } from '../../model/model.js';
import type { Machine } from '../values/machine.js';
import type { Origin } from '../values/value.js';
import type { Contest } from './doubts.js';
import { conflict } from './ownership.js';
import { basesOf, type Touch } from './touches.js';

export interface LdsUncertainty {
  /** A clause that names the value that was not known. */
  readonly reason: string;
  /** Where that value comes from. */
  readonly instruction: Instruction | undefined;
}

export const REASONS = {
  noLaterAccess: 'no later access shows which bytes are needed',
  outOfStep: 'it is not known that all waves pass the barriers in step',
  noPath: 'the bytes overlap, but it is not known that some run takes this path with these lanes',
  noRace:
    'the bytes overlap with those of another wave, but no run shows a race: the path, an atomic, a flag or equal values may excuse it',
  overtaking: 'this DMA starts while an access of its wave to the same bytes may be unfinished',
} as const;

/** The first address of the contest that is not known, or else the given reason. */
export function uncertaintyOf(
  machine: Machine,
  { operation, others }: Contest,
  otherwise: string,
): LdsUncertainty {
  const mayConflict = ({ access }: Touch): boolean =>
    conflict(access.kind, operation.access.kind, true);
  for (const touch of [operation, ...others.filter(mayConflict)]) {
    const { instruction, isOpaque } = touch.observation.action;
    if (isOpaque)
      return { reason: `what ${instruction.opcode} does to LDS is not known`, instruction };
    const whose = touch === operation ? 'its address' : `the address of the ${instruction.opcode}`;
    const origin = basesOf(touch).find(Boolean)?.origin;
    if (origin !== undefined) return describe(machine, whose, origin);
  }
  return { reason: otherwise, instruction: undefined };
}

function describe(
  { instructions }: Machine,
  whose: string,
  { instruction, register, isMerge }: Origin,
): LdsUncertainty {
  if (register < 0) return { reason: `${whose} is not followed`, instruction };
  const name = instructions.registerName(registerRange(register, 1));
  const why = isMerge
    ? 'which differs between paths or loop trips'
    : instruction === undefined
      ? 'which is not known at the start'
      : `as ${instruction.opcode} writes it`;
  return { reason: `${whose} depends on ${name}, ${why}`, instruction };
}

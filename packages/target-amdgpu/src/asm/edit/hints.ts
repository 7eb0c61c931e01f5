import {
  clauseWithLength,
  delayWithSkip,
  lengthOfClause,
  LONGEST_CLAUSE,
  SKIP_NAMES,
  skipFits,
  skipOfDelay,
  skipReaches,
} from '../../isa/hints.js';
import type { CodeInstruction } from '../code/instruction.js';

/** An `s_clause` or `s_delay_alu`, and how many instructions lie between it and some place. */
export interface Cover {
  readonly hint: CodeInstruction;
  readonly passed: number;
}

/** Whether it applies to the very next instruction, so that nothing should come between. */
export function isHint(instruction: CodeInstruction | undefined): instruction is CodeInstruction {
  return instruction?.opcode === 's_clause' || instruction?.opcode === 's_delay_alu';
}

/** The clause that covers whatever comes after `previous`. */
export function clauseOver(previous: CodeInstruction | undefined): Cover | undefined {
  const cover = nearest(previous, 's_clause', LONGEST_CLAUSE);
  return cover && cover.passed < clauseLength(cover.hint) ? cover : undefined;
}

export function clauseLength(clause: CodeInstruction): number {
  return lengthOfClause(immediateOf(clause));
}

export function clauseText(like: CodeInstruction, length: number): string {
  return `s_clause 0x${clauseWithLength(immediateOf(like), length).toString(16)}`;
}

/** The delay whose second instruction comes some time after `previous`. */
export function delayOver(previous: CodeInstruction | undefined): Cover | undefined {
  const cover = nearest(previous, 's_delay_alu', SKIP_NAMES.length);
  return cover && skipReaches(skipOf(cover.hint), cover.passed) ? cover : undefined;
}

/** The delay with its second instruction that much further on; without it, if that is too far. */
export function delayText(delay: CodeInstruction, change: number): string {
  const skip = skipOf(delay) + change;
  if (delay.modifiers.length === 0) {
    return `s_delay_alu 0x${delayWithSkip(immediateOf(delay), skip).toString(16)}`;
  }
  const parts = delay.modifiers
    .filter(({ name }) => skipFits(skip) || name === 'instid0')
    .map(({ name, argument }) => `${name}(${name === 'instskip' ? SKIP_NAMES[skip] : argument})`);
  return `s_delay_alu ${parts.join(' | ') || 0}`;
}

function skipOf(delay: CodeInstruction): number {
  if (delay.modifiers.length === 0) return skipOfDelay(immediateOf(delay));
  return SKIP_NAMES.indexOf(delay.modifier('instskip')?.argument ?? 'SAME');
}

function immediateOf({ operands }: CodeInstruction): number {
  const operand = operands.at(0);
  return operand?.kind === 'immediate' ? operand.value : 0;
}

function nearest(
  from: CodeInstruction | undefined,
  opcode: string,
  reach: number,
): Cover | undefined {
  let passed = 0;
  for (let at = from; at !== undefined && passed < reach; at = at.previous, passed++) {
    if (at.opcode === opcode) return { hint: at, passed };
  }
  return undefined;
}

import type { CodeInstruction } from '../code/instruction.js';

/** An `s_clause` or `s_delay_alu`, and how many instructions lie between it and some place. */
export interface Cover {
  readonly hint: CodeInstruction;
  readonly passed: number;
}

const CLAUSE_LENGTH_MASK = 63;
const SKIPS = ['SAME', 'NEXT', 'SKIP_1', 'SKIP_2', 'SKIP_3', 'SKIP_4'];

/** Whether it speaks of the very next instruction, so that nothing should come between. */
export function isHint(instruction: CodeInstruction | undefined): instruction is CodeInstruction {
  return instruction?.opcode === 's_clause' || instruction?.opcode === 's_delay_alu';
}

/** The clause that covers whatever comes after `previous`. */
export function clauseOver(previous: CodeInstruction | undefined): Cover | undefined {
  const cover = nearest(previous, 's_clause', CLAUSE_LENGTH_MASK + 1);
  return cover && cover.passed < clauseLength(cover.hint) ? cover : undefined;
}

export function clauseLength(clause: CodeInstruction): number {
  return (immediateOf(clause) & CLAUSE_LENGTH_MASK) + 1;
}

export function clauseText(like: CodeInstruction, length: number): string {
  return `s_clause 0x${((immediateOf(like) & ~CLAUSE_LENGTH_MASK) | (length - 1)).toString(16)}`;
}

/** The delay whose second instruction comes some time after `previous`. */
export function delayOver(previous: CodeInstruction | undefined): Cover | undefined {
  const cover = nearest(previous, 's_delay_alu', SKIPS.length);
  return cover && cover.passed <= skipOf(cover.hint) && skipOf(cover.hint) > 0 ? cover : undefined;
}

/** The delay with its second instruction that much further on; without it, if that is too far. */
export function delayText(delay: CodeInstruction, change: number): string {
  const skip = skipOf(delay) + change;
  const fits = skip < SKIPS.length;
  if (delay.modifiers.length === 0) {
    const value = immediateOf(delay);
    return `s_delay_alu 0x${(fits ? (value & ~0x70) | (skip << 4) : value & 15).toString(16)}`;
  }
  const parts = delay.modifiers
    .filter(({ name }) => fits || name === 'instid0')
    .map(({ name, argument }) => `${name}(${name === 'instskip' ? SKIPS[skip] : argument})`);
  return `s_delay_alu ${parts.join(' | ') || 0}`;
}

function skipOf(delay: CodeInstruction): number {
  if (delay.modifiers.length === 0) return (immediateOf(delay) >> 4) & 7;
  return SKIPS.indexOf(delay.modifier('instskip')?.argument ?? 'SAME');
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

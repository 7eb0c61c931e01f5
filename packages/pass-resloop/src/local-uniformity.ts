import type { DivergenceRules, LlvmBlock, LlvmInstruction, LlvmValue } from '@gpuc/ir';
import { CHECK_NAME, SEND_NAME } from './build-loop.js';

/** A first-lane read is at most this many steps from the access that it serves. */
const DEEPEST = 4;

/** Whether the access stands behind the branch of a check, in a loop that this pass built. */
export function isBehindCheck({ block: { name, predecessors } }: LlvmInstruction): boolean {
  return name.startsWith(SEND_NAME) && predecessors.every((it) => it.name.startsWith(CHECK_NAME));
}

/**
 * Whether a check made the value uniform just before its use, so that no lanes can have joined since.
 * The analysis gives up on a loop that lanes enter at different blocks, and would have this pass
 * wrap its own loops there again. Other blocks are not trusted, since a split may come between
 * a value and its use there, and a second run would then judge otherwise.
 */
export function isFreshlyUniform(
  value: LlvmValue,
  user: LlvmInstruction,
  rules: DivergenceRules,
): boolean {
  const { predecessors } = user.block;
  const isNear = (block: LlvmBlock): boolean =>
    block.name.startsWith(CHECK_NAME) &&
    (block === user.block || (predecessors.length === 1 && block === predecessors[0]));

  function isUniform(at: LlvmValue, depth: number): boolean {
    if (at.kind !== 'instruction') return at.kind !== 'argument';
    if (depth === DEEPEST || at.opcode === 'phi' || !isNear(at.block)) return false;
    const rule = rules.instruction(at);
    const isUniformAt = (index: number): boolean => isUniform(at.operands[index], depth + 1);
    switch (rule.kind) {
      case 'uniform':
        return true;
      case 'any-uniform':
        return rule.operands.some(isUniformAt);
      case 'operands':
        return (rule.only ?? [...at.operands.keys()]).every(isUniformAt);
      default:
        return false;
    }
  }
  return isUniform(value, 0);
}

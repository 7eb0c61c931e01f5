import type { LlvmInstruction, LlvmValue } from '@gpuc/ir';

/** Whether lanes may disagree on an operand, where that instruction reads it. */
export type IsDivergent = (user: LlvmInstruction, index: number) => boolean;

/** LLVM's opcodes that neither touch memory nor trap. */
const PURE_OPCODE =
  /^(f?(add|sub|mul|neg|cmp)|f(div|rem)|icmp|shl|[la]shr|and|x?or|select|freeze|getelementptr|(extract|insert)(element|value)|shufflevector|(fp)?trunc|[zs]ext|fpext|fpto[su]i|[su]itofp|ptrto(int|addr)|inttoptr|bitcast|addrspacecast)$/;

/** LLVM's own intrinsics of that kind, which need not be declared with their attributes. */
const PURE_INTRINSIC = /^llvm\.(fma|fmuladd|fabs|sqrt|(min|max)(num|imum)|[su](min|max))\./;

/** How far two expressions are compared. */
const DEEPEST = 4;

/** Whether the instruction only computes a value from its own lane's operands, and cannot trap. */
export function isPure(instruction: LlvmInstruction): boolean {
  if (instruction.opcode !== 'call') return PURE_OPCODE.test(instruction.opcode);
  if (PURE_INTRINSIC.test(instruction.calleeName ?? '')) return true;
  const { attributes } = instruction;
  const touchesNoMemory = attributes.has('readnone') || attributes.get('memory') === 'none';
  return touchesNoMemory && attributes.has('speculatable') && !attributes.has('convergent');
}

/** Whether two values are one, or are computed alike from the same values. */
export function isSameValue(a: LlvmValue, b: LlvmValue, depth = 0): boolean {
  if (a === b) return true;
  if (a.kind !== 'instruction' || b.kind !== 'instruction' || depth === DEEPEST) return false;
  return (
    a.opcode === b.opcode &&
    a.type === b.type &&
    a.opcode !== 'freeze' &&
    isPure(a) &&
    a.operands.length === b.operands.length &&
    a.operands.every((operand, at) => isSameValue(operand, b.operands[at], depth + 1)) &&
    a.predicate === b.predicate &&
    a.elementType === b.elementType &&
    a.indices.join() === b.indices.join()
  );
}

import type { DivergenceRule, LlvmInstruction } from '@gpuc/ir';

const DERIVES_POINTER = /^(getelementptr|bitcast|addrspacecast)$/;
const LEAVES_MEMORY_ALONE = /^llvm\.(lifetime\.|genx\.GenISA\.assume\.uniform)/;

/**
 * On Xe a load follows its address in every address space, so a private variable's address stands
 * for its contents: it is uniform only if all that can change the variable is known and uniform.
 */
export function allocaRule(alloca: LlvmInstruction): DivergenceRule {
  const writers: LlvmInstruction[] = [];
  const pointers = new Set([alloca]);
  for (const pointer of pointers) {
    for (const user of pointer.users) {
      if (DERIVES_POINTER.test(user.opcode)) pointers.add(user);
      else if (user.opcode === 'store' && user.operands[0] !== pointer) writers.push(user);
      else if (user.opcode !== 'load' && !LEAVES_MEMORY_ALONE.test(user.calleeName ?? '')) {
        const reason = `it is each lane's own memory, and its address escapes to a '${user.opcode}'`;
        return { kind: 'source', reason };
      }
    }
  }
  return { kind: 'variable', writers };
}

import { isTrap } from '../../isa/opcodes/traps.js';
import type { CodeInstruction } from '../code/instruction.js';
import type { Label, Program } from '../code/program.js';

const LLVM_FUNCTION_END = /^\.Lfunc_end\d+$/;

/**
 * Whether control, after `last`, stops short of the function that starts at `label`. The hardware knows
 * nothing of `.size`, so it runs on, unless a compiler has left out an end that is never reached.
 */
export function stopsBefore(program: Program, label: Label, last?: CodeInstruction): boolean {
  if (!label.afterSize || !program.isExported(label.name)) return false;
  if (program.labelsBefore(label.index).some(({ name }) => LLVM_FUNCTION_END.test(name)))
    return true;
  if (program.readOnly === undefined) return last?.flow === 'call';
  // An object has lost that label, and shows the alignment between functions as instructions.
  let index = label.index - 1;
  for (let item = program.items[index]; index >= 0; item = program.items[--index]) {
    if (item.kind === 'label' || item.kind === 'padding') continue;
    if (item.kind !== 'instruction') return false;
    if (item.opcode !== 's_nop') return item.flow === 'call' || isTrap(item.opcode);
  }
  return false;
}

import { opcodeInfo } from '../../isa/opcodes/index.js';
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
  if (followsLlvmFunction(program, label)) return true;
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

/**
 * Why stopping before `label` may be wrong, if it may. A function that ends in `unreachable` looks
 * just like one whose `s_endpgm` was deleted by hand, unless it ends in a call or a trap, or only waits.
 */
export function doubtAboutStop(
  program: Program,
  label: Label,
  last: CodeInstruction,
): string | undefined {
  if (last.flow === 'call' || isTrap(last.opcode) || !followsLlvmFunction(program, label))
    return undefined;
  for (let index = last.index; index >= 0; index--) {
    const item = program.items[index];
    if (item.kind === 'label' && program.isExported(item.name)) return undefined;
    if (item.kind === 'instruction' && opcodeInfo(item.opcode).operation !== 'wait') break;
  }
  return `its function has no end, so if control gets here it runs on into '${label.name}'`;
}

function followsLlvmFunction(program: Program, label: Label): boolean {
  return program.labelsBefore(label.index).some(({ name }) => LLVM_FUNCTION_END.test(name));
}

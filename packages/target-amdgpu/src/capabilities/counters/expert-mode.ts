/**
 * In expert scheduling mode, the hardware lets a memory instruction read its VGPRs some time after it
 * issues. A wait on its counter then also proves that they may be overwritten.
 */
import { firstRegister, isMirFunction, registerCount } from '@gpuc/ir';
import type { Func, Instruction, Module, RegisterRange } from '@gpuc/ir';
import { isAsmFunction, isAsmInstruction } from '../../asm/types.js';
import { hasExpertScheduling } from '../../isa/edit-facts.js';
import { SCHEDULING_MODE_NAMES, SCHEDULING_MODE_REGISTER } from '../../isa/edit-facts.js';
import { decodeRegisterField, modeChangeOf } from '../../isa/modes.js';
import { isVectorRegister } from '../../isa/registers.js';
import type { MachineInstruction } from '../../machine/operands.js';
import type { Hardware } from './hardware.js';

const expertModules = new WeakMap<Module, boolean>();

/** The VGPRs that the function's memory instructions may read late. Empty outside that mode. */
export function lateSourcesIn(func: Func, hardware: Hardware): ReadonlySet<number> {
  const sources = new Set<number>();
  if (!hasExpertScheduling(hardware.chip) || !mayRunInExpertMode(func, hardware)) return sources;
  for (const instruction of func.blocks.flatMap(({ instructions }) => instructions)) {
    const { info, reads } = hardware.subtarget.instructions.describe(instruction);
    if (info.unit === 'valu') continue;
    for (const register of registersOf(reads))
      if (isVectorRegister(register)) sources.add(register);
  }
  return sources;
}

export function registersOf(ranges: readonly RegisterRange[]): number[] {
  return ranges.flatMap((range) =>
    Array.from({ length: registerCount(range) }, (_, step) => firstRegister(range) + step),
  );
}

/** A function inherits the mode from any caller in its file, and a caller from any callee. */
function mayRunInExpertMode(func: Func, hardware: Hardware): boolean {
  const setsMode = ({ blocks }: Func): boolean =>
    blocks.some(({ instructions }) => instructions.some((at) => maySetMode(at, hardware)));
  if (isMirFunction(func) && func.attribute('amdgpu-expert-scheduling-mode') === 'true')
    return true;
  if (isAsmFunction(func) && func.kind === 'kernel' && !hasCall(func)) return setsMode(func);
  const { module } = func;
  const isExpert = expertModules.get(module) ?? module.functions.some(setsMode);
  expertModules.set(module, isExpert);
  return isExpert;
}

function hasCall({ blocks }: Func): boolean {
  return blocks.some(({ instructions }) =>
    instructions.some((at) => isAsmInstruction(at) && at.flow === 'call'),
  );
}

function maySetMode(instruction: Instruction, { subtarget }: Hardware): boolean {
  if (modeChangeOf(subtarget.opcodeInfo(instruction)) !== 'set-register') return false;
  const isAssembly = isAsmInstruction(instruction);
  const named = isAssembly ? instruction.modifier('hwreg') : undefined;
  if (named !== undefined) {
    const name = /HW_REG_\w+/.exec(named.argument)?.[0];
    if (name !== undefined && SCHEDULING_MODE_NAMES.includes(name)) return true;
    const id = named.values?.[0];
    return id === undefined ? name === undefined : id === SCHEDULING_MODE_REGISTER;
  }
  const field = (instruction as MachineInstruction).operands.at(isAssembly ? 0 : 1);
  if (field?.kind !== 'immediate') return true;
  return decodeRegisterField(Number(field.value)).id === SCHEDULING_MODE_REGISTER;
}

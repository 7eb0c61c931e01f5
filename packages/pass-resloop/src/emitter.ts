import type { Emitter, LlvmFunction, LlvmInstruction } from '@gpuc/ir';

/** What gives a new instruction the source position of this one. */
export function debugSuffixOf(instruction: LlvmInstruction): string {
  const location = instruction.metadata('dbg');
  return location === undefined ? '' : `, !dbg ${location.ref}`;
}

export function createEmitter(
  func: LlvmFunction,
  debugSuffix: string,
  add: (text: string) => LlvmInstruction,
): Emitter {
  return {
    module: func.module,
    emit: (text, hint) => add(`${hint ? `${func.freshName(hint)} = ` : ''}${text}${debugSuffix}`),
  };
}

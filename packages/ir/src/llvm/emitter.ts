import type { Emitter } from '../capabilities/resources.js';
import type { LlvmFunction, LlvmInstruction } from './types.js';

/** What gives a new instruction the source position of this one. */
export function debugSuffixOf(instruction: LlvmInstruction): string {
  const location = instruction.metadata('dbg');
  return location === undefined ? '' : `, !dbg ${location.ref}`;
}

/** `add` puts each instruction's text, with its name and `debugSuffix`, where it belongs. */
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

import type { TextFormat } from '../plugin/format.js';
import { readMir, readMirForPasses } from './reader.js';

export { readMir };
export { printMemoryOperand, printMirInstruction, printMirOperand } from './spell.js';
export * from './types.js';

export const mirFormat: TextFormat = {
  name: 'mir',
  extensions: ['.mir'],
  // A kernel's metadata in assembly is YAML too, but has no body.
  recognises: (text) => /^--- \||^body:[ \t]*\|/m.test(text),
  read: readMirForPasses,
};

import { readFileSync } from 'node:fs';
import { createSourceFile, isGpucError, readLlvm } from '@gpuc/ir';

export const read = (text) => readLlvm(createSourceFile('test.ll', text));

export const input = (name) => readFileSync(new URL(`inputs/${name}`, import.meta.url), 'utf8');

export const instructionsOf = (func) => func.blocks.flatMap((block) => block.instructions);

/** `line:column: message` of the error that reading gives. */
export function refusal(text) {
  try {
    read(text);
  } catch (error) {
    if (!isGpucError(error)) throw error;
    const { line, column } = error.diagnostic.location;
    return `${line}:${column}: ${error.message}`;
  }
  return 'accepted';
}

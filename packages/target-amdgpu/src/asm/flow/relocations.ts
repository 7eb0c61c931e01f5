import type { CodeInstruction } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import { sizeOf } from '../code/sizes.js';

/** An operand such as `f@rel32@lo+4`, which the linker fills with a distance from the operand itself. */
export interface Relocation {
  readonly operand: number;
  readonly name: string;
  /** It leads to the symbol's entry in the global offset table, not to the symbol. */
  readonly isTableEntry: boolean;
  readonly isHighHalf: boolean;
  /** The operand's expression, with zero in place of the symbol. */
  readonly addend: string;
}

/** A literal follows the first word of its instruction. */
export const LITERAL_OFFSET = 4;

const RELOCATED = /(?:([\w.$]+)|"([^"]*)")?@(gotpc)?rel\d*(?:@(lo|hi))?/;
/** Compilers keep `s_getpc_b64` this close to the addition, which spares a layout of the whole file. */
const NEARBY = 8;

export function relocationOf({ operands }: CodeInstruction): Relocation | undefined {
  for (const [operand, symbol] of operands.entries()) {
    if (symbol.kind !== 'symbol') continue;
    const match = RELOCATED.exec(symbol.text);
    if (match === null) continue;
    const [, plain, quoted, table, half] = match as (string | undefined)[];
    return {
      operand,
      name: plain ?? quoted ?? symbol.name,
      isTableEntry: table !== undefined,
      isHighHalf: half === 'hi',
      addend: symbol.text.replace(RELOCATED, '0'),
    };
  }
  return undefined;
}

/** The bytes from one item to another; undefined if a size on the way is not known. */
export function bytesBetween(program: Program, from: number, to: number): number | undefined {
  const between = to >= from && to - from <= NEARBY ? program.items.slice(from, to) : undefined;
  if (between?.every(({ kind }) => kind === 'instruction' || kind === 'label')) {
    const sizes = between.map((at) => (at.kind === 'instruction' ? sizeOf(at, program.chip) : 0));
    return sizes.every((size) => size !== undefined) ? sizes.reduce((a, b) => a + b, 0) : undefined;
  }
  const { layout } = program;
  return layout.isExact(from, to) ? layout.starts[to] - layout.starts[from] : undefined;
}

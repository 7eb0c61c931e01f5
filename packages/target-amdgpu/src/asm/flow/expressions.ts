import type { CodeInstruction } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import { Cursor } from '../syntax/cursor.js';
import { evaluate } from '../syntax/expression.js';

/** The item indices of the label that an expression adds, and of the one that it subtracts. */
export interface LabelTerms {
  readonly plus: number | undefined;
  readonly minus: number | undefined;
}

const PROBE = 4096;

/** The low 32 bits of an operand's expression, with each label at its address plus its `shift`. */
export function valueOfExpression(
  program: Program,
  at: CodeInstruction,
  text: string,
  shift?: (index: number) => number,
): number | undefined {
  const addressOf = (name: string): bigint | undefined => {
    const index = name === '.' ? at.index : (program.labelAt(name, at.time)?.index ?? -1);
    return index < 0 ? undefined : BigInt(program.layout.starts[index] + (shift?.(index) ?? 0));
  };
  const lookup = (name: string): bigint | undefined =>
    program.symbols.valueAt(name, at.time, addressOf);
  const value = evaluate(new Cursor(text), lookup);
  return value === undefined ? undefined : Number(BigInt.asIntN(32, value));
}

/** Undefined unless the expression is a number, plus at most one label, less at most one other. */
export function labelTermsOf(
  program: Program,
  at: CodeInstruction,
  text: string,
): LabelTerms | undefined {
  const named = new Set<number>();
  const value = valueOfExpression(program, at, text, (index) => {
    named.add(index);
    return 0;
  });
  let plus: number | undefined;
  let minus: number | undefined;
  // Moving one label at a time shows the sign that it has in the sum.
  for (const label of named) {
    const moved = valueOfExpression(program, at, text, (index) => (index === label ? PROBE : 0));
    if (value === undefined || moved === undefined) return undefined;
    if (moved - value === PROBE && plus === undefined) plus = label;
    else if (value - moved === PROBE && minus === undefined) minus = label;
    else if (moved !== value) return undefined;
  }
  return plus === undefined && minus !== undefined ? undefined : { plus, minus };
}

/** Block comments are blanked out of statements, but LLVM keeps them in the texts that `.ifc` compares. */
import { StatementError } from '../syntax/cursor.js';
import { comparedTexts } from './conditions.js';
import type { Macro } from './macros.js';

const UP_TO_OPERANDS = /^[^]*?\.ifn?c\b/i;

/** The values that LLVM would give with a comment: one that touches it, or ends a `vararg`. */
export function commentedArguments(
  { parameters }: Macro,
  values: ReadonlyMap<string, string>,
  use: string | undefined,
): string[] | undefined {
  if (use === undefined) return undefined;
  return parameters.flatMap(({ name, qualifier }) => {
    const value = values.get(name) ?? '';
    const text = qualifier === 'vararg' ? use.replace(/(?<=\S)\s+\/\*/g, '/*') : use;
    return value !== '' && text.includes(`${value}/*`) ? [value] : [];
  });
}

/** The operands of an `.ifc` with their own comments. Throws if an argument's may decide it. */
export function textsToCompare(
  operands: string,
  statement: string | undefined,
  commentedValues: readonly string[] | undefined,
): string {
  const texts = statement?.replace(UP_TO_OPERANDS, '') ?? operands;
  if (commentedValues === undefined) return texts;
  const [first, second] = comparedTexts(texts);
  const value = first === second ? commentedValues.find((each) => first.includes(each)) : undefined;
  if (value === undefined) return texts;
  throw new StatementError(
    `LLVM compares the argument '${value}' together with the block comment after it; use a ';' comment`,
  );
}

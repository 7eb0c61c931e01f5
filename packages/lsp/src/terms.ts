import type { Func, Module, Position, Term } from '@gpuc/ir';
import { placeOf } from './ranges.js';

/** `%x`, `%"a b"`, `%bb.3`, `@f`. */
const NAME = /[%@](?:"[^"]*"|[\w.$-]+)/g;

/** What stands at the position. A format that does not say has values, blocks and functions. */
export function termAt(module: Module, position: Position): Term | undefined {
  if (module.termAt) return module.termAt(position);
  const { sourceLine = '', column } = position;
  const match = [...sourceLine.matchAll(NAME)].findLast(({ index }) => index < column);
  if (match === undefined || column > match.index + match[0].length + 1) return undefined;
  const [text] = match;
  return { text, column: match.index + 1, definitions: definitionsOf(text, module, position) };
}

export function functionAt({ functions }: Module, { line }: Position): Func | undefined {
  return functions.findLast(({ location }) => placeOf(location).line <= line);
}

function definitionsOf(text: string, module: Module, position: Position): Position[] {
  const name = text.slice(1).replace(/^"(.*)"$/, '$1');
  const blocks = functionAt(module, position)?.blocks ?? [];
  const named = (text[0] === '@' ? module.functions : blocks).filter((each) => each.name === name);
  if (named.length > 0 || text[0] === '@') return named.map(({ location }) => location);
  const defines = (statement: string): boolean =>
    statement.startsWith(text) && /^(?::\S+)? *=/.test(statement.slice(text.length));
  return blocks
    .flatMap(({ instructions }) => instructions)
    .filter((instruction) => defines(instruction.text))
    .map(({ location }) => location);
}

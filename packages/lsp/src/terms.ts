import type { Func, Module, Position, Term } from '@gpuc/ir';
import { isInComment, placeOf } from './ranges.js';

/** `%x`, `%"a b"`, `%bb.3`, `@f`, and `%1` without its subregister in `%1.sub0`. */
const NAME = /%\d+(?=\.)|[%@](?:"[^"]*"|[\w.$-]+)/g;
/** What an instruction defines stands before this. */
const RESULTS = /^(?:"[^"]*"|[^=";])*(?==)/;
const GLOBAL = /^(?:declare\b[^@\n]*)?(@(?:"[^"]*"|[\w.$-]+))/gm;

/** What stands at the position. A format that does not say has values, blocks and functions. */
export function termAt(module: Module, position: Position): Term | undefined {
  if (isInComment(position)) return undefined;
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
  const func = functionAt(module, position);
  const blocks = func?.blocks ?? [];
  const named = (text[0] === '@' ? module.functions : blocks).filter((each) => each.name === name);
  if (named.length > 0) return named.map(({ location }) => location);
  if (text[0] === '@') return globalsNamed(text, module);
  const results = blocks
    .flatMap(({ instructions }) => instructions)
    .filter((instruction) => columnOf(text, RESULTS.exec(instruction.text)?.[0]) !== undefined)
    .map(({ location }) => location);
  if (results.length > 0 || func === undefined) return results;
  const header = placeOf(func.location);
  const column = columnOf(text, header.sourceLine);
  return column === undefined ? [] : [{ ...header, column }];
}

/** Variables and declarations, which the model does not list. */
function globalsNamed(text: string, { source }: Module): Position[] {
  return [...source.text.matchAll(GLOBAL)]
    .filter((match) => match[1] === text)
    .map(({ index }) => source.positionAt(index));
}

function columnOf(name: string, text = ''): number | undefined {
  const match = [...text.matchAll(NAME)].find(([each]) => each === name);
  return match && match.index + 1;
}

// Makes a function from text that is not in the source: an empty one, filled by ordinary edits.
import { spell, type Name } from '../syntax/names.js';
import { parseFunctionHeader } from '../syntax/parse-global.js';
import { InstructionReader } from '../syntax/parse-instruction.js';
import type { Parser } from '../syntax/parser.js';
import { Token } from '../syntax/scanner.js';
import { FunctionNode } from './function.js';
import type { ModuleNode } from './module.js';

/** Reads from `define` to the closing brace. `place` is where it will stand in the source. */
export function parseAddedFunction(
  parser: Parser,
  module: ModuleNode,
  place: number,
): { func: FunctionNode; headerEnd: number } {
  const { global, parameters } = parseFunctionHeader(parser);
  const headerEnd = parser.previousEnd;
  const placed = parameters.map((parameter) => ({ ...parameter, start: place, end: place }));
  const func = new FunctionNode(module, { global, parameters: placed }, place, place, 0);
  for (const [index, { start, end }] of parameters.entries()) {
    func.arguments[index].ownText = parser.text.slice(start, end);
  }
  const lastNumber = func.arguments.findLast(({ key }) => typeof key === 'number')?.key ?? -1;
  const body = parseBlocks(parser, Number(lastNumber));
  func.startEmpty([...body.keys()]);
  for (const block of func.blocks) {
    for (const text of body.get(block.key) ?? []) func.append(block, text);
  }
  global.definition = func;
  return { func, headerEnd };
}

/** The instructions' texts by block, with the numbers that LLVM would give to whatever has no name. */
function parseBlocks(parser: Parser, lastArgument: number): Map<Name, string[]> {
  const blocks = new Map<Name, string[]>();
  const reader = new InstructionReader(parser);
  let lastNumber = lastArgument;
  const keyOf = (name: Name = lastNumber + 1): Name => {
    if (typeof name === 'number') lastNumber = name;
    return name;
  };
  parser.expect(Token.OpenBrace);
  do {
    const key = keyOf(parser.at(Token.Label) ? parser.takeName(Token.Label, 'a label') : undefined);
    if (blocks.has(key)) throw parser.error(`'%${spell(key)}' is defined twice`, 0, 'duplicate');
    const texts: string[] = [];
    blocks.set(key, texts);
    do {
      const { start } = parser;
      reader.read();
      const text = parser.text.slice(start, parser.previousEnd);
      const name = reader.type.kind === 'void' ? undefined : keyOf(reader.name);
      texts.push(name === reader.name ? text : `%${name} = ${text}`);
    } while (!reader.opcode.isTerminator);
  } while (!parser.accept(Token.CloseBrace));
  return blocks;
}

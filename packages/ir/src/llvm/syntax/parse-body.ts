import type { BlockNode } from '../model/block.js';
import type { FunctionNode } from '../model/function.js';
import { InstructionNode } from '../model/instruction.js';
import type { Scope } from '../model/scope.js';
import type { InstructionReader } from './parse-instruction.js';
import { parseType } from './parse-type.js';
import { parseMetadata, parseValue } from './parse-value.js';
import type { Parser } from './parser.js';
import { PatternReader } from './pattern-reader.js';
import { Token } from './scanner.js';

/** Reads a function's blocks, from after its `{` up to its `}`. */
export function parseBody(parser: Parser, func: FunctionNode, scope: Scope): BlockNode[] {
  const reader = new PatternReader(parser, scope);
  const blocks: BlockNode[] = [];
  parser.scope = scope;
  do {
    const block = parseLabel(parser, scope);
    block.index = blocks.push(block) - 1;
    if (block.index > 0) blocks[block.index - 1].following = block;
    parseInstructions(reader, func, scope, block);
    while (parser.word.text === 'uselistorder') parseUseListOrder(parser);
  } while (!parser.at(Token.CloseBrace));
  scope.complete();
  return blocks;
}

function parseLabel(parser: Parser, scope: Scope): BlockNode {
  const isLabelled = parser.at(Token.Label);
  const block = scope.defineBlock(isLabelled ? parser.name() : undefined, parser.start);
  if (isLabelled) {
    block.labelEnd = parser.end;
    parser.advance();
  }
  return block;
}

function parseInstructions(
  reader: InstructionReader,
  func: FunctionNode,
  scope: Scope,
  block: BlockNode,
): void {
  const { parser } = reader;
  do {
    while (parser.token === Token.DebugRecord) {
      const { start } = parser;
      parseDebugRecord(parser);
      func.debugRecords.push({ start, end: parser.previousEnd, before: func.instructionIdLimit });
    }
    if (parser.token === Token.Label || parser.token === Token.CloseBrace) {
      const message = `block '${block.ref}' does not end with a terminator such as 'br' or 'ret'`;
      throw parser.error(message);
    }
    const { start } = parser;
    reader.read();
    const instruction = new InstructionNode(reader, block, start, parser.previousEnd);
    func.adopt(instruction, block);
    scope.admit(instruction, reader.name);
  } while (!reader.opcode.isTerminator);
}

export function parseDebugRecord(parser: Parser): void {
  if (!String(parser.name()).startsWith('dbg_')) throw parser.expected('a debug record');
  parser.advance();
  parser.expect(Token.OpenParen);
  parser.list(Token.CloseParen, parseMetadata);
}

export function parseUseListOrder(parser: Parser): void {
  const { start, scope } = parser;
  parser.scope = undefined;
  if (parser.takeWord('a directive') === 'uselistorder') parseValue(parser, parseType(parser));
  else {
    parser.takeName(Token.Global, 'a function');
    parser.expect(Token.Comma);
    parser.takeName(Token.Local, 'a label');
  }
  parser.scope = scope;
  parser.expect(Token.Comma);
  parser.expect(Token.OpenBrace);
  parser.list(Token.CloseBrace, () => parser.takeNumber());
  parser.tables.useListOrders.push({ start, end: parser.previousEnd });
}

import {
  LABEL,
  type BlockRecord,
  type BodyRecord,
  type DebugRecord,
  type Pattern,
} from '../model/body-record.js';
import { ConstantNode } from '../model/constant.js';
import type { FunctionNode } from '../model/function.js';
import type { Tables } from '../model/tables.js';
import type { TypeNode } from '../model/type-table.js';
import type { LlvmValue } from '../types.js';
import { BodyNames } from './body-names.js';
import { CLASSES, Class, Code } from './characters.js';
import { spell, type Name } from './names.js';
import { parseDebugRecord, parseUseListOrder } from './parse-directives.js';
import { InstructionReader } from './parse-instruction.js';
import { sourceParser, type LocalNames, type Parser } from './parser.js';
import { Token } from './scanner.js';

/** Reads a function's blocks, from after its `{` up to its `}`. */
export function parseBody(func: FunctionNode): BodyRecord {
  return new BodyReader(func).read();
}

/** Notes the local names of an instruction that is being parsed, in the order written. */
class Mentions implements LocalNames {
  readonly names: Name[] = [];
  readonly starts: number[] = [];
  /** What stands for each value among the operands, and its place in `names`. */
  private readonly standIns = new Map<LlvmValue, number>();

  useValue(_: Parser, name: Name, start: number, type: TypeNode): LlvmValue {
    const standIn = new ConstantNode('poison', type, 'poison');
    this.standIns.set(standIn, this.names.push(name) - 1);
    this.starts.push(start);
    return standIn;
  }

  useBlock(_: Parser, name: Name, start: number): undefined {
    this.names.push(name);
    this.starts.push(start);
  }

  patternOf(reader: InstructionReader): Pattern {
    const { word, type, traits } = reader.operation;
    const values = reader.takeValues();
    const slots = this.names.map(() => LABEL);
    values.forEach((value, index) => {
      const place = this.standIns.get(value);
      if (place !== undefined) slots[place] = index;
    });
    const labelCount = slots.length - this.standIns.size;
    return { word, type, traits, values, slots, labelCount, details: undefined };
  }
}

class BodyReader {
  private readonly tables: Tables;
  private readonly parser: Parser;
  private readonly names: BodyNames;
  private readonly labels: BlockRecord[] = [];
  private readonly debugRecords: DebugRecord[] = [];
  /** The next row. */
  private row = 0;
  private instructionCount = 0;

  constructor(func: FunctionNode) {
    const tables = (this.tables = func.module.tables);
    const { spans, operandStarts, operands } = tables.scratch;
    spans.length = operandStarts.length = operands.length = 0;
    this.names = new BodyNames(tables.source, func.bodyLength);
    for (const { key, syntax } of func.arguments) {
      this.names.defineValue(key, syntax.start, this.row++);
      operandStarts.push(0);
    }
    this.parser = sourceParser(tables, func.bodyStart);
  }

  read(): BodyRecord {
    const { parser, labels, debugRecords } = this;
    const { patterns, keys, spans, operandStarts, operands } = this.tables.scratch;
    const blocks: BlockRecord[] = [];
    const blockStarts = [this.row];
    do {
      blocks.push(this.readBlock(blocks.length));
      blockStarts.push(this.row);
      while (parser.word.text === 'uselistorder') parseUseListOrder(parser);
    } while (!parser.at(Token.CloseBrace));
    this.names.complete(operands.items);
    operandStarts.push(operands.length);
    return {
      patterns: patterns.slice(0, this.instructionCount),
      keys: keys.slice(0, this.instructionCount),
      spans: spans.copy(),
      operandStarts: operandStarts.copy(),
      operands: operands.copy(),
      blockStarts,
      blocks,
      labels,
      debugRecords,
    };
  }

  private readBlock(index: number): BlockRecord {
    const { parser } = this;
    const isLabelled = parser.at(Token.Label);
    const name = isLabelled ? parser.name() : undefined;
    const block = this.names.defineBlock(name, parser.start, index);
    if (isLabelled) {
      block.labelEnd = parser.end;
      parser.advance();
    }
    let last: Pattern;
    do {
      while (parser.token === Token.DebugRecord) this.readDebugRecord();
      if (parser.token === Token.Label || parser.token === Token.CloseBrace) {
        const ref = `%${spell(block.key)}`;
        throw parser.error(`block '${ref}' does not end with a terminator such as 'br' or 'ret'`);
      }
      last = this.readKnownLines() ?? this.parseInstruction();
    } while (!last.word.isTerminator);
    block.targetsEnd = this.labels.length;
    return block;
  }

  private readDebugRecord(): void {
    const { parser } = this;
    const { start } = parser;
    parseDebugRecord(parser);
    this.debugRecords.push({ start, end: parser.previousEnd, before: this.instructionCount });
  }

  /** Takes the short way for as long as lines have known outlines. Gives the last one's pattern. */
  private readKnownLines(): Pattern | undefined {
    const { parser } = this;
    const { patterns: line, nodes, codes } = this.tables;
    let last: Pattern | undefined;
    let end = parser.previousEnd;
    for (let { start } = parser; last?.word.isTerminator !== true && line.scan(start);) {
      const pattern = line.find();
      if (pattern === undefined || (line.debugNode >= 0 && !nodes.has(line.debugNode))) break;
      if (line.result !== undefined && pattern.type.kind === 'void') break;
      let next = line.end;
      while (CLASSES[codes[next]] === Class.Blank) next++;
      if (codes[next] !== (Code.Percent as number)) {
        parser.seek(line.end);
        if (!startsAfresh(parser)) break;
        next = parser.start;
      }
      end = line.end;
      this.addOperands(pattern, line.names, line.nameStarts);
      this.addInstruction(pattern, line.result, start, end);
      last = pattern;
      start = next;
    }
    if (parser.previousEnd !== end) parser.seek(end);
    return last;
  }

  private parseInstruction(): Pattern {
    const { parser } = this;
    const { start } = parser;
    const reader = new InstructionReader(parser);
    const mentions = (parser.scope = new Mentions());
    reader.read();
    const pattern = mentions.patternOf(reader);
    this.addOperands(pattern, mentions.names, mentions.starts);
    this.addInstruction(pattern, reader.name, start, parser.previousEnd);
    if (startsAfresh(parser)) this.tables.patterns.learn(pattern, start, parser.previousEnd);
    return pattern;
  }

  private addOperands(
    { values, slots }: Pattern,
    names: readonly Name[],
    starts: readonly number[],
  ): void {
    const { operandStarts, operands } = this.tables.scratch;
    const first = operands.extend(values.length);
    const { items } = operands;
    operandStarts.push(first);
    for (let index = 0; index < values.length; index++) items[first + index] = -1;
    for (let at = 0; at < slots.length; at++) {
      const place = first + slots[at];
      if (slots[at] === LABEL) this.labels.push(this.names.useBlock(names[at], starts[at]));
      else items[place] = this.names.useValue(names[at], starts[at], place);
    }
  }

  private addInstruction(
    pattern: Pattern,
    name: Name | undefined,
    start: number,
    end: number,
  ): void {
    const { patterns, keys, spans } = this.tables.scratch;
    const id = this.instructionCount++;
    const row = this.row++;
    const isValue = pattern.type.kind !== 'void';
    keys[id] = isValue ? this.names.defineValue(name, start, row) : undefined;
    patterns[id] = pattern;
    spans.push(start);
    spans.push(end);
  }
}

/** Whether the current token cannot be part of the instruction before it. */
function startsAfresh({ token, word }: Parser): boolean {
  return (
    token === Token.Local ||
    word.role === 'opcode' ||
    token === Token.Label ||
    token === Token.CloseBrace ||
    token === Token.DebugRecord
  );
}

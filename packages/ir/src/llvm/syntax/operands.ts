import type { BlockNode } from '../model/block.js';
import type { TypeNode } from '../model/type-table.js';
import type { LlvmValue } from '../types.js';
import { parseType } from './parse-type.js';
import { parseAttachment, parseValue } from './parse-value.js';
import type { Parser } from './parser.js';
import { Token } from './scanner.js';

export const enum Trait {
  Volatile = 1,
  Atomic = 2,
}

/** For all instructions that name no block. Nothing is ever added to it. */
export const NO_LABELS: BlockNode[] = [];

/** Gathers the operands of one instruction after another, reusing its storage. */
export class OperandReader {
  /** The `Trait`s of the current instruction. */
  traits = 0;
  argumentCount = 0;
  /** How many values have been read. */
  count = 0;
  /** Whether a comma has been passed that no operand followed. */
  private isInTail = false;
  private readonly values: LlvmValue[] = [];
  private labels = NO_LABELS;

  constructor(readonly parser: Parser) {}

  reset(): void {
    this.traits = this.argumentCount = this.count = 0;
    this.isInTail = false;
    this.labels = NO_LABELS;
  }

  /** The values, in an array of just their size. */
  takeValues(): LlvmValue[] {
    return this.values.slice(0, this.count);
  }

  takeLabels(): BlockNode[] {
    return this.labels;
  }

  add(value: LlvmValue): void {
    this.values[this.count++] = value;
  }

  value(type: TypeNode): void {
    const { parser } = this;
    const { start } = parser;
    this.values[this.count++] = parseValue(parser, type);
    parser.details?.operands.push({ start, end: parser.previousEnd, type });
  }

  typedValue(): TypeNode {
    const type = parseType(this.parser);
    this.value(type);
    return type;
  }

  /** A comma, and a value with its type. */
  nextTypedValue(): TypeNode {
    this.parser.expect(Token.Comma);
    return this.typedValue();
  }

  label(): void {
    const { parser } = this;
    if (!parser.at(Token.Local)) throw parser.expected('a label');
    const block = parser.scope?.useBlock(parser, parser.name(), parser.start);
    if (block !== undefined) this.addLabel(block);
    parser.details?.labels.push({ start: parser.start, end: parser.end });
    parser.advance();
  }

  private addLabel(block: BlockNode): void {
    if (this.labels === NO_LABELS) this.labels = [block];
    else this.labels.push(block);
  }

  typedLabel(): void {
    this.parser.expectWord('label');
    this.label();
  }

  labelList(): void {
    this.parser.expect(Token.OpenBracket);
    this.parser.list(Token.CloseBracket, () => this.typedLabel());
  }

  flags(): void {
    const { parser } = this;
    for (; parser.word.role === 'flag'; parser.advance()) {
      const { text } = parser.word;
      if (text === 'volatile') this.traits |= Trait.Volatile;
      else if (text === 'atomic') this.traits |= Trait.Atomic;
      parser.details?.flags.push(text);
    }
  }

  /** Passes a comma, if there is one, and says whether an operand follows it. */
  hasMore(): boolean {
    const { parser } = this;
    if (this.isInTail || !parser.accept(Token.Comma)) return false;
    this.isInTail = parser.at(Token.MetadataName) || parser.word.text === 'align';
    return !this.isInTail;
  }

  /** Reads `, align N`, if that is next. */
  alignment(): void {
    if (this.hasMore()) throw this.parser.expected("'align' or a metadata attachment");
    this.alignmentHere();
  }

  /** Reads `align N`, if that is what `hasMore` stopped at. */
  alignmentHere(): void {
    const { parser } = this;
    if (!this.isInTail || !parser.acceptWord('align')) return;
    const alignment = parser.takeNumber();
    if (parser.details !== undefined) parser.details.alignment = alignment;
    this.isInTail = false;
  }

  attachments(): void {
    const { parser } = this;
    if (!this.isInTail && !parser.accept(Token.Comma)) return;
    do parseAttachment(parser, parser.details?.attachments);
    while (parser.accept(Token.Comma));
  }
}

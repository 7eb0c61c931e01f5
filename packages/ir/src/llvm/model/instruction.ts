import { BaseInstruction } from '../../model/base.js';
import type { Location } from '../../source/source-file.js';
import { applySplices, type Splice } from '../../source/splice.js';
import { spell, type Name } from '../syntax/names.js';
import { Trait } from '../syntax/operands.js';
import { InstructionReader } from '../syntax/parse-instruction.js';
import { parseText } from '../syntax/parser.js';
import type { Word } from '../syntax/words.js';
import type {
  LlvmAttributes,
  LlvmGlobal,
  LlvmInstruction,
  LlvmMetadataNode,
  LlvmOperandBundle,
  LlvmType,
  LlvmValue,
} from '../types.js';
import { mergeAttributes } from './attributes.js';
import type { BlockNode } from './block.js';
import { Details } from './details.js';
import { describeDebugLocation } from './metadata.js';
import type { TypeNode } from './type-table.js';

export class InstructionNode extends BaseInstruction implements LlvmInstruction {
  readonly kind = 'instruction';
  valueId = -1;
  key: Name | undefined = undefined;
  word: Word;
  type: TypeNode;
  operands: LlvmValue[];
  labels: BlockNode[];
  /** Its `Trait`s, and above them a call's number of arguments. */
  private traits: number;
  /** The text that an edit gave it. */
  ownText: string | undefined = undefined;
  /** Whether `operands` or `labels` may differ from what its text says. */
  isStale = false;
  private decoded: Details | undefined = undefined;

  /** An inserted instruction has an `end` of -1, and the `start` of its neighbour. */
  constructor(
    reader: InstructionReader,
    public block: BlockNode,
    readonly start: number,
    readonly end: number,
  ) {
    super();
    this.word = reader.opcode;
    this.type = reader.type;
    this.operands = reader.takeValues();
    this.labels = reader.takeLabels();
    this.traits = reader.traits | (reader.argumentCount << 2);
  }

  /** Takes on all that another instruction says, keeping its own identity and place. */
  become(other: InstructionNode): void {
    this.word = other.word;
    this.type = other.type;
    this.operands = other.operands;
    this.labels = other.labels;
    this.traits = other.traits;
    this.ownText = other.ownText;
    this.isStale = false;
    this.decoded = undefined;
  }

  get opcode(): string {
    return this.word.text;
  }

  get opcodeId(): number {
    return this.word.opcodeId;
  }

  get name(): string {
    return String(this.key ?? '');
  }

  get ref(): string {
    return this.key === undefined ? '' : `%${spell(this.key)}`;
  }

  get text(): string {
    if (!this.isStale) return this.written;
    return applySplices(
      this.written,
      this.operandSplices(this.details, (value) => value.ref),
    );
  }

  get location(): Location {
    return this.block.function.module.source.positionAt(this.start);
  }

  get users(): readonly LlvmInstruction[] {
    return this.block.function.uses.usersOf(this);
  }

  get isTerminator(): boolean {
    return this.word.isTerminator;
  }

  get isVolatile(): boolean {
    return (this.traits & Trait.Volatile) !== 0;
  }

  get isAtomic(): boolean {
    return (this.traits & Trait.Atomic) !== 0;
  }

  get callee(): LlvmValue | undefined {
    return this.word.syntax === 'call' ? this.operands[this.operands.length - 1] : undefined;
  }

  get calleeName(): string | undefined {
    return this.calledGlobal?.name;
  }

  get arguments(): readonly LlvmValue[] {
    return this.operands.slice(0, this.traits >> 2);
  }

  get flags(): readonly string[] {
    return this.details.flags;
  }

  get predicate(): string | undefined {
    return this.details.predicate;
  }

  get elementType(): LlvmType | undefined {
    return this.details.elementType;
  }

  get indices(): readonly number[] {
    return this.details.indices;
  }

  get alignment(): number | undefined {
    return this.details.alignment;
  }

  get attributes(): LlvmAttributes {
    return mergeAttributes(this.details.attributes, this.calledGlobal?.attributes);
  }

  get bundles(): readonly LlvmOperandBundle[] {
    const { operands, details } = this;
    return details.bundles.map(({ tag, start, end }) => ({
      tag,
      operands: operands.slice(start, end),
    }));
  }

  get origin(): string | undefined {
    return describeDebugLocation(this.metadata('dbg'));
  }

  argumentAttributes(index: number): LlvmAttributes {
    const declared = this.calledGlobal?.parameters.at(index)?.attributes;
    return mergeAttributes(this.details.argumentAttributes[index], declared);
  }

  metadata(kind: string): LlvmMetadataNode | undefined {
    return this.written.includes('!') ? this.details.attachments.get(kind) : undefined;
  }

  textWith(operands: ReadonlyMap<number, string>): string {
    const { details } = this;
    const splices = this.operandSplices(
      details,
      (value, index) => operands.get(index) ?? value.ref,
    );
    return applySplices(this.written, splices).slice(details.bodyStart);
  }

  /** Its text as it was read, or as `replace` or an insertion gave it. */
  get written(): string {
    return this.ownText ?? this.block.function.module.source.text.slice(this.start, this.end);
  }

  /** Reads `written` again, without keeping what it finds. */
  decode(): Details {
    if (this.decoded !== undefined) return this.decoded;
    const details = new Details();
    parseText(this.block.function.module.tables, this.written, this.start, (parser) => {
      parser.details = details;
      new InstructionReader(parser).read();
    });
    return details;
  }

  /** The changes to `written` that spell each operand and label as the functions say. */
  operandSplices(
    { operands, labels }: Details,
    spellValue: (value: LlvmValue, index: number) => string,
    spellLabel = (block: BlockNode): string => block.ref,
  ): Splice[] {
    return [
      ...operands.map(({ start, end }, at) => ({
        start,
        end,
        text: spellValue(this.operands[at], at),
      })),
      ...labels.map(({ start, end }, at) => ({ start, end, text: spellLabel(this.labels[at]) })),
    ];
  }

  private get details(): Details {
    return (this.decoded ??= this.decode());
  }

  private get calledGlobal(): LlvmGlobal | undefined {
    const { callee } = this;
    return callee?.kind === 'global' ? callee : undefined;
  }
}

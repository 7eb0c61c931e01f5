import { BaseInstruction } from '../../model/base.js';
import type { Location } from '../../source/source-file.js';
import { applySplices, type Splice } from '../../source/splice.js';
import { spell, type Name } from '../syntax/names.js';
import { Trait } from '../syntax/operands.js';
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
import type { Operation } from './body-record.js';
import { decodeDetails, type Details } from './details.js';
import { describeDebugLocation } from './metadata.js';
import type { TypeNode } from './type-table.js';

export class InstructionNode extends BaseInstruction implements LlvmInstruction {
  readonly kind = 'instruction';
  valueId = -1;
  key: Name | undefined = undefined;
  /** The text that an edit gave it. */
  ownText: string | undefined = undefined;
  /** Whether `operands` or `labels` may differ from what its text says. */
  isStale = false;
  private decoded: Details | undefined = undefined;

  /** An inserted instruction has an `end` of -1, and the `start` of its neighbour. */
  constructor(
    private operation: Operation,
    public operands: LlvmValue[],
    public labels: BlockNode[],
    public block: BlockNode,
    readonly start: number,
    readonly end: number,
  ) {
    super();
  }

  /** Takes on all that another instruction says, keeping its own identity and place. */
  become(other: InstructionNode): void {
    this.operation = other.operation;
    this.operands = other.operands;
    this.labels = other.labels;
    this.ownText = other.ownText;
    this.isStale = false;
    this.decoded = undefined;
  }

  get opcode(): string {
    return this.operation.word.text;
  }

  get opcodeId(): number {
    return this.operation.word.opcodeId;
  }

  get word(): Word {
    return this.operation.word;
  }

  get type(): TypeNode {
    return this.operation.type;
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
    return this.operation.word.isTerminator;
  }

  get isVolatile(): boolean {
    return (this.operation.traits & Trait.Volatile) !== 0;
  }

  get isAtomic(): boolean {
    return (this.operation.traits & Trait.Atomic) !== 0;
  }

  get callee(): LlvmValue | undefined {
    return this.operation.word.syntax === 'call'
      ? this.operands[this.operands.length - 1]
      : undefined;
  }

  get calleeName(): string | undefined {
    return this.calledGlobal?.name;
  }

  get arguments(): readonly LlvmValue[] {
    return this.operands.slice(0, this.operation.traits >> 2);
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
    return (
      this.decoded ?? decodeDetails(this.block.function.module.tables, this.written, this.start)
    );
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

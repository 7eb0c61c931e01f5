import type { Graph } from '../../graph/graph.js';
import { BaseFunction } from '../../model/base.js';
import type { TargetSpec } from '../../plugin/target.js';
import type { Location } from '../../source/source-file.js';
import { printFunction } from '../print/print-module.js';
import { nameFrom, spell, type Name } from '../syntax/names.js';
import { parseBody } from '../syntax/parse-body.js';
import type { FunctionHeader } from '../syntax/parse-global.js';
import { InstructionReader } from '../syntax/parse-instruction.js';
import { parseValue } from '../syntax/parse-value.js';
import { parseText } from '../syntax/parser.js';
import type {
  LlvmAttributes,
  LlvmFunction,
  LlvmListing,
  LlvmLocal,
  LlvmMetadataNode,
  LlvmValue,
} from '../types.js';
import { ArgumentNode } from './argument.js';
import type { BlockNode } from './block.js';
import type { BodyNodes } from './body-nodes.js';
import { emptyBody, type BodyRecord } from './body-record.js';
import { EditedListing } from './edited-listing.js';
import type { GlobalNode } from './global.js';
import { InstructionNode } from './instruction.js';
import type { ModuleNode } from './module.js';
import { PhiSources } from './phi-sources.js';
import { Scope } from './scope.js';
import { SourceListing } from './source-listing.js';
import type { TypeNode } from './type-table.js';
import { UseLists } from './uses.js';

export class FunctionNode extends BaseFunction<InstructionNode, BlockNode> implements LlvmFunction {
  readonly global: GlobalNode;
  readonly arguments: readonly ArgumentNode[];
  readonly uses = new UseLists(this);
  /** The source's instructions that have been erased. */
  readonly erasures: InstructionNode[] = [];
  /** What each value was replaced by, for debug information to follow once the value is erased. */
  readonly replacements = new Map<LlvmValue, LlvmValue>();
  /** It is not in the source, so all of its blocks and instructions are new. */
  isAdded = false;
  private readonly phiSources = new PhiSources();
  private asRead: SourceListing | undefined = undefined;
  private layout: readonly BlockNode[] | undefined = undefined;
  private names: Scope | undefined = undefined;
  private spec: TargetSpec | undefined = undefined;
  private isLayoutStale = false;
  /** The name in the text of the instruction that was last created. */
  private createdName: Name | undefined = undefined;

  constructor(
    readonly module: ModuleNode,
    { global, parameters }: FunctionHeader,
    private readonly start: number,
    readonly bodyStart: number,
    /** 0 if the body is never closed. */
    readonly bodyLength: number,
  ) {
    super();
    this.global = global;
    let nextNumber = 0;
    this.arguments = parameters.map((parameter, index) => {
      const key = parameter.name ?? nextNumber;
      if (typeof key === 'number') nextNumber = key + 1;
      return new ArgumentNode(this, index, key, parameter);
    });
  }

  get name(): string {
    return this.global.name;
  }

  get location(): Location {
    return this.module.source.positionAt(this.start);
  }

  get callingConvention(): string {
    return this.global.callingConvention;
  }

  get attributes(): LlvmAttributes {
    return this.global.attributes;
  }

  get targetSpec(): TargetSpec {
    return (this.spec ??= specOf(this.module.tables.triple, this.attributes));
  }

  get blocks(): readonly BlockNode[] {
    this.layout ??= this.nodes.blocks;
    if (this.isLayoutStale) {
      const blocks: BlockNode[] = [];
      for (let at: BlockNode | undefined = this.layout[0]; at !== undefined; at = at.following) {
        at.index = blocks.push(at) - 1;
      }
      this.layout = blocks;
      this.isLayoutStale = false;
    }
    return this.layout;
  }

  override get graph(): Graph {
    return this.revision === 0 ? this.sourceListing.graph : super.graph;
  }

  get listing(): LlvmListing {
    return this.revision === 0 ? this.sourceListing : new EditedListing(this);
  }

  get scope(): Scope {
    return (this.names ??= new Scope(this, this.nodes));
  }

  get valueIdLimit(): number {
    this.readBody();
    return this.arguments.length + this.instructionIdLimit;
  }

  readBody(): BodyRecord {
    return this.sourceListing.record;
  }

  /** Gives a function that is not in the source its blocks, by name. */
  startEmpty(keys: readonly Name[]): void {
    this.isAdded = true;
    this.asRead = new SourceListing(this, emptyBody(keys, this.arguments.length, this.start));
    for (const block of this.blocks) block.isNew = true;
  }

  noteHeaderEdit(): void {
    this.spec = undefined;
    this.noteEdit();
  }

  print(): string {
    return printFunction(this, this.start);
  }

  private get sourceListing(): SourceListing {
    if (this.asRead === undefined) {
      this.asRead = new SourceListing(this, parseBody(this));
      this.instructionIdLimit = this.asRead.record.patterns.length;
    }
    return this.asRead;
  }

  private get nodes(): BodyNodes {
    return this.sourceListing.nodes;
  }

  metadata(kind: string): LlvmMetadataNode | undefined {
    return this.global.metadata(kind);
  }

  value(name: string): LlvmLocal | undefined {
    const value = this.scope.value(nameFrom(name)) ?? this.scope.value(name);
    return value?.kind === 'instruction' && value.erased ? undefined : value;
  }

  block(name: string): BlockNode | undefined {
    return this.scope.block(nameFrom(name)) ?? this.scope.block(name);
  }

  freshName(hint = ''): string {
    return `%${spell(this.scope.fresh(hint))}`;
  }

  override insertBefore(anchor: InstructionNode, text: string): InstructionNode {
    return this.admit(super.insertBefore(anchor, text));
  }

  override insertAfter(anchor: InstructionNode, text: string): InstructionNode {
    return this.admit(super.insertAfter(anchor, text));
  }

  override append(block: BlockNode, text: string): InstructionNode {
    return this.admit(super.append(block, text));
  }

  override erase(instruction: InstructionNode): void {
    super.erase(instruction);
    this.release(instruction);
    if (instruction.end >= 0) this.erasures.push(instruction);
  }

  replace(instruction: InstructionNode, text: string): void {
    const parsed = this.parse(text, this.blockOf(instruction), instruction.start);
    const { key } = instruction;
    const name = this.createdName;
    if (key === undefined && name !== undefined) this.scope.checkFree(name, instruction.start);
    else if (name !== undefined && name !== key) {
      throw new Error(`'${text}' must keep the name '${instruction.ref}'`);
    }
    this.release(instruction);
    instruction.become(parsed);
    this.admit(instruction);
    this.noteEdit();
  }

  setOperand(instruction: InstructionNode, index: number, value: LlvmValue | string): void {
    const old = this.partOf(instruction, instruction.operands, index);
    const operand = this.resolve(value, old, instruction.start);
    instruction.operands[index] = operand;
    instruction.isStale = true;
    this.uses.disturb(old);
    this.uses.add(operand, instruction);
    if (this.scope.isStandIn(operand)) this.scope.noteStandIns(instruction);
    this.noteEdit();
  }

  setLabel(instruction: InstructionNode, index: number, block: BlockNode): void {
    this.partOf(instruction, instruction.labels, index);
    instruction.labels[index] = block;
    instruction.isStale = true;
    this.phiSources.forget(instruction);
    if (instruction.isTerminator) this.dropGraph();
    this.noteEdit();
  }

  replaceAllUses(value: LlvmLocal, replacement: LlvmValue | string): void {
    const operand = this.resolve(replacement, value, this.start);
    if (operand === value) return;
    this.replaceUsesIf(value, operand, () => true);
    this.replacements.set(value, operand);
  }

  replaceUsesIf(
    value: LlvmLocal,
    replacement: LlvmValue | string,
    isChosen: (user: InstructionNode, operandIndex: number) => boolean,
  ): void {
    const operand = this.resolve(replacement, value, this.start);
    if (operand === value) return;
    for (const user of this.uses.usersOf(value)) {
      user.operands.forEach((used, index) => {
        if (used === value && isChosen(user, index)) this.setOperand(user, index, operand);
      });
    }
  }

  addBlock(after: BlockNode, hint = ''): BlockNode {
    const block = this.scope.addBlock(hint, after.last?.start ?? after.start);
    block.isNew = true;
    block.following = after.following;
    after.following = block;
    this.isLayoutStale = true;
    this.dropGraph();
    this.noteEdit();
    return block;
  }

  splitBlock(first: InstructionNode, hint = ''): BlockNode {
    const head = this.blockOf(first);
    if (first.opcode === 'phi') throw new Error(`a block cannot be split at '${first.text}'`);
    const tail = this.addBlock(head, hint);
    tail.start = first.start;
    for (let at: InstructionNode | undefined = first; at !== undefined;) {
      const next: InstructionNode | undefined = at.next;
      head.unlink(at);
      tail.link(at);
      at = next;
    }
    for (const successor of new Set(labelsOfTerminator(tail))) {
      this.phiSources.move(successor, head, tail);
    }
    this.append(head, `br label ${tail.ref}`);
    return tail;
  }

  protected createInstruction(
    text: string,
    block: BlockNode,
    neighbour: InstructionNode | undefined,
  ): InstructionNode {
    const instruction = this.parse(text, block, neighbour?.start ?? block.start);
    if (this.createdName !== undefined) this.scope.checkFree(this.createdName, instruction.start);
    return instruction;
  }

  protected successorsOf(block: BlockNode): readonly number[] {
    return labelsOfTerminator(block).map((successor) => successor.index);
  }

  private parse(text: string, block: BlockNode, start: number): InstructionNode {
    return parseText(this.module.tables, text, start, (parser) => {
      const reader = new InstructionReader(parser);
      const textStart = parser.start;
      parser.scope = this.scope;
      reader.read();
      const [operands, labels] = [reader.takeValues(), reader.takeLabels()];
      const instruction = new InstructionNode(reader.operation, operands, labels, block, start, -1);
      instruction.ownText = text.slice(textStart, parser.previousEnd);
      this.createdName = reader.name;
      return instruction;
    });
  }

  /** Enters the instruction that was last created into the scope and the use lists. */
  private admit(instruction: InstructionNode): InstructionNode {
    this.scope.admit(instruction, this.createdName);
    if (this.createdName === undefined && instruction.type.kind !== 'void') {
      instruction.ownText = `${instruction.ref} = ${instruction.written}`;
    }
    for (const operand of instruction.operands) this.uses.add(operand, instruction);
    if (instruction.isTerminator) this.dropGraph();
    return instruction;
  }

  private release(instruction: InstructionNode): void {
    for (const operand of instruction.operands) this.uses.disturb(operand);
    this.phiSources.forget(instruction);
    if (instruction.isTerminator) this.dropGraph();
  }

  private resolve(value: LlvmValue | string, like: LlvmValue, offset: number): LlvmValue {
    if (typeof value !== 'string') return value;
    return parseText(this.module.tables, value, offset, (parser) => {
      parser.scope = this.scope;
      return parseValue(parser, like.type as TypeNode);
    });
  }

  private partOf<Part>(instruction: InstructionNode, parts: readonly Part[], index: number): Part {
    this.blockOf(instruction);
    if (index in parts) return parts[index];
    throw new Error(`'${instruction.text}' has nothing at index ${index}`);
  }
}

function labelsOfTerminator({ last }: BlockNode): readonly BlockNode[] {
  return last?.isTerminator ? last.labels : [];
}

/** Leaves out what is not stated, so that flags can supply it. */
export function specOf(
  triple: string | undefined,
  attributes?: Pick<LlvmAttributes, 'get'>,
): TargetSpec {
  const cpu = attributes?.get('target-cpu');
  const features = attributes?.get('target-features');
  const spec: { -readonly [Part in 'triple' | 'cpu' | 'features']?: string } = {};
  if (triple) spec.triple = triple;
  if (cpu) spec.cpu = cpu;
  if (features) spec.features = features;
  return spec;
}

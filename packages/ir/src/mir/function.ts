import { GpucError } from '../diagnostic.js';
import { specOf } from '../llvm/model/function.js';
import type { LlvmFunction } from '../llvm/types.js';
import { BaseFunction } from '../model/base.js';
import type { TargetSpec } from '../plugin/target.js';
import type { Location } from '../source/source-file.js';
import { applyWithin } from '../source/splice.js';
import { BlockNode, type Span } from './block.js';
import { InstructionNode, isDebugInstruction, isPhi } from './instruction.js';
import type { ModuleNode } from './module.js';
import { slotAfter, slotBefore, splicesOf } from './printer.js';
import { RegisterTable } from './registers.js';
import { SyntaxFault } from './scan.js';
import type * as Mir from './types.js';
import { parseYamlValue, plainEntry } from './yaml.js';

export class FunctionNode
  extends BaseFunction<InstructionNode, BlockNode>
  implements Mir.MirFunction
{
  name = '';
  nameOffset = 0;
  namesVirtualRegisters = false;
  /** The text of the value of each key of its YAML document, and those keys' indentation. */
  readonly keys = new Map<string, Span>();
  keyIndent = 0;
  /** The instructions of the source that edits have erased. */
  readonly removed: InstructionNode[] = [];
  private entry: BlockNode | undefined = undefined;
  private layout: BlockNode[] | undefined = undefined;
  private readonly byNumber = new Map<number, BlockNode>();
  private highestBlockNumber = -1;
  private readonly properties = new Map<string, Mir.MirProperty>();
  private registerTable: RegisterTable | undefined = undefined;

  constructor(readonly module: ModuleNode) {
    super();
  }

  get location(): Location {
    return this.module.source.positionAt(this.nameOffset);
  }

  get blocks(): readonly BlockNode[] {
    if (this.layout === undefined) {
      this.layout = [];
      for (let at = this.entry; at; at = at.nextBlock) at.index = this.layout.push(at) - 1;
    }
    return this.layout;
  }

  get irFunction(): LlvmFunction | undefined {
    return this.module.ir?.global(this.name)?.definition;
  }

  get callingConvention(): string {
    return this.module.headerOf(this.name)?.callingConvention ?? 'ccc';
  }

  get targetSpec(): TargetSpec {
    return specOf(this.module.triple, this.module.headerOf(this.name)?.attributes);
  }

  get hasVirtualRegisters(): boolean {
    return this.namesVirtualRegisters || this.registerTable?.isEmpty === false;
  }

  get virtualRegisters(): readonly Mir.MirVirtualRegister[] {
    return this.registers.all;
  }

  get redefinedRegister(): Mir.MirVirtualRegister | undefined {
    return this.registers.redefined;
  }

  private get registers(): RegisterTable {
    return (this.registerTable ??= new RegisterTable(this));
  }

  attribute(name: string): string | undefined {
    return this.module.headerOf(this.name)?.attributes.get(name);
  }

  property(...[key, ...path]: readonly string[]): Mir.MirProperty | undefined {
    const scalar = path.length === 1 ? plainEntry(this.propertyText(key), path[0]) : undefined;
    if (scalar !== undefined) return scalar;
    let value = this.properties.get(key) ?? this.decodeProperty(key);
    for (const step of path) {
      if (typeof value !== 'object' || !Object.hasOwn(value, step)) return undefined;
      value = (value as Mir.MirProperties)[step];
    }
    return value;
  }

  propertyText(key: string): string {
    const span = this.keys.get(key);
    return span === undefined ? '' : this.module.source.text.slice(span.start, span.end);
  }

  blockNumbered(number: number): BlockNode | undefined {
    return this.byNumber.get(number);
  }

  virtualRegister(register: Mir.MirOperand | string): Mir.MirVirtualRegister | undefined {
    const isVirtual = typeof register === 'string' || register.kind === 'virtual';
    return isVirtual ? this.registers.get(register) : undefined;
  }

  definitionOf(register: Mir.MirOperand): Mir.MirInstruction | undefined {
    return register.kind === 'virtual' ? this.registers.onlyDefinition(register) : undefined;
  }

  createVirtualRegister(registerClass: string): Mir.MirVirtualRegister {
    return this.registers.create(registerClass);
  }

  override insertBefore(anchor: InstructionNode, text: string): InstructionNode {
    const slot = slotBefore(this.module.source.text, anchor);
    return this.settle(super.insertBefore(anchor, text), slot, anchor.isBundled);
  }

  override insertAfter(anchor: InstructionNode, text: string): InstructionNode {
    const slot = slotAfter(this.module.source.text, anchor);
    const isBundled = anchor.isBundled || anchor.braces !== undefined;
    return this.settle(super.insertAfter(anchor, text), slot, isBundled);
  }

  override append(block: BlockNode, text: string): InstructionNode {
    return this.settle(super.append(block, text), block.tailSlot, false);
  }

  replace(instruction: InstructionNode, text: string): void {
    this.blockOf(instruction);
    this.forget(instruction);
    try {
      instruction.setText(text);
    } finally {
      this.learn(instruction);
    }
    this.noteEdit();
  }

  override erase(instruction: InstructionNode): void {
    super.erase(instruction);
    this.forget(instruction);
    if (instruction.slot < 0) this.removed.push(instruction);
    if (instruction.braces === undefined) return;
    for (let at = instruction.next; at?.isBundled; at = at.next) at.isBundled = false;
  }

  setSuccessors(block: BlockNode, successors: readonly Mir.MirSuccessor[]): void {
    block.statedSuccessors = [...successors];
    block.hasEditedSuccessors = true;
    this.dropGraph();
    this.noteEdit();
  }

  setLiveIns(block: BlockNode, registers: readonly string[]): void {
    block.editedLiveIns = [...registers];
    this.noteEdit();
  }

  splitBlock(first: InstructionNode): BlockNode {
    const old = this.blockOf(first);
    if (first.isBundled) throw new Error(`a block can't be split in a bundle, at '${first.text}'`);
    const successors =
      old.statedSuccessors ?? this.impliedSuccessors(old).map((block) => ({ block }));
    const slot = slotBefore(this.module.source.text, first);
    const block = new BlockNode(this, this.highestBlockNumber + 1, old.header, slot, old.tailSlot);
    block.isNew = true;
    old.tailSlot = slot;
    this.addBlock(block, old);
    for (let at: InstructionNode | undefined = first; at !== undefined;) {
      const next: InstructionNode | undefined = at.next;
      old.unlink(at);
      block.link(at);
      at = next;
    }
    this.setSuccessors(block, successors);
    this.setSuccessors(old, [{ block, weight: 2 ** 31 }]);
    for (const successor of successors) this.redirectPhis(successor.block, old, block);
    return block;
  }

  print(): string {
    const { source } = this.module;
    const { start, end } = this.keys.get('body') ?? { start: 0, end: 0 };
    const body = applyWithin(source.text, start, end, splicesOf(source, [this]));
    return `name: ${this.name}\nbody:${body}`;
  }

  addBlock(block: BlockNode, after: BlockNode | undefined): void {
    block.nextBlock = after?.nextBlock;
    if (after === undefined) this.entry = block;
    else after.nextBlock = block;
    this.byNumber.set(block.number, block);
    this.highestBlockNumber = Math.max(this.highestBlockNumber, block.number);
    this.layout = undefined;
  }

  /** The block that an operand of `instruction` names. */
  blockNamedBy(operand: Mir.MirOperand, instruction: InstructionNode): BlockNode {
    const block = this.byNumber.get(operand.value);
    if (block !== undefined) return block;
    const { edited, start, text } = instruction;
    const offset = edited === undefined ? start + text.lastIndexOf(operand.text) : start;
    const message = `block '%${operand.name}' is not defined in '${this.name}'`;
    throw new GpucError('syntax', message, this.module.source.positionAt(offset));
  }

  /** Implied successors depend on the target. */
  targetChanged(): void {
    this.dropGraph();
  }

  protected createInstruction(
    text: string,
    block: BlockNode,
    neighbour: InstructionNode | undefined,
  ): InstructionNode {
    const { start, end } = neighbour ?? block.header;
    const instruction = new InstructionNode(this.module, block, start, end, 0, 0);
    instruction.setText(text);
    return instruction;
  }

  protected successorsOf(block: BlockNode): readonly number[] {
    return (
      block.statedSuccessors?.map((successor) => successor.block.index) ??
      this.impliedSuccessors(block).map((successor) => successor.index)
    );
  }

  private impliedSuccessors(block: BlockNode): BlockNode[] {
    const successors = new Set<BlockNode>();
    let last: InstructionNode | undefined;
    for (let at = block.first; at !== undefined; at = at.next) {
      if (!isDebugInstruction(at)) last = at;
      if (!at.text.includes('%bb.') || isPhi(at)) continue;
      for (const operand of at.operands) {
        if (operand.kind === 'block') successors.add(this.blockNamedBy(operand, at));
      }
    }
    const fallsThrough = last === undefined || this.module.fallsThrough(last.opcode);
    if (fallsThrough && block.nextBlock !== undefined) successors.add(block.nextBlock);
    return [...successors];
  }

  private redirectPhis(block: Mir.MirBlock, from: BlockNode, to: BlockNode): void {
    const reference = new RegExp(String.raw`%bb\.${from.number}(?!\d)[-\w$.]*`, 'g');
    for (let at = (block as BlockNode).first; at !== undefined && isPhi(at); at = at.next) {
      const text = at.text.replace(reference, to.ref);
      if (text !== at.text) this.replace(at, text);
    }
  }

  private settle(instruction: InstructionNode, slot: number, isBundled: boolean): InstructionNode {
    instruction.slot = slot;
    instruction.isBundled = isBundled;
    this.learn(instruction);
    return instruction;
  }

  private learn(instruction: InstructionNode): void {
    this.registerTable?.add(instruction);
    this.noteFlowChange(instruction);
  }

  private forget(instruction: InstructionNode): void {
    this.registerTable?.remove(instruction);
    this.noteFlowChange(instruction);
  }

  private noteFlowChange({ block, next, text }: InstructionNode): void {
    if (block.statedSuccessors !== undefined) return;
    if (next === undefined || isDebugInstruction(next) || text.includes('%bb.')) this.dropGraph();
  }

  private decodeProperty(key: string): Mir.MirProperty | undefined {
    const span = this.keys.get(key);
    if (span === undefined) return undefined;
    const { source } = this.module;
    try {
      const value = parseYamlValue(source.text, span.start, span.end, this.keyIndent);
      this.properties.set(key, value);
      return value;
    } catch (error) {
      if (!(error instanceof SyntaxFault)) throw error;
      throw new GpucError('syntax', error.message, source.positionAt(error.offset));
    }
  }
}

import { GpucError } from '../../diagnostic.js';
import { spell, type Name } from '../syntax/names.js';
import type { LocalNames, Parser } from '../syntax/parser.js';
import type { LlvmValue } from '../types.js';
import type { ArgumentNode } from './argument.js';
import { BlockNode } from './block.js';
import type { BodyNodes } from './body-nodes.js';
import { ConstantNode } from './constant.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';
import type { TypeNode } from './type-table.js';

export type LocalNode = InstructionNode | ArgumentNode;

/** A value that has been used but not yet defined. */
interface Awaited {
  readonly kind: 'awaited';
  /** What stands in the users' operands meanwhile. */
  readonly standIn: ConstantNode;
  readonly users: InstructionNode[];
  readonly indices: number[];
}

type Entry = LocalNode | BlockNode | Awaited;

/** A function's values and blocks by name, for edits; they share one set of names. */
export class Scope implements LocalNames {
  private readonly numbered: (Entry | undefined)[] = [];
  private readonly named = new Map<string, Entry>();
  private readonly awaited = new Map<LlvmValue, Awaited>();
  /** The names that `fresh` has given out. */
  private readonly reserved = new Set<string>();
  /** One counter serves all hints, as in LLVM. */
  private lastSuffix = 0;
  private nextNumber = 0;
  /** Whether the instruction being read uses a value that is not yet defined. */
  private hasStandIns = false;

  /** Starts from what the source has, whose names the reader has checked. */
  constructor(
    private readonly func: FunctionNode,
    { blocks, instructions }: BodyNodes,
  ) {
    for (const node of [...func.arguments, ...blocks, ...instructions]) {
      if (node.key !== undefined) this.define(node.key, node);
    }
  }

  /** Erased instructions are found too, until their name is used again. */
  value(name: Name): LocalNode | undefined {
    const entry = this.get(name);
    return entry?.kind === 'instruction' || entry?.kind === 'argument' ? entry : undefined;
  }

  block(name: Name): BlockNode | undefined {
    const entry = this.get(name);
    return entry?.kind === 'block' ? entry : undefined;
  }

  isStandIn(value: LlvmValue): boolean {
    return this.awaited.has(value);
  }

  useValue(parser: Parser, name: Name, start: number, type: TypeNode): LlvmValue {
    let entry = this.get(name);
    if (entry === undefined) {
      const standIn = new ConstantNode('poison', type, `%${spell(name)}`);
      entry = { kind: 'awaited', standIn, users: [], indices: [] };
      this.set(name, entry);
      this.awaited.set(standIn, entry);
    }
    if (entry.kind === 'instruction' || entry.kind === 'argument') return entry;
    if (entry.kind === 'block') throw parser.error(`'${entry.ref}' is a label, not a value`, start);
    this.hasStandIns = true;
    return entry.standIn;
  }

  useBlock(parser: Parser, name: Name, start: number): BlockNode {
    const entry = this.get(name);
    if (entry?.kind === 'block') return entry;
    if (entry !== undefined) throw parser.error(`'%${spell(name)}' is a value, not a label`, start);
    throw parser.error(`the label '%${spell(name)}' is not defined`, start, 'undefined');
  }

  addBlock(hint: string, start: number): BlockNode {
    const block = new BlockNode(this.func, this.fresh(hint), start);
    this.define(block.key, block);
    return block;
  }

  /** Enters an instruction that has just been read and given its id. */
  admit(instruction: InstructionNode, name: Name | undefined): void {
    instruction.valueId = this.func.arguments.length + instruction.id;
    if (this.hasStandIns) this.noteStandIns(instruction);
    if (instruction.type.kind === 'void' || instruction.key !== undefined) return;
    const key = name ?? this.nextNumber;
    const entry = this.get(key);
    if (entry !== undefined) this.supersede(entry, key, instruction);
    instruction.key = key;
    this.define(key, instruction);
  }

  /** Remembers which operands to mend when their values are defined. */
  noteStandIns(instruction: InstructionNode): void {
    const { operands } = instruction;
    this.hasStandIns = false;
    for (let index = 0; index < operands.length; index++) {
      const awaited = operands[index].valueId < 0 ? this.awaited.get(operands[index]) : undefined;
      awaited?.users.push(instruction);
      awaited?.indices.push(index);
    }
  }

  /** Refuses a name that a new instruction may not have. */
  checkFree(name: Name, start: number): void {
    const entry = this.get(name);
    const isFree = entry?.kind === 'awaited' || (entry?.kind === 'instruction' && entry.erased);
    if (entry === undefined || isFree) return;
    const position = this.func.module.source.positionAt(start);
    throw new GpucError('duplicate', `'%${spell(name)}' is defined twice`, position);
  }

  fresh(hint: string): Name {
    if (hint === '') return this.nextNumber++;
    let name = hint;
    while (this.named.has(name) || this.reserved.has(name)) name = `${hint}${++this.lastSuffix}`;
    this.reserved.add(name);
    return name;
  }

  private supersede(entry: Entry, key: Name, instruction: InstructionNode): void {
    this.checkFree(key, instruction.start);
    if (entry.kind === 'instruction') this.func.replaceAllUses(entry, instruction);
    if (entry.kind !== 'awaited') return;
    this.awaited.delete(entry.standIn);
    entry.users.forEach((user, at) => {
      if (user.operands[entry.indices[at]] !== entry.standIn) return;
      user.operands[entry.indices[at]] = instruction;
      this.func.uses.add(instruction, user);
    });
  }

  private define(name: Name, entry: Entry): void {
    if (typeof name === 'number') this.nextNumber = Math.max(this.nextNumber, name + 1);
    this.set(name, entry);
  }

  private get(name: Name): Entry | undefined {
    return typeof name === 'number' ? this.numbered[name] : this.named.get(name);
  }

  private set(name: Name, entry: Entry): void {
    if (typeof name === 'number') this.numbered[name] = entry;
    else this.named.set(name, entry);
  }
}

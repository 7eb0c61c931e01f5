import { createGraph, type Graph } from '../graph/graph.js';
import type { TargetSpec } from '../plugin/target.js';
import type { Location } from '../source/source-file.js';
import type { Block, Func, Instruction, Module } from './model.js';

/** The storage that formats share: each block is a linked list, so that edits are local. */
export abstract class BaseInstruction implements Instruction {
  id = -1;
  previous: this | undefined = undefined;
  next: this | undefined = undefined;
  erased = false;

  abstract block: Block;
  abstract readonly opcode: string;
  abstract readonly opcodeId: number;
  abstract readonly text: string;
  abstract readonly location: Location;
}

export abstract class BaseBlock<I extends BaseInstruction> implements Block<I> {
  // Not defined as a field, so that a format can put an accessor in its place.
  declare index: number;
  first: I | undefined = undefined;
  last: I | undefined = undefined;
  private snapshot: I[] | undefined = undefined;

  abstract readonly name: string;
  abstract readonly function: Func;
  abstract readonly location: Location;

  constructor() {
    this.index = -1;
  }

  get instructions(): readonly I[] {
    if (this.snapshot === undefined) {
      this.snapshot = [];
      for (let at = this.first; at !== undefined; at = at.next) this.snapshot.push(at);
    }
    return this.snapshot;
  }

  get successors(): readonly this[] {
    return this.blocksAt(this.function.graph.successors[this.index]);
  }

  get predecessors(): readonly this[] {
    return this.blocksAt(this.function.graph.predecessors[this.index]);
  }

  /** Puts `instruction` ahead of `before`, or last. */
  link(instruction: I, before?: I): void {
    const previous = before === undefined ? this.last : before.previous;
    instruction.block = this;
    instruction.previous = previous;
    instruction.next = before;
    if (previous === undefined) this.first = instruction;
    else previous.next = instruction;
    if (before === undefined) this.last = instruction;
    else before.previous = instruction;
    this.snapshot = undefined;
  }

  /** Leaves the instruction's own links alone, so that a walk standing on it can go on. */
  unlink({ previous, next }: I): void {
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
    this.snapshot = undefined;
  }

  /** For a format that has relinked instructions by itself. */
  protected dropSnapshot(): void {
    this.snapshot = undefined;
  }

  private blocksAt(indices: readonly number[]): this[] {
    const { blocks } = this.function;
    return indices.map((index) => blocks[index] as this);
  }
}

export abstract class BaseFunction<
  I extends BaseInstruction,
  B extends BaseBlock<I>,
> implements Func<I, B> {
  instructionIdLimit = 0;
  revision = 0;
  private cachedGraph: Graph | undefined = undefined;

  abstract readonly name: string;
  abstract readonly module: Module;
  abstract readonly location: Location;
  abstract readonly blocks: readonly B[];
  abstract readonly targetSpec: TargetSpec;

  abstract replace(instruction: I, text: string): void;
  /** Parses a new instruction that will stand in `block`, beside `neighbour` if it has one. */
  protected abstract createInstruction(text: string, block: B, neighbour: I | undefined): I;
  /** The indices of the blocks that control may pass to from `block`. */
  protected abstract successorsOf(block: B): readonly number[];

  get graph(): Graph {
    return (this.cachedGraph ??= createGraph(this.blocks.map((block) => this.successorsOf(block))));
  }

  insertBefore(anchor: I, text: string): I {
    return this.insert(text, this.blockOf(anchor), anchor, anchor);
  }

  insertAfter(anchor: I, text: string): I {
    return this.insert(text, this.blockOf(anchor), anchor.next, anchor);
  }

  append(block: B, text: string): I {
    return this.insert(text, block, undefined, block.last);
  }

  erase(instruction: I): void {
    this.blockOf(instruction).unlink(instruction);
    instruction.erased = true;
    this.noteEdit();
  }

  /** Numbers and links an instruction without counting it as an edit; readers use this. */
  adopt(instruction: I, block: B, before?: I): I {
    instruction.id = this.instructionIdLimit++;
    block.link(instruction, before);
    return instruction;
  }

  protected noteEdit(): void {
    this.revision++;
  }

  /** A format calls this when an edit may have changed the blocks or their edges. */
  protected dropGraph(): void {
    this.cachedGraph = undefined;
  }

  protected blockOf(instruction: I): B {
    if (instruction.erased) throw new Error(`'${instruction.text}' has been erased`);
    if (instruction.block.function !== this) {
      throw new Error(`'${instruction.text}' is not in function '${this.name}'`);
    }
    return instruction.block as B;
  }

  private insert(text: string, block: B, before: I | undefined, neighbour: I | undefined): I {
    const instruction = this.adopt(this.createInstruction(text, block, neighbour), block, before);
    this.noteEdit();
    return instruction;
  }
}

import type { Location, TargetSpec } from '@gpuc/ir';
import { BaseBlock, BaseFunction } from '@gpuc/ir/format';
import type { KernelMetadata } from '../objects/metadata.js';
import { featuresOf } from './code/declarations.js';
import type { CodeInstruction } from './code/instruction.js';
import type { Label } from './code/program.js';
import { locate } from './expand/origin.js';
import type { CodeModule } from './module.js';
import type { AsmBlock, AsmEntry, AsmFunction, AsmFunctionKind } from './types.js';

const NO_BLOCKS: readonly CodeBlock[] = [];
const NO_FIELDS: ReadonlyMap<string, number> = new Map();

/** Shared by a block's instructions, so that a split can give most of them a new block at once. */
export interface Membership {
  block: CodeBlock;
}

export class CodeBlock extends BaseBlock<CodeInstruction> implements AsmBlock {
  static {
    // Splits renumber blocks only once a number is asked for.
    Object.defineProperty(this.prototype, 'index', {
      get(this: CodeBlock): number {
        this.function.listSplits();
        return this.listedAt;
      },
      set(this: CodeBlock, index: number): void {
        this.listedAt = index;
      },
    });
  }

  readonly function: CodeFunction;
  membership: Membership = { block: this };
  /** Its index when the blocks were last listed; for one split off since, that of its origin. */
  listedAt = -1;
  /** Where its last instruction may send control, besides `fallsTo`. */
  targets = NO_BLOCKS;
  fallsTo: CodeBlock | undefined = undefined;
  /** The next block, if a split has made it and the function does not list it yet. */
  splitOff: CodeBlock | undefined = undefined;

  /** `start` is its first instruction as read. `isTarget`: control may come in at its label. */
  constructor(
    func: CodeFunction,
    readonly start: CodeInstruction,
    public isTarget: boolean,
  ) {
    super();
    this.function = func;
  }

  get name(): string {
    return this.label?.name ?? `bb.${this.index}`;
  }

  get location(): Location {
    return locate(this.label ?? this.start);
  }

  get address(): number | undefined {
    return this.start.address;
  }

  /** Hands `first` and what follows it to an empty block, in time for the shorter of the two parts. */
  moveFrom(first: CodeInstruction, tail: CodeBlock): void {
    const last = first.previous;
    let [back, ahead]: (CodeInstruction | undefined)[] = [last, first];
    while (back !== undefined && ahead !== undefined) [back, ahead] = [back.previous, ahead.next];
    [tail.first, tail.last, this.last] = [first, this.last, last];
    first.previous = undefined;
    if (last === undefined) this.first = undefined;
    else last.next = undefined;
    this.dropSnapshot();
    const shorter = back === undefined ? this : tail;
    if (shorter === this) {
      [tail.membership, this.membership] = [this.membership, { block: this }];
      tail.membership.block = tail;
    }
    for (let at = shorter.first; at !== undefined; at = at.next) at.block = shorter;
  }

  private get label(): Label | undefined {
    if (this.start === this.function.start) return this.function.label;
    return this.function.module.program.labelsBefore(this.start.index).at(-1);
  }
}

export class CodeFunction extends BaseFunction<CodeInstruction, CodeBlock> implements AsmFunction {
  readonly name: string;
  readonly entries: AsmEntry[] = [];
  readonly descriptor: ReadonlyMap<string, number>;
  readonly targetSpec: TargetSpec;
  /** Some path of it returns to a caller outside. */
  returns = false;
  /** A call in this file leaves its return address in another register than LLVM's convention does. */
  hasOwnLink = false;
  private jumpsTo: Map<CodeBlock, CodeBlock[]> | undefined = undefined;
  private readonly listed: CodeBlock[] = [];
  /** The lowest index of a block with a `splitOff`. */
  private firstSplit = Infinity;

  constructor(
    readonly module: CodeModule,
    readonly start: CodeInstruction,
    readonly label: Label | undefined,
  ) {
    super();
    const { declarations, stated } = module.program;
    this.name = label?.name ?? '(unnamed)';
    this.descriptor = declarations.get(this.name)?.descriptor ?? NO_FIELDS;
    const features = [stated.features, ...featuresOf(this.descriptor)].filter(Boolean).join(',');
    this.targetSpec = features === '' ? stated : { ...stated, features };
  }

  get openFields(): readonly string[] | undefined {
    return this.module.program.declarations.get(this.name)?.openFields;
  }

  get blocks(): CodeBlock[] {
    this.listSplits();
    return this.listed;
  }

  get metadata(): KernelMetadata | undefined {
    return this.module.program.metadataOf(this.name);
  }

  get kind(): AsmFunctionKind {
    return this.entries[0].kind;
  }

  get location(): Location {
    return locate(this.label ?? this.start);
  }

  addBlock(start: CodeInstruction, isTarget: boolean): CodeBlock {
    const block = new CodeBlock(this, start, isTarget);
    block.index = this.blocks.push(block) - 1;
    return block;
  }

  override insertBefore(anchor: CodeInstruction, text: string): CodeInstruction {
    this.blockOf(anchor);
    return this.module.editor.insertBefore(anchor, text);
  }

  override insertAfter(anchor: CodeInstruction, text: string): CodeInstruction {
    this.blockOf(anchor);
    return this.module.editor.insertAfter(anchor, text);
  }

  override append(block: CodeBlock, text: string): CodeInstruction {
    return this.module.editor.insertAfter(block.last ?? block.start, text);
  }

  replace(instruction: CodeInstruction, text: string): void {
    this.blockOf(instruction);
    this.module.editor.replace(instruction, text);
  }

  override erase(instruction: CodeInstruction): void {
    this.blockOf(instruction);
    this.module.editor.erase(instruction);
  }

  labelBefore(instruction: CodeInstruction): string {
    this.blockOf(instruction);
    return this.module.editor.labelBefore(instruction);
  }

  inBatch(edit: () => void): void {
    edit();
  }

  /** A block's successors, or a superset of its predecessors that edits don't have to rebuild. */
  neighboursOf(block: CodeBlock, way: 'previous' | 'next'): readonly CodeBlock[] {
    if (way === 'next') return block.fallsTo ? [...block.targets, block.fallsTo] : block.targets;
    if (this.jumpsTo === undefined) {
      this.jumpsTo = new Map();
      for (const from of this.blocks) for (const to of from.targets) this.noteJump(from, to);
    }
    return [
      ...(this.jumpsTo.get(block) ?? []),
      ...this.blocks
        .slice(Math.max(block.index - 1, 0), block.index)
        .filter((b) => b.fallsTo === block),
    ];
  }

  noteJump(from: CodeBlock, to: CodeBlock): void {
    if (this.jumpsTo?.get(to)?.push(from) === undefined) this.jumpsTo?.set(to, [from]);
  }

  /** The editor calls this for each function that an edit to a line reaches. */
  changed(edges: boolean): void {
    this.noteEdit();
    if (edges) this.dropGraph();
  }

  /** Moves `first` and what follows it into a new block, which the old one falls into. */
  splitAt(first: CodeInstruction, isTarget: boolean): CodeBlock {
    const head = first.block;
    const tail = new CodeBlock(this, first, isTarget);
    head.moveFrom(first, tail);
    [tail.targets, tail.fallsTo] = [head.targets, head.fallsTo];
    [head.targets, head.fallsTo] = [NO_BLOCKS, tail];
    for (const target of tail.targets) this.noteJump(tail, target);
    [tail.listedAt, tail.splitOff, head.splitOff] = [head.listedAt, head.splitOff, tail];
    this.firstSplit = Math.min(this.firstSplit, head.listedAt);
    this.changed(true);
    return tail;
  }

  listSplits(): void {
    if (this.firstSplit === Infinity) return;
    for (const head of this.listed.splice(this.firstSplit)) {
      for (let block: CodeBlock | undefined = head; block !== undefined;) {
        const next: CodeBlock | undefined = block.splitOff;
        block.splitOff = undefined;
        block.listedAt = this.listed.push(block) - 1;
        block = next;
      }
    }
    this.firstSplit = Infinity;
    this.dropGraph();
  }

  /** One edit may make many instructions, so the editor makes them itself. */
  protected createInstruction(text: string): CodeInstruction {
    throw new Error(`'${text}' must be inserted through the module's editor`);
  }

  protected successorsOf({ targets, fallsTo }: CodeBlock): readonly number[] {
    if (fallsTo !== undefined && targets.length <= 1) {
      return targets.length === 0 ? [fallsTo.index] : [targets[0].index, fallsTo.index];
    }
    return (fallsTo === undefined ? targets : [...targets, fallsTo]).map(({ index }) => index);
  }
}

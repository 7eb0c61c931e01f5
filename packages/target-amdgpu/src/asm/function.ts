import type { Location, TargetSpec } from '@gpuc/ir';
import { BaseBlock, BaseFunction } from '@gpuc/ir/format';
import { featuresOf } from './code/declarations.js';
import type { CodeInstruction } from './code/instruction.js';
import type { Label } from './code/program.js';
import { locate } from './expand/origin.js';
import type { CodeModule } from './module.js';
import type { AsmBlock, AsmEntry, AsmFunction, AsmFunctionKind } from './types.js';

const NO_BLOCKS: readonly CodeBlock[] = [];
const NO_FIELDS: ReadonlyMap<string, number> = new Map();

export class CodeBlock extends BaseBlock<CodeInstruction> implements AsmBlock {
  readonly function: CodeFunction;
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

  private get label(): Label | undefined {
    if (this.start === this.function.start) return this.function.label;
    return this.function.module.program.labelsBefore(this.start.index).at(-1);
  }
}

export class CodeFunction extends BaseFunction<CodeInstruction, CodeBlock> implements AsmFunction {
  readonly name: string;
  readonly blocks: CodeBlock[] = [];
  readonly entries: AsmEntry[] = [];
  readonly descriptor: ReadonlyMap<string, number>;
  readonly targetSpec: TargetSpec;
  /** Some path of it returns to a caller outside. */
  returns = false;
  /** A call in this file leaves its return address in another register than LLVM's convention does. */
  hasOwnLink = false;
  private jumpsTo: Map<CodeBlock, CodeBlock[]> | undefined = undefined;
  private batches = 0;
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
    this.batches++;
    try {
      edit();
    } finally {
      if (--this.batches === 0) this.listSplits();
    }
  }

  /** A block's successors, or a superset of its predecessors that edits don't have to rebuild. */
  neighboursOf(block: CodeBlock, way: 'previous' | 'next'): readonly CodeBlock[] {
    if (way === 'next') return block.fallsTo ? [...block.targets, block.fallsTo] : block.targets;
    this.listSplits();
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
    for (let at: CodeInstruction | undefined = first; at !== undefined;) {
      const next: CodeInstruction | undefined = at.next;
      head.unlink(at);
      tail.link(at);
      at = next;
    }
    [tail.targets, tail.fallsTo] = [head.targets, head.fallsTo];
    [head.targets, head.fallsTo] = [NO_BLOCKS, tail];
    for (const target of tail.targets) this.noteJump(tail, target);
    [tail.index, tail.splitOff, head.splitOff] = [head.index, head.splitOff, tail];
    this.firstSplit = Math.min(this.firstSplit, head.index);
    if (this.batches === 0) this.listSplits();
    this.changed(true);
    return tail;
  }

  private listSplits(): void {
    if (this.firstSplit === Infinity) return;
    for (const head of this.blocks.splice(this.firstSplit)) {
      for (let block: CodeBlock | undefined = head; block !== undefined;) {
        const next: CodeBlock | undefined = block.splitOff;
        block.splitOff = undefined;
        block.index = this.blocks.push(block) - 1;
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

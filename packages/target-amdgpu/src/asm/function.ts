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
  /** It has a jump through a register, so it is worth looking for a return. */
  mayReturn = false;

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

  replace(): void {
    throw new Error('assembly edits have not landed yet');
  }

  protected createInstruction(): CodeInstruction {
    throw new Error('assembly edits have not landed yet');
  }

  protected successorsOf({ targets, fallsTo }: CodeBlock): readonly number[] {
    const successors = targets.map(({ index }) => index);
    if (fallsTo !== undefined && !targets.includes(fallsTo)) successors.push(fallsTo.index);
    return successors;
  }
}

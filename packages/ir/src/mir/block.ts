import { BaseBlock } from '../model/base.js';
import type { Location } from '../source/source-file.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';
import { NAME, unquote } from './scan.js';
import type { MirBlock, MirSuccessor } from './types.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

const NO_LINES: readonly Span[] = [];
const PLAIN_NAME = /^bb\.\d+\.([-\w$.]+)[ \t]*(?:\(.*\)[ \t]*)?:$/;
const ANY_NAME = /^bb\.\d+\.([^ ].*?)(?: \([^()]*\))?:$/;
const IR_BLOCK = new RegExp(String.raw`[(,]\s*%ir-block\.(${NAME})`);

export class BlockNode extends BaseBlock<InstructionNode> implements MirBlock {
  readonly function: FunctionNode;
  nextBlock: BlockNode | undefined = undefined;
  statedSuccessors: readonly MirSuccessor[] | undefined = undefined;
  successorLines = NO_LINES;
  liveInLines = NO_LINES;
  hasEditedSuccessors = false;
  editedLiveIns: readonly string[] | undefined = undefined;
  /** Made by a split, so that it has no header in the source. */
  isNew = false;

  /**
   * `header` is its label's text; `headSlot` and `tailSlot` are the offsets of the source at which
   * a new first or last line goes.
   */
  constructor(
    func: FunctionNode,
    readonly number: number,
    readonly header: Span,
    readonly headSlot: number,
    public tailSlot: number,
  ) {
    super();
    this.function = func;
  }

  get name(): string {
    return `bb.${this.number}`;
  }

  get ref(): string {
    return `%bb.${this.number}`;
  }

  get location(): Location {
    return this.function.module.source.positionAt(this.header.start);
  }

  get irName(): string | undefined {
    if (this.isNew) return undefined;
    const label = this.textOf(this.header);
    const name = PLAIN_NAME.exec(label)?.[1];
    const stated = IR_BLOCK.exec(label)?.[1];
    return name ?? (stated === undefined ? ANY_NAME.exec(label)?.[1] : unquote(stated));
  }

  get liveIns(): readonly string[] {
    return (
      this.editedLiveIns ??
      this.liveInLines.flatMap((line) => this.textOf(line).match(/(?<=\$)\w+/g) ?? [])
    );
  }

  probabilityOf(successor: MirBlock): number {
    const edges: readonly MirSuccessor[] =
      this.statedSuccessors ?? this.successors.map((block) => ({ block }));
    const isWeighted = edges.some(({ weight = 0 }) => weight > 0);
    let total = 0;
    let share = 0;
    for (const edge of edges) {
      const weight = isWeighted ? (edge.weight ?? 0) : 1;
      total += weight;
      if (edge.block === successor) share += weight;
    }
    return share === 0 ? 0 : share / total;
  }

  textOf({ start, end }: Span): string {
    return this.function.module.source.text.slice(start, end);
  }
}

import { BaseBlock } from '../../model/base.js';
import type { Location } from '../../source/source-file.js';
import { spell, type Name } from '../syntax/names.js';
import type { LlvmBlock } from '../types.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';

export class BlockNode extends BaseBlock<InstructionNode> implements LlvmBlock {
  readonly kind = 'block';
  readonly function: FunctionNode;
  /** The next block in the layout. */
  following: BlockNode | undefined = undefined;
  isNew = false;
  /** Where its label ends, colon included; -1 if the source has none. */
  labelEnd = -1;

  constructor(
    func: FunctionNode,
    readonly key: Name,
    public start: number,
  ) {
    super();
    this.function = func;
  }

  get name(): string {
    return String(this.key);
  }

  get ref(): string {
    return `%${spell(this.key)}`;
  }

  get location(): Location {
    return this.function.module.source.positionAt(this.start);
  }
}

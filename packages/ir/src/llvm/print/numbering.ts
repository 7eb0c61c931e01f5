import { GpucError } from '../../diagnostic.js';
import type { BlockNode } from '../model/block.js';
import type { FunctionNode } from '../model/function.js';
import type { InstructionNode } from '../model/instruction.js';
import type { LlvmValue } from '../types.js';

type Numbered = BlockNode | InstructionNode;

/** The numbers that unnamed values and blocks get in print, where edits have left them out of order. */
export class Numbering {
  private readonly changed = new Map<Numbered | LlvmValue, string>();

  constructor(private readonly func: FunctionNode) {
    const unnamed = func.blocks
      .flatMap((block): Numbered[] => [block, ...block.instructions])
      .filter((item) => typeof item.key === 'number');
    const isDisturbed =
      func.erasures.some(({ key }) => typeof key === 'number') ||
      unnamed.some((item) => (item.kind === 'block' ? item.isNew : item.ownText !== undefined));
    if (isDisturbed) this.assign(unnamed);
  }

  get isIdentity(): boolean {
    return this.changed.size === 0;
  }

  has(item: Numbered | LlvmValue): boolean {
    return this.changed.has(item);
  }

  refOf(item: Numbered | LlvmValue): string {
    return this.changed.get(item) ?? item.ref;
  }

  private assign(unnamed: readonly Numbered[]): void {
    const { func } = this;
    const lastArgument = func.arguments.findLast(({ key }) => typeof key === 'number');
    let number = Number(lastArgument?.key ?? -1);
    for (const item of unnamed) {
      // An instruction that `replace` left without a result has lost its number.
      if (item.kind === 'instruction' && item.type.kind === 'void') continue;
      if (item.key === ++number) continue;
      this.changed.set(item, `%${number}`);
      if (item.kind === 'block' && func.module.tables.addressed.has(func.global)) {
        const message = `'${func.name}' has an unnamed block in a blockaddress; name it before editing`;
        throw new GpucError('edit', message, func.location);
      }
    }
  }
}

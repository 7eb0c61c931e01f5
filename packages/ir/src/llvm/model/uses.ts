import type { LlvmValue } from '../types.js';
import type { FunctionNode } from './function.js';
import type { InstructionNode } from './instruction.js';

const NO_USERS: readonly InstructionNode[] = [];

/** Each local value's users: found when first asked for, and kept up through edits after that. */
export class UseLists {
  private lists: (InstructionNode[] | undefined)[] | undefined = undefined;
  /** The values whose lists may hold an instruction twice, or one that no longer uses them. */
  private readonly untidy = new Set<number>();

  constructor(private readonly func: FunctionNode) {}

  usersOf(value: LlvmValue): readonly InstructionNode[] {
    const lists = (this.lists ??= this.collect());
    const { valueId } = value;
    if (this.untidy.size > 0 && this.untidy.delete(valueId)) {
      const isUser = (user: InstructionNode): boolean =>
        !user.erased && user.operands.includes(value);
      lists[valueId] = [...new Set(lists[valueId])].filter(isUser);
    }
    return lists[valueId] ?? NO_USERS;
  }

  add(value: LlvmValue, user: InstructionNode): void {
    if (this.lists === undefined || value.valueId < 0) return;
    this.disturb(value);
    (this.lists[value.valueId] ??= []).push(user);
  }

  /** Notes that the value's users are changing. A caller may hold its list, so that is copied. */
  disturb({ valueId }: LlvmValue): void {
    if (this.lists === undefined || valueId < 0 || this.untidy.has(valueId)) return;
    this.lists[valueId] = this.lists[valueId]?.slice();
    this.untidy.add(valueId);
  }

  private collect(): (InstructionNode[] | undefined)[] {
    const lists = new Array<InstructionNode[] | undefined>(this.func.valueIdLimit).fill(undefined);
    for (const block of this.func.blocks) {
      for (let user = block.first; user !== undefined; user = user.next) {
        const { operands } = user;
        for (let index = 0; index < operands.length; index++) {
          const { valueId } = operands[index];
          if (valueId < 0) continue;
          const list = lists[valueId];
          if (list === undefined) lists[valueId] = [user];
          else if (list[list.length - 1] !== user) list.push(user);
        }
      }
    }
    return lists;
  }
}

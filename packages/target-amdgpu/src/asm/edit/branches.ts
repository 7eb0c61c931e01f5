import type { CodeInstruction } from '../code/instruction.js';
import type { Program } from '../code/program.js';
import type { CodeBlock } from '../function.js';

/** Keeps the blocks right as labels and branches are added. */
export class Branches {
  private readonly blocks = new Map<string, CodeBlock>();
  private readonly names = new Map<CodeBlock, string>();

  constructor(private readonly program: Program) {}

  /** A label that leads straight to the instruction, if it has one. */
  labelAt(instruction: CodeInstruction): string | undefined {
    const { block, copy } = instruction;
    if (block.first !== instruction || !block.isTarget || copy !== undefined) return undefined;
    const written = this.program.labelsBefore(block.start.index).at(-1)?.name ?? '';
    return this.names.get(block) ?? (/^[A-Za-z_.$][\w.$]*$/.test(written) ? written : undefined);
  }

  newLabelAt(instruction: CodeInstruction): string {
    const name = this.unusedNames().next().value;
    const { block } = instruction;
    const target = block.first === instruction ? block : block.function.splitAt(instruction, true);
    target.isTarget = true;
    this.blocks.set(name, target);
    this.names.set(target, name);
    return name;
  }

  /** Label names that neither the file nor an edit has taken. Listing them takes none. */
  *unusedNames(): Generator<string, never> {
    const { labels, symbols } = this.program;
    for (let serial = this.blocks.size; ; serial++) {
      const name = `.Lgpuc_${serial}`;
      if (!labels.has(name) && !symbols.has(name) && !this.blocks.has(name)) yield name;
    }
  }

  /** Why this new instruction, which changes the flow of control, can't be added. */
  obstacle(branch: CodeInstruction, copies: number): string | undefined {
    if (branch.flow !== 'branch') return 'only a conditional branch can be added';
    if (copies > 1) return 'its line is expanded more than once';
    return this.targetOf(branch) === undefined
      ? "its label must come from 'labelBefore'"
      : undefined;
  }

  /** Ends the block at a branch that was just linked into it. */
  connect(branch: CodeInstruction): void {
    const { block, next } = branch;
    const target = this.targetOf(branch);
    if (next !== undefined) block.function.splitAt(next, false);
    block.targets = target === undefined ? [] : [target];
    if (target !== undefined) block.function.noteJump(block, target);
    block.function.changed(true);
  }

  private targetOf({ operands }: CodeInstruction): CodeBlock | undefined {
    const operand = operands.at(-1);
    if (operand?.kind !== 'symbol') return undefined;
    const index = this.program.labels.get(operand.text)?.index ?? -1;
    const first = index < 0 ? undefined : this.program.codeFrom(index);
    const isStart = first?.kind === 'instruction' && first.block?.start === first;
    return this.blocks.get(operand.text) ?? (isStart ? first.block : undefined);
  }
}

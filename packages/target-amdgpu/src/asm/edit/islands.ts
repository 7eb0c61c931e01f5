import { takesShortTarget } from '../../isa/spellings.js';
import { CodeInstruction } from '../code/instruction.js';
import type { Layout } from '../code/layout.js';
import type { Origin } from '../expand/origin.js';
import type { CodeModule } from '../module.js';
import type { Branches } from './branches.js';
import { isInBranchReach, unkeepable } from './distances.js';
import { clauseOver, isHint } from './hints.js';
import type { Slots } from './slots.js';
import { operandRanges, respellOperand } from './spelling.js';

const LARGEST_INSTRUCTION = 20;

/**
 * Keeps branches to labels within the 16 bits of their offset. One that the edits have pushed too
 * far goes by way of an `s_branch` about halfway, which other code steps over. Control goes where it
 * went before, so only the printed text shows this.
 */
export class Islands {
  /** The lines to put ahead of each statement. */
  readonly lines = new Map<Origin, string[]>();
  private readonly instructions = new Map<number, CodeInstruction[]>();
  private readonly detours = new Map<CodeInstruction, string>();
  /** Branches that would be out of reach if every instruction were as large as can be. */
  private readonly far: [CodeInstruction, number][] = [];
  private readonly names: Iterator<string, never>;

  constructor(
    private readonly module: CodeModule,
    private readonly slots: Slots,
    branches: Branches,
    added: number,
  ) {
    this.names = branches.unusedNames();
    const { items } = module.program;
    const bounds = new Float64Array(items.length + 1);
    for (const item of items) {
      const size =
        item.kind === 'padding' || item.kind === 'data' ? item.size : LARGEST_INSTRUCTION;
      bounds[item.index + 1] = bounds[item.index] + (size ?? 0);
    }
    for (const [branch, targets] of module.walk.targets) {
      if (branch.erased || !takesShortTarget(branch.opcode)) continue;
      for (const { index } of targets) {
        const most = Math.abs(bounds[index] - bounds[branch.index]) + added * LARGEST_INSTRUCTION;
        if (!isInBranchReach(most)) this.far.push([branch, index]);
      }
    }
  }

  insertedAt(index: number): CodeInstruction[] {
    return this.instructions.get(index) ?? [];
  }

  /** Adds an island for each branch that is out of reach. That moves code, so says if it did. */
  extend(layout: () => Layout): boolean {
    const before = this.detours.size;
    for (const [branch, target] of this.far) {
      if (this.detours.has(branch)) continue;
      const { starts, addresses } = layout();
      const bytes = starts[target] - addresses[branch.index] - 4;
      if (isInBranchReach(bytes)) continue;
      const fits = isInBranchReach(bytes * 0.75) && this.canRedirect(branch);
      const place = fits ? this.placeNear(layout(), branch, bytes) : undefined;
      if (place === undefined) throw unkeepable(branch, 'its target would be out of reach');
      this.build(place, branch);
    }
    return this.detours.size > before;
  }

  /** Adds the new text of each branch that has an island. */
  redirect(texts: Map<Origin, string>, textOf: (origin: Origin) => string): Map<Origin, string> {
    for (const [{ origin, operands }, name] of this.detours) {
      texts.set(
        origin,
        respellOperand(textOf(origin), operands.length - 1, () => name),
      );
    }
    return texts;
  }

  private canRedirect({ frame, operands, text }: CodeInstruction): boolean {
    const target = operands.at(-1);
    // A label such as `1f` would mean another place when written elsewhere.
    const named = target?.kind === 'symbol' && !/^\d/.test(target.text);
    return named && frame === undefined && operandRanges(text).length === operands.length;
  }

  /** A plain line of the file, outside clauses, in the middle fifth of the way. */
  private placeNear(
    layout: Layout,
    branch: CodeInstruction,
    bytes: number,
  ): CodeInstruction | undefined {
    const [first, last] = [0.4, 0.6]
      .map((share) => layout.pointAt(layout.starts[branch.index] + bytes * share).index)
      .sort((a, b) => a - b);
    return this.module.program.items.slice(first, last).find((item): item is CodeInstruction => {
      if (item.kind !== 'instruction' || item.frame !== undefined || item.encoded) return false;
      if (item.erased || item.block === undefined || this.slots.insertedAt(item.index).length > 0)
        return false;
      const inHint = isHint(item.previous) || clauseOver(item.previous) !== undefined;
      return !inHint && !/@|pc_/.test(item.text + (item.previous?.text ?? ''));
    });
  }

  private build(place: CodeInstruction, branch: CodeInstruction): void {
    const { origin, index, time } = place;
    const [island, over] = [this.names.next().value, this.names.next().value];
    const target = branch.text.slice(operandRanges(branch.text).at(-1)?.start);
    const jumps = [`s_branch ${over}`, `s_branch ${target}`];
    const lines = [jumps[0], `${island}:`, jumps[1], `${over}:`];
    const { program } = this.module;
    const made = jumps.map((text) =>
      CodeInstruction.from(program, 's_branch', text, origin, undefined, time),
    );
    this.lines.set(origin, [...(this.lines.get(origin) ?? []), ...lines]);
    this.instructions.set(index, [...this.insertedAt(index), ...made]);
    this.detours.set(branch, island);
  }
}

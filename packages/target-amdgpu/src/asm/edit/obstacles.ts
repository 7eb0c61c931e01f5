import type { CodeInstruction } from '../code/instruction.js';
import type { Origin } from '../expand/origin.js';
import { isGetPc } from '../flow/addresses.js';
import type { CodeBlock, CodeFunction } from '../function.js';
import type { CodeModule } from '../module.js';
import type { Distances } from './distances.js';
import { clauseOver } from './hints.js';
import { isStretchedAt, type LabelOffset } from './label-offsets.js';
import { writtenText } from './line-changes.js';
import type { Occurrence, Slot, Slots } from './slots.js';

/** Why a line can't be changed at all. */
export function lineObstacle({ program }: CodeModule, origin: Origin): string | undefined {
  if (program.readOnly !== undefined) return `it is in ${program.readOnly}, which is not source`;
  if (origin.file !== program.source) return `it is in the included file '${origin.file.name}'`;
  if (origin.irregular || origin.head === undefined) {
    return "a macro's arguments make different kinds of statement of its line";
  }
  return undefined;
}

/** Says which edits the source can't take. */
export class Obstacles {
  /** For each function, an instruction that counts bytes in a way that could not be followed. */
  private readonly unfollowed = new Map<CodeFunction, CodeInstruction>();
  private readonly hasClauses: boolean;

  constructor(
    private readonly module: CodeModule,
    private readonly slots: Slots,
    private readonly distances: Distances,
    escapes: Iterable<CodeInstruction>,
    private readonly labelOffsets: readonly LabelOffset[],
  ) {
    for (const at of [...escapes, ...module.walk.tracker.unfollowed])
      this.unfollowed.set(at.block.function, at);
    this.hasClauses = module.opcodes.includes('s_clause');
  }

  /** For a new line ahead of the statement. */
  before(one: Occurrence): string | undefined {
    const obstacle = lineObstacle(this.module, 'use' in one ? one.use : one.origin);
    if (obstacle !== undefined || 'use' in one || one.kind === 'data') return obstacle;
    if (one.encoded === undefined) return undefined;
    const whole = (each: Occurrence): boolean => !('encoded' in each) || !each.encoded?.bytesBefore;
    if (this.slots.occurrencesOf(one).every(whole)) return undefined;
    const isList = /^\.(?:long|int|4byte)\s/i.test(writtenText(one.origin));
    const splits = one.frame === undefined && isList && one.encoded.bytesBefore % 4 === 0;
    return splits ? undefined : "it is spelled as data that can't be split there";
  }

  /** For changing or removing the statement, or adding a line after it. */
  statement(instruction: CodeInstruction): string | undefined {
    const obstacle = lineObstacle(this.module, instruction.origin);
    if (obstacle !== undefined) return obstacle;
    const alike = (one: Occurrence): boolean =>
      'opcode' in one && one.opcode === instruction.opcode;
    const occurrences = this.slots.occurrencesOf(instruction);
    if (!occurrences.every(alike))
      return "a macro's arguments make different instructions of its line";
    const { encoded } = instruction;
    if (encoded === undefined || (encoded.bytesBefore === 0 && encoded.bytesAfter === 0))
      return undefined;
    return 'it is spelled as data, and does not have one statement to itself';
  }

  /** For changing the size of these instructions. */
  unmeasured(copies: readonly { block: CodeBlock | undefined }[]): string | undefined {
    for (const { block } of copies) {
      const culprit = block && this.unfollowed.get(block.function);
      if (culprit) return `${describe(culprit)} counts bytes in a way that can't be followed`;
    }
    return undefined;
  }

  /** For making the code longer or shorter at these gaps. */
  resize(gaps: readonly Slot[]): string | undefined {
    const { items } = this.module.program;
    const broken = this.distances.brokenBy(gaps.filter((g) => !g.copy).map((gap) => gap.index));
    if (broken !== undefined)
      return `${describe(broken)} counts the bytes there, and can't be changed`;
    for (const gap of gaps) {
      const counted = this.labelOffsets.find((offset) => isStretchedAt(offset, gap.index));
      if (counted) return `'${counted.written}' counts the bytes there; give its place a label`;
      const [last, next] = [items[gap.index - 1], items[gap.index]];
      if (last?.kind === 'instruction' && isGetPc(last.opcode) && next.kind === 'label') {
        return `it would come between '${last.opcode}' and the label that marks its result`;
      }
      if (this.unfollowed.size === 0 && !this.hasClauses) continue;
      const place = this.slots.placeOf(gap);
      if (place === undefined) continue;
      const unmeasured = this.unmeasured([place]);
      if (unmeasured !== undefined) return unmeasured;
      const clause = this.hasClauses
        ? clauseOver(place.before ? place.before.previous : place.block.last)
        : undefined;
      if (
        clause !== undefined &&
        this.module.editor.obstacle('replace', clause.hint) !== undefined
      ) {
        return `it is inside the clause of ${describe(clause.hint)}, which can't be changed`;
      }
    }
    return undefined;
  }
}

function describe({ text, origin }: CodeInstruction): string {
  const { file, line } = origin.file.positionAt(origin.start);
  return `'${text}' (${file}:${line})`;
}

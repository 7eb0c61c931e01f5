import type { InsertionSite, Instruction, SourceEdits } from '@gpuc/ir';
import { sameCounts } from '../analysis/counts.js';
import type { StepTable, Step } from '../analysis/step-table.js';

/** Where waits can be written. Without macros and included files, that is anywhere. */
export class WaitSites {
  constructor(
    private readonly table: StepTable,
    private readonly edits: SourceEdits | undefined,
  ) {}

  /** Whether a wait can be put directly ahead of the step, and nowhere else by the same edit. */
  isOwnPlace(step: Step): boolean {
    const { edits } = this;
    if (edits === undefined) return true;
    if (step.instruction !== undefined) return this.directSite(step.instruction)?.copies === 1;
    const { last } = this.table.func.blocks[step.block];
    return last !== undefined && !edits.obstacle('insert-after', last) && this.isSingle(last);
  }

  /** The steps ahead of which the macro uses around this one begin, outermost first. */
  usesAround({ instruction }: Step): Step[] {
    if (this.edits === undefined || instruction === undefined) return [];
    return this.edits.sitesBefore(instruction).flatMap(({ before, copies }) => {
      const step = before && before !== instruction && copies === 1 && this.table.stepOf(before);
      return step ? [step] : [];
    });
  }

  /** Why no wait at all can be put ahead of the step, if none can. */
  obstacleBefore({ instruction, block }: Step): string | undefined {
    if (instruction !== undefined) return this.edits?.obstacle('insert-before', instruction);
    const { last } = this.table.func.blocks[block];
    return last && this.edits?.obstacle('insert-after', last);
  }

  /** Whether the wait can be rewritten, and no other with it. */
  isOwnWait(wait: Instruction): boolean {
    if (this.edits === undefined) return true;
    return !this.edits.obstacle('replace', wait) && this.isSingle(wait) && !namesParameter(wait);
  }

  /** Whether the wait can be rewritten without weakening another expansion of its line. */
  isUniformWait(wait: Instruction): boolean {
    if (this.edits === undefined) return true;
    const { facts } = this.table;
    const counts = facts.effects(wait).wait;
    return (
      !this.edits.obstacle('replace', wait) &&
      this.edits
        .copiesOf(wait)
        .every((copy) => copy.text === wait.text && sameCounts(facts.effects(copy).wait, counts))
    );
  }

  /** Whether the wait can get this text and keep its symbols and its macro's parameters. */
  canRespell(wait: Instruction, text: string): boolean {
    return this.edits?.keepsNames?.(wait, text) ?? true;
  }

  /** Whether that holds for the strictest count on this counter. */
  canTighten(wait: Instruction, counter: number): boolean {
    const { facts } = this.table;
    const counts = facts.effects(wait).wait?.with(counter, 0);
    return counts === undefined || this.canRespell(wait, facts.withCounts(wait, counts));
  }

  canErase(wait: Instruction): boolean {
    return !this.edits?.obstacle('erase', wait) && !this.edits?.takesArgument?.(wait);
  }

  private isSingle(instruction: Instruction): boolean {
    return (this.edits?.copiesOf(instruction).length ?? 1) === 1;
  }

  private directSite(instruction: Instruction): InsertionSite | undefined {
    return this.edits?.sitesBefore(instruction).find(({ before }) => before === instruction);
  }
}

/** A count that is a macro's parameter is chosen at each use, so the need is better met there. */
function namesParameter({ location }: Instruction): boolean {
  return location.macroStack?.at(-1)?.position.sourceLine?.includes('\\') ?? false;
}

import type { CodeInstruction, SubroutineCopy } from '../code/instruction.js';
import type { Data, Program } from '../code/program.js';
import type { Frame, Origin } from '../expand/origin.js';
import type { CodeBlock } from '../function.js';
import type { CodeModule } from '../module.js';

/** One expansion of a written statement. */
export type Occurrence = CodeInstruction | Data | Frame;

/** A gap in the expanded code, ahead of the item at `index`. */
export interface Slot {
  readonly index: number;
  /** Orders the lines that lead to one gap: the end of the last statement, macro uses, the item. */
  readonly rank: number;
  readonly copy: SubroutineCopy | undefined;
}

export const AFTER_STATEMENT = -1;
export const OWN_LINE = Infinity;

const NONE: readonly never[] = [];

interface Guest {
  readonly instruction: CodeInstruction;
  readonly rank: number;
}

/** Relates lines of the source to places in the model, and keeps inserted code in textual order. */
export class Slots {
  private readonly program: Program;
  private readonly guests = new Map<SubroutineCopy | undefined, Map<number, Guest[]>>();
  private readonly ranks = new Map<Frame, number>();
  private expansions: Map<Origin, Occurrence[]> | undefined = undefined;

  constructor(private readonly module: CodeModule) {
    this.program = module.program;
    this.program.frames.forEach((frame, rank) => this.ranks.set(frame, rank));
  }

  /** Every expansion of the line that this is one of, without the twins in subroutine copies. */
  occurrencesOf(one: Occurrence): readonly Occurrence[] {
    const [origin, parent] = 'use' in one ? [one.use, one.parent] : [one.origin, one.frame];
    if (parent === undefined)
      return ['use' in one ? one : (this.program.items[one.index] as Occurrence)];
    this.expansions ??= this.findExpansions();
    return this.expansions.get(origin) ?? [];
  }

  withTwins(instruction: CodeInstruction): CodeInstruction[] {
    return [instruction, ...(this.module.twins.get(instruction) ?? [])];
  }

  slotBefore(one: Occurrence, copy: SubroutineCopy | undefined): Slot {
    if (!('use' in one)) return { index: one.index, rank: OWN_LINE, copy };
    return { index: this.program.indexOfFrame(one), rank: this.ranks.get(one) ?? 0, copy };
  }

  /** The same gap in the original code and in each copy of a subroutine that has it. */
  inEveryCopy(slot: Slot): Slot[] {
    if (slot.index < 0) return [];
    const copies = new Set<SubroutineCopy | undefined>([undefined]);
    for (const near of [this.program.codeFrom(slot.index), this.originalBefore(slot.index)]) {
      if (near?.kind !== 'instruction') continue;
      for (const twin of this.module.twins.get(near) ?? []) copies.add(twin.copy);
    }
    return [...copies].map((copy) => ({ ...slot, copy }));
  }

  insertedAt(index: number): readonly CodeInstruction[] {
    const guests = this.guests.get(undefined)?.get(index);
    return guests === undefined ? NONE : guests.map((guest) => guest.instruction);
  }

  /** Where code in the gap stands in the model. Undefined on an edge, or where no path goes. */
  placeOf(slot: Slot): { block: CodeBlock; before: CodeInstruction | undefined } | undefined {
    const block = slot.index < 0 ? undefined : this.blockOf(slot);
    if (block === undefined) return undefined;
    for (let { index } = slot; ; index++) {
      const guests = this.guestsAt(index, slot.copy);
      const guest = guests.find(({ rank }) => index > slot.index || rank > slot.rank)?.instruction;
      const { kind } = this.program.items[index];
      if (guest === undefined && (kind === 'label' || kind === 'padding')) continue;
      const next = guest ?? this.instructionAt(index, slot.copy);
      if (next?.block !== block) return { block, before: undefined };
      if (!next.erased) return { block, before: next };
    }
  }

  /** Records an inserted instruction: last among those of its line, or else beside `neighbour`. */
  add(instruction: CodeInstruction, slot: Slot, neighbour?: [CodeInstruction, 0 | 1]): void {
    const byIndex = this.guests.get(slot.copy) ?? new Map<number, Guest[]>();
    const guests = byIndex.get(slot.index) ?? [];
    this.guests.set(slot.copy, byIndex.set(slot.index, guests));
    const position =
      neighbour === undefined
        ? guests.findLastIndex(({ rank }) => rank <= slot.rank) + 1
        : guests.findIndex((guest) => guest.instruction === neighbour[0]) + neighbour[1];
    guests.splice(position, 0, { instruction, rank: slot.rank });
    instruction.index = slot.index;
    instruction.copy = slot.copy;
  }

  remove(instruction: CodeInstruction): void {
    const guests = this.guestsAt(instruction.index, instruction.copy);
    guests.splice(
      guests.findIndex((guest) => guest.instruction === instruction),
      1,
    );
  }

  slotOf(inserted: CodeInstruction): Slot {
    const { index, copy } = inserted;
    const guest = this.guestsAt(index, copy).find(({ instruction }) => instruction === inserted);
    return { index, copy, rank: guest?.rank ?? OWN_LINE };
  }

  private blockOf({ index, rank, copy }: Slot): CodeBlock | undefined {
    const next = this.instructionAt(this.program.codeFrom(index).index, copy);
    const atLabel = next?.block?.start === next && next?.block.isTarget === true;
    // Nothing stands between the gap and the instruction, so a jump to that runs the gap too.
    if (next?.block !== undefined && (!atLabel || next.index === index)) return next.block;
    const original = this.originalBefore(index);
    let previous = original && this.instructionAt(original.index, copy);
    for (let at = (original?.index ?? index) + 1; at <= index; at++) {
      const guests = this.guestsAt(at, copy);
      previous =
        guests.findLast((guest) => at < index || guest.rank <= rank)?.instruction ?? previous;
    }
    if (previous?.block === undefined) return undefined;
    const { flow, erased, block } = previous;
    return erased || flow === 'next' || (flow === 'call' && block.targets.length === 0)
      ? block
      : undefined;
  }

  private originalBefore(index: number): CodeInstruction | undefined {
    for (let at = index - 1; at >= 0; at--) {
      const item = this.program.items[at];
      if (item.kind === 'instruction') return item;
      if (item.kind === 'data' || item.kind === 'end') break;
    }
    return undefined;
  }

  private instructionAt(
    index: number,
    copy: SubroutineCopy | undefined,
  ): CodeInstruction | undefined {
    const item = this.program.items[index];
    if (copy !== undefined) return copy.get(index);
    return item.kind === 'instruction' ? item : undefined;
  }

  private guestsAt(index: number, copy: SubroutineCopy | undefined): Guest[] {
    return this.guests.get(copy)?.get(index) ?? [];
  }

  private findExpansions(): Map<Origin, Occurrence[]> {
    const expansions = new Map<Origin, Occurrence[]>();
    const add = (origin: Origin, one: Occurrence): void => {
      if (expansions.get(origin)?.push(one) === undefined) expansions.set(origin, [one]);
    };
    for (const frame of this.program.frames) if (frame.parent !== undefined) add(frame.use, frame);
    for (const item of this.program.items) {
      const isStatement = item.kind === 'instruction' || item.kind === 'data';
      if (isStatement && item.frame !== undefined) add(item.origin, item);
    }
    return expansions;
  }
}

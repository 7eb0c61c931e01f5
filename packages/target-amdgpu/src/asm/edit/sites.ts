import type { CodeInstruction } from '../code/instruction.js';
import type { Frame, Origin } from '../expand/origin.js';
import type { CodeBlock } from '../function.js';
import type { AddedLine, LineChange } from './line-changes.js';
import type { Obstacles } from './obstacles.js';
import { AFTER_STATEMENT, type Occurrence, type Slot, type Slots } from './slots.js';

interface Place {
  readonly block: CodeBlock;
  readonly before: CodeInstruction | undefined;
}

/** Makes the instruction for one gap. `isOwn` marks the gap that the site was asked for. */
type Maker = (isOwn: boolean, near: CodeInstruction | undefined) => CodeInstruction;

/** A place in the source for a new line, as seen from one of its expansions. */
export interface Site {
  readonly origin: Origin;
  readonly obstacle: string | undefined;
  readonly place: Place | undefined;
  /** The instruction that the new one would follow in its block. */
  readonly previous: CodeInstruction | undefined;
  readonly copies: number;
  addLine(text: string): AddedLine;
  /** Puts an instruction into every expansion. */
  fill(make: Maker): void;
}

/** What all the expansions of a site share. */
interface Gaps {
  readonly slots: readonly Slot[];
  readonly obstacle: string | undefined;
}

/** Finds the places in the source from which code can be put next to an instruction. */
export class Sites {
  private readonly gapsBefore = new Map<Origin, Gaps>();

  constructor(
    private readonly slots: Slots,
    private readonly obstacles: Obstacles,
    private readonly added: ReadonlyMap<CodeInstruction, AddedLine>,
    private readonly changeOf: (origin: Origin) => LineChange,
  ) {}

  /** From the outermost macro use to the instruction's own line. */
  leadingTo(instruction: CodeInstruction): Site[] {
    const frames: Frame[] = [];
    for (let at = instruction.frame; at !== undefined; at = at.parent) frames.push(at);
    return [...frames.reverse().map((at) => this.before(at, instruction)), this.own(instruction)];
  }

  /** The outermost usable site with nothing between it and the instruction, else its own line. */
  directlyBefore(instruction: CodeInstruction): Site {
    const sites = this.leadingTo(instruction);
    const usable = sites.find((site) => site.place?.before === instruction && !site.obstacle);
    return usable ?? sites[sites.length - 1];
  }

  directlyAfter(instruction: CodeInstruction): Site {
    const { next, erased } = instruction;
    if (this.added.has(instruction) && !erased) return this.beside(instruction, 1);
    const own = this.after(instruction);
    // Lines added after a statement keep the order of their adding, so those are passed over.
    const crowded = next !== undefined && this.added.has(next);
    if (next === undefined || erased || (!own.obstacle && own.copies === 1 && !crowded)) return own;
    const other = crowded ? this.own(next) : this.directlyBefore(next);
    return crowded || own.obstacle || (!other.obstacle && other.copies < own.copies) ? other : own;
  }

  own(instruction: CodeInstruction): Site {
    return this.added.has(instruction)
      ? this.beside(instruction, 0)
      : this.before(instruction, instruction);
  }

  private before(one: CodeInstruction | Frame, from: CodeInstruction): Site {
    const origin = 'use' in one ? one.use : one.origin;
    const bytes = 'use' in one ? 0 : (one.encoded?.bytesBefore ?? 0);
    const occurrences = this.slots.occurrencesOf(one);
    let gaps = occurrences.length > 1 ? this.gapsBefore.get(origin) : undefined;
    if (gaps === undefined) {
      const slots = occurrences.flatMap((each) =>
        this.slots.inEveryCopy(this.slots.slotBefore(each, undefined)),
      );
      gaps = { slots, obstacle: this.obstacles.before(one) ?? this.obstacles.resize(slots) };
      if (occurrences.length > 1) this.gapsBefore.set(origin, gaps);
    }
    return this.siteOf(origin, gaps, this.slots.slotBefore(one, from.copy), () => {
      const { before } = this.changeOf(origin);
      const list = before.get(bytes) ?? [];
      before.set(bytes, list);
      return list;
    });
  }

  private after(instruction: CodeInstruction): Site {
    const { origin, copy } = instruction;
    const slotAfter = (one: Occurrence): Slot => ({
      index: ('use' in one ? -2 : one.index) + 1,
      rank: AFTER_STATEMENT,
      copy: undefined,
    });
    const slots = this.slots
      .occurrencesOf(instruction)
      .flatMap((one) => this.slots.inEveryCopy(slotAfter(one)));
    const obstacle = this.obstacles.statement(instruction) ?? this.obstacles.resize(slots);
    const own = { ...slotAfter(instruction), copy };
    const outside = this.slots.placeOf(own) === undefined ? 'no block goes on after it' : undefined;
    return this.siteOf(
      origin,
      { slots, obstacle: obstacle ?? outside },
      own,
      () => this.changeOf(origin).after,
    );
  }

  private siteOf(origin: Origin, gaps: Gaps, own: Slot, listOf: () => AddedLine[]): Site {
    const { slots } = this;
    const place = slots.placeOf(own);
    return {
      origin,
      place,
      obstacle: gaps.obstacle,
      copies: gaps.slots.length,
      get previous(): CodeInstruction | undefined {
        const now = slots.placeOf(own);
        return now?.before === undefined ? now?.block.last : now.before.previous;
      },
      addLine: (text) => addLine(listOf(), Infinity, text),
      fill(make: Maker): void {
        for (const slot of gaps.slots) {
          const at = slots.placeOf(slot);
          const isOwn =
            slot.index === own.index && slot.rank === own.rank && slot.copy === own.copy;
          const instruction = make(isOwn, at?.before ?? at?.block.last);
          slots.add(instruction, slot);
          if (at !== undefined) link(instruction, at);
        }
      },
    };
  }

  /** Directly before (0) or after (1) a line that was added. */
  private beside(inserted: CodeInstruction, side: 0 | 1): Site {
    const { slots } = this;
    const line = this.added.get(inserted);
    const copies = line?.copies ?? [];
    const list = line?.list ?? [];
    const placeBy = (near: CodeInstruction): Place => {
      const block = side === 1 && near.flow === 'branch' ? near.block.fallsTo : undefined;
      return block
        ? { block, before: block.first }
        : { block: near.block, before: side ? near.next : near };
    };
    return {
      origin: inserted.origin,
      place: placeBy(inserted),
      obstacle: undefined,
      copies: copies.length,
      previous: side === 0 ? inserted.previous : inserted,
      addLine: (text) => addLine(list, list.findIndex((each) => each === line) + side, text),
      fill(make: Maker): void {
        for (const near of copies) {
          const instruction = make(near === inserted, near);
          slots.add(instruction, slots.slotOf(near), [near, side]);
          if (near.block !== undefined) link(instruction, placeBy(near));
        }
      },
    };
  }
}

function addLine(list: AddedLine[], position: number, text: string): AddedLine {
  const line = { text, copies: [], list, filler: false };
  list.splice(position, 0, line);
  return line;
}

function link(instruction: CodeInstruction, { block, before }: Place): void {
  block.function.adopt(instruction, block, before);
  block.function.changed(false);
}

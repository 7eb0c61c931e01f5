// What MIR loses of a function's stack frame, and how it is put back.
import { GpucError, wholeFile } from '@gpuc/ir';
import { functionsOf, mapFunctions, nameOf } from './mir-text.js';

/** A stack object with its place, from the frame's start or from that of the local block. */
export interface Slot {
  readonly offset: number;
  readonly size: number;
}

/** Each function's objects, once its frame is laid out. */
export type Layouts = ReadonlyMap<string, readonly Slot[]>;

/** Has llc print each frame as it ends up, for `layoutsInRemarks`. */
export const LAYOUT_REMARKS_FLAG = '-pass-remarks-analysis=stack-frame-layout';

const FIXED_OBJECTS = /^fixedStack:.*\n(?: .*\n)*/m;
const OBJECTS = /^stack:.*\n(?: .*\n)*/m;
const OBJECT = /^ +- \{.*\n(?: +[^-\s].*\n)*/gm;
const ALIGNMENT = /(?<=, +alignment: +|^ +alignment: +)\d+/gm;
const RENUMBERED = ' # by position';

function numberIn(text: string, key: string): number {
  const unquoted = text.replace(/'[^']*'/g, '');
  return Number(new RegExp(`(?<![\\w-])${key}: +(-?\\d+)`).exec(unquoted)?.[1]);
}

function objectsOf(document: string): string[] {
  return OBJECTS.exec(document)?.[0].match(OBJECT) ?? [];
}

function maxAlignmentOf(document: string): number {
  return Number(/^ +maxAlignment: +(\d+)/m.exec(document)?.[1] ?? 0);
}

/**
 * A stack argument's alignment is only what its offset happens to allow, but the parser makes the
 * whole frame as aligned, which pads its size.
 */
export function capArgumentAlignment(document: string): string {
  const cap = maxAlignmentOf(document);
  if (cap === 0) return document;
  return document.replace(FIXED_OBJECTS, (list) =>
    list.replace(ALIGNMENT, (alignment) => String(Math.min(Number(alignment), cap))),
  );
}

/**
 * The printer names the emergency spill slot by its id, and the parser takes that for a position
 * in the list, from which dead objects are gone. A long branch may still need the slot.
 */
export function renumberScavengingSlot(document: string): string {
  if (!document.includes('scavengeFI')) return document;
  return document.replace(
    /^( +scavengeFI: +)'%stack\.(\d+)' *$/m,
    (line, key: string, id: string) => {
      const position = objectsOf(document).findIndex((each) => numberIn(each, 'id') === Number(id));
      return position < 0 ? line : `${key}'%stack.${position}'${RENUMBERED}`;
    },
  );
}

/**
 * MIR does not record that a callable function realigns its stack, so llc would leave the padding
 * out of its callers' scratch size. Apply this once, just before code is emitted.
 */
export function countRealignedStacks(mir: string): string {
  return mapFunctions(mir, (text) => {
    if (!/\$sgpr33 = frame-setup S_(?:ADD|AND)/.test(text)) return text;
    const padding = maxAlignmentOf(text);
    return text.replace(/(?<=^ +stackSize: +)\d+/m, (size) => String(Number(size) + padding));
  });
}

export function layoutsInRemarks(log: string): Layouts {
  const frames = log.matchAll(/^Function: (.*)((?:\n(?:Offset: | ).*)*)/gm);
  const slots = (lines: string): Slot[] =>
    [...lines.matchAll(/^Offset: \[SP([+-]\d+)\], Type: .* Size: (\d+)/gm)].map(
      ([, offset, size]) => ({ offset: Number(offset), size: Number(size) }),
    );
  return new Map([...frames].map(([, name, lines]) => [name, slots(lines)]));
}

/** Says of a function whether two runs gave it the same frame. */
export function hasSameFrame(ours: Layouts, theirs: Layouts): (name: string) => boolean {
  const describe = (slots: readonly Slot[] = []): string => slots.map(keyOf).sort().join();
  return (name) => ours.has(name) && describe(ours.get(name)) === describe(theirs.get(name));
}

function keyOf({ offset, size }: Slot): string {
  return `${offset} ${size}`;
}

export function layoutsInMir(mir: string): Layouts {
  const slotOf = (object: string): Slot => ({
    offset: numberIn(object, 'offset'),
    size: numberIn(object, 'size'),
  });
  return new Map([...functionsOf(mir)].map(([name, text]) => [name, objectsOf(text).map(slotOf)]));
}

interface Local extends Slot {
  readonly text: string;
  readonly alignment: number;
}

/**
 * LLVM's `localstackalloc` gathers a function's variables in one block, and may then reach one from
 * the address of another. If it did, the block must be laid out whole, but MIR does not say so: a
 * resumed llc places the objects one by one. That gives the same distances once the first object
 * is aligned like the block.
 */
export class LocalBlocks {
  private constructor(
    /** The MIR, with each block that may be in use held together. */
    readonly mir: string,
    private readonly blocks: ReadonlyMap<string, readonly Local[]>,
  ) {}

  /** `unbroken` gives the layouts of a run without a pause, which show the blocks that are unused. */
  static async hold(mir: string, unbroken: () => Promise<Layouts>): Promise<LocalBlocks> {
    const all = mir.includes('local-offset:') ? [...functionsOf(mir)] : [];
    const blocks = new Map(all.map(([name, document]) => [name, localsOf(document)]));
    for (const [name, locals] of blocks) {
      if (locals.length < 2) blocks.delete(name);
      else if (locals[0].alignment < alignmentOf(locals)) {
        const slots = (await unbroken()).get(name) ?? [];
        if (hasAll(slots, locals) && !holdsTogether(slots, locals)) blocks.delete(name);
      }
    }
    if (blocks.size === 0) return new LocalBlocks(mir, blocks);
    const held = mapFunctions(mir, (document) => {
      const locals = blocks.get(nameOf(document));
      if (locals === undefined) return document;
      const { text } = locals[0];
      return document.replace(text, () => text.replace(ALIGNMENT, String(alignmentOf(locals))));
    });
    return new LocalBlocks(held, blocks);
  }

  /** Throws a `GpucError` if llc has moved a block's objects apart after all. */
  confirm(read: () => Layouts, file: string): void {
    if (this.blocks.size === 0) return;
    const layouts = read();
    for (const [name, locals] of this.blocks) {
      if (holdsTogether(layouts.get(name) ?? [], locals)) continue;
      const message = `llc lays out the frame of '${name}' differently when it resumes from MIR, so no code is written`;
      throw new GpucError('descriptor', message, wholeFile(file));
    }
  }
}

function localsOf(document: string): Local[] {
  return objectsOf(document)
    .map((text) => ({
      text,
      offset: numberIn(text, 'local-offset'),
      size: numberIn(text, 'size') || 0,
      alignment: numberIn(text, 'alignment'),
    }))
    .filter(({ offset }) => !Number.isNaN(offset));
}

function alignmentOf(locals: readonly Local[]): number {
  return locals.reduce((most, { alignment }) => Math.max(most, alignment), 1);
}

function hasAll(slots: readonly Slot[], locals: readonly Slot[]): boolean {
  const sizes = new Set(slots.map(({ size }) => size));
  return locals.every(({ size }) => size === 0 || sizes.has(size));
}

/** Whether the layout has all of the block's objects at their distances from each other. */
function holdsTogether(slots: readonly Slot[], locals: readonly Slot[]): boolean {
  const sized = locals.filter(({ size }) => size > 0);
  const present = new Set(slots.map(keyOf));
  const fitsAt = (start: number): boolean =>
    sized.every(({ offset, size }) => present.has(keyOf({ offset: start + offset, size })));
  return sized.length === 0 || slots.some(({ offset }) => fitsAt(offset - sized[0].offset));
}

import { GpucError } from '@gpuc/ir';
import { CodeInstruction } from '../code/instruction.js';
import { Layout, type Point } from '../code/layout.js';
import { sizeOf } from '../code/sizes.js';
import type { Origin } from '../expand/origin.js';
import type { Span } from '../flow/addresses.js';
import type { CodeModule } from '../module.js';
import { lastWhere } from '../search.js';
import { writtenText } from './line-changes.js';
import { isAccessSpan, type AccessSpan } from './pc-uses.js';
import type { Slots } from './slots.js';
import { addTo, offsetRange, operandRanges, put, respellOperand } from './spelling.js';

/** The spans that one written operand spells: several if its line is expanded or reached often. */
interface Group {
  readonly spans: Span[];
  /** Whether the operand can be given another value. */
  readonly rewritable: boolean;
}

const BRANCH_REACH = 2 ** 17;
const MAX_ROUNDS = 16;

/** Keeps right the distances that the code spells as numbers, as edits move it about. */
export class Distances {
  /** The bytes that replacing each instruction has added. */
  readonly growth = new Map<CodeInstruction, number>();
  private readonly groups: Group[];
  private readonly fragile: Group[];
  /** By item index: how many fragile spans an insertion there would stretch. */
  private readonly cover: Int32Array;

  constructor(
    private readonly module: CodeModule,
    private readonly slots: Slots,
    accesses: readonly AccessSpan[],
    isWritable: (instruction: CodeInstruction) => boolean,
  ) {
    const byOrigin = new Map<Origin, Map<number, Group>>();
    for (const span of [...module.walk.tracker.spans, ...accesses]) {
      const { instruction } = span;
      const groups = byOrigin.get(instruction.origin) ?? new Map<number, Group>();
      byOrigin.set(instruction.origin, groups);
      const key = (instruction.encoded?.bytesBefore ?? 0) + span.operand;
      const group = groups.get(key) ?? {
        spans: [],
        rewritable: isWritable(instruction) && isSpelled(span),
      };
      groups.set(key, group);
      group.spans.push(span);
    }
    this.groups = [...byOrigin.values()].flatMap((groups) => [...groups.values()]);
    this.fragile = this.groups.filter((group) => !group.rewritable || this.isShared(group));
    this.cover = new Int32Array(this.fragile.length > 0 ? module.program.items.length + 1 : 0);
    for (const [low, high] of this.fragile.flatMap(({ spans }) => spans.map(stretchedBy))) {
      this.cover[low]++;
      this.cover[high]--;
    }
    for (let at = 1; at < this.cover.length; at++) this.cover[at] += this.cover[at - 1];
  }

  /** The instruction whose distance could not be kept if the code grew ahead of these items. */
  brokenBy(indices: readonly number[]): CodeInstruction | undefined {
    if (!indices.some((index) => this.cover[index] > 0)) return undefined;
    const sorted = indices.toSorted((a, b) => a - b);
    const below = (index: number): number =>
      sorted[0] < index ? lastWhere(sorted.length, (at) => sorted[at] < index) + 1 : 0;
    const broken = this.fragile.find((group) => {
      const counts = group.spans.map(stretchedBy).map(([low, high]) => below(high) - below(low));
      if (counts.every((count) => count === 0)) return false;
      return !group.rewritable || !this.coversLine(group) || counts.some((n) => n !== counts[0]);
    });
    return broken?.spans[0].instruction;
  }

  /** New texts for the statements whose distances have changed, and the layout that they give. */
  settle(
    textOf: (origin: Origin) => string,
    islandsAt: (index: number) => CodeInstruction[],
  ): { texts: Map<Origin, string>; layout: () => Layout } {
    const { program } = this.module;
    const { chip } = program;
    const sizes = new Map<CodeInstruction, number | undefined>();
    const sizeNow = (at: CodeInstruction): number | undefined =>
      at.erased ? 0 : (sizes.get(at) ?? sizeOf(at, chip));
    const insertedAt = (index: number): CodeInstruction[] => [
      ...islandsAt(index),
      ...this.slots.insertedAt(index),
    ];
    // A new distance may need a literal where the old one did not, which moves the code again.
    for (let round = 0; ; round++) {
      let cached: Layout | undefined;
      const layout = (): Layout =>
        (cached ??= new Layout(program, { insertedAt, sizeOf: sizeNow }));
      const texts = new Map<Origin, string>();
      let resized: CodeInstruction | undefined;
      for (const group of this.groups) {
        const [span] = group.spans;
        const { instruction, operand } = span;
        const amount = instruction.erased ? 0 : this.amountFor(group, layout);
        const { origin, encoded } = instruction;
        if (amount !== 0)
          texts.set(origin, rewrite(texts.get(origin) ?? textOf(origin), span, amount));
        const hasFixedSize = encoded !== undefined || span.unit === 4 || isAccessSpan(span);
        if (hasFixedSize || (amount === 0 && !sizes.has(instruction))) continue;
        const text = respellOperand(instruction.text, operand, (old) => addTo(old, amount, 32));
        const { opcode, frame, time } = instruction;
        const size = sizeOf(CodeInstruction.from(program, opcode, text, origin, frame, time), chip);
        if (size !== sizeNow(instruction)) resized = instruction;
        for (const each of group.spans) sizes.set(each.instruction, size);
      }
      if (resized === undefined) return { texts, layout };
      if (round === MAX_ROUNDS) throw unkeepable(resized, 'its size never settles');
    }
  }

  private amountFor(group: Group, layout: () => Layout): number {
    const [amount, ...others] = group.spans.map((span) => this.stretchOf(span, layout) / span.unit);
    const [span] = group.spans;
    const { instruction, operand, unit } = span;
    const same = others.every((other) => other === amount);
    if (same && amount === 0) return 0;
    if (!group.rewritable) throw unkeepable(instruction, "it can't be rewritten");
    if (!same || !this.coversLine(group)) throw unkeepable(instruction, 'its uses would differ');
    if (isAccessSpan(span)) {
      const { offset, field } = span;
      const fits =
        offset + amount >= Math.min(field.least, offset) &&
        offset + amount <= Math.max(field.most, offset);
      if (!fits) throw unkeepable(instruction, 'its offset may not hold the new one');
      return amount;
    }
    const old = instruction.operands[operand];
    if (unit === 4 && old.kind === 'immediate') {
      const bytes = (((old.value << 16) >> 16) + amount) * 4;
      if (!isInBranchReach(bytes))
        throw unkeepable(instruction, 'its target would be out of reach');
    }
    return amount;
  }

  private stretchOf(span: Span, layout: () => Layout): number {
    if (span.beyond !== undefined) {
      const first = { ...span, beyond: undefined };
      return this.stretchOf(first, layout) + this.stretchOf({ ...first, ...span.beyond }, layout);
    }
    const { from, to, instruction } = span;
    if (to !== 'self') {
      const old = this.module.program.layout;
      const moved = ({ index }: Point): number => layout().starts[index] - old.starts[index];
      // A jump runs what is inserted at its target, but an access must find the same bytes.
      if (isAccessSpan(span))
        return layout().addresses[to.index] - old.starts[to.index] - moved(from);
      // A jump into padding goes on to what follows it, and the padding itself may shrink.
      if (to.extra > 0 && this.module.program.items[to.index].kind === 'padding') {
        const shrunk = layout().starts[to.index + 1] - layout().starts[to.index] < to.extra;
        if (shrunk)
          return layout().starts[to.index + 1] - old.starts[to.index] - to.extra - moved(from);
      }
      return moved(to) - moved(from);
    }
    // These are short and common in compiled code, so they do without a layout of the whole file.
    const { items, chip } = this.module.program;
    let bytes = 0;
    for (let index = from.index; index <= instruction.index; index++) {
      for (const added of this.slots.insertedAt(index)) bytes += sizeOf(added, chip) ?? NaN;
      const item = items[index];
      if (item.kind !== 'instruction' || item === instruction) continue;
      bytes += (this.growth.get(item) ?? 0) - (item.erased ? (sizeOf(item, chip) ?? NaN) : 0);
    }
    if (Number.isNaN(bytes)) throw unkeepable(instruction, 'the size of an edit is not known');
    return bytes;
  }

  private isShared(group: Group): boolean {
    return group.spans.length > 1 || !this.coversLine(group);
  }

  /** Whether every expansion of the line that can run is one of these spans. */
  private coversLine({ spans }: Group): boolean {
    if (spans[0].instruction.frame === undefined) return true;
    const holders = new Set(spans.map((span) => span.instruction));
    return holders.size === this.slots.occurrencesOf(spans[0].instruction).length;
  }
}

export function isInBranchReach(bytes: number): boolean {
  return bytes >= -BRANCH_REACH && bytes < BRANCH_REACH;
}

export function unkeepable(instruction: CodeInstruction, why: string): GpucError {
  const message = `the edits change a distance that '${instruction.text}' depends on, and ${why}`;
  return new GpucError('edit', message, instruction.location);
}

/** The indices, from the first up to the second, ahead of which new code lengthens the span. */
function stretchedBy(span: Span): [number, number] {
  const { from, to, instruction, beyond } = span;
  const end = to === 'self' ? instruction.index + 1 : to.index + (isAccessSpan(span) ? 1 : 0);
  const ends = [from.index, end, ...(beyond ? [beyond.from.index, beyond.to.index] : [])];
  return [Math.min(...ends), Math.max(...ends)];
}

/** Which word of its `.long` holds the distance. */
function wordOf({ instruction: { encoded }, unit }: Span): number {
  return (encoded?.bytesBefore ?? 0) / 4 + (unit === 4 ? 0 : 1);
}

function isSpelled(span: Span): boolean {
  const { instruction, unit } = span;
  const written = writtenText(instruction.origin);
  const ranges = operandRanges(written);
  if (isAccessSpan(span)) {
    return span.isOnEveryPath && !instruction.encoded && offsetIn(written, span) !== undefined;
  }
  if (instruction.encoded === undefined) {
    const count = instruction.operands.length;
    return ranges.length === count && operandRanges(instruction.text).length === count;
  }
  const word = ranges.at(wordOf(span));
  const holds = unit === 4 || (instruction.encoded.size === 8 && isLiteral(span));
  if (!holds || word === undefined || !/^\.(?:long|int|4byte)\s/i.test(written)) return false;
  return /^0x[\da-f]+$|^[1-9]\d*$/i.test(written.slice(word.start, word.end));
}

function offsetIn(
  written: string,
  { instruction, operand }: AccessSpan,
): ReturnType<typeof offsetRange> {
  const isSpelledOut = operandRanges(written).length === instruction.operands.length;
  return operand < 0 || isSpelledOut
    ? offsetRange(written, operand, instruction.modifiers)
    : undefined;
}

function isLiteral({ instruction, operand }: Span): boolean {
  const { start, end } = operandRanges(instruction.text)[operand];
  return instruction.text.slice(start, end).includes('0x');
}

function rewrite(written: string, span: Span, amount: number): string {
  if (isAccessSpan(span)) {
    const range = offsetIn(written, span);
    if (range === undefined)
      throw unkeepable(span.instruction, 'an edit has taken its offset away');
    return put(written, range, addTo(written.slice(range.start, range.end), amount, 32));
  }
  const bits = span.unit === 4 ? 16 : 32;
  if (span.instruction.encoded === undefined) {
    return respellOperand(written, span.operand, (old) => addTo(old, amount, bits));
  }
  return respellOperand(written, wordOf(span), (old) => {
    const mask = bits === 16 ? 0xffff : -1;
    const digits = (((Number(old) & ~mask) | ((Number(old) + amount) & mask)) >>> 0).toString(16);
    return `0x${(/[A-F]/.test(old) ? digits.toUpperCase() : digits).padStart(8, '0')}`;
  });
}

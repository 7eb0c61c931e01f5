import { GpucError } from '@gpuc/ir';
import type { CodeInstruction } from '../../code/instruction.js';
import type { Point } from '../../code/layout.js';
import type { Item } from '../../code/program.js';
import { locate } from '../../expand/origin.js';
import { bytesBetween, relocationOf } from '../../flow/relocations.js';
import type { CodeBlock } from '../../function.js';
import type { CodeModule } from '../../module.js';
import { valueOfExpression } from '../../flow/expressions.js';
import { labelOffsetsOf, type LabelOffset } from '../label-offsets.js';
import { PcUses } from '../pc-uses.js';
import type { PairedStreams } from './stream.js';

/** Where a module's computed addresses lead. It must be taken before any edit. */
export class Reach {
  readonly pc: PcUses;
  /** For each relocation, how far beyond its symbol it points, give or take a constant. */
  readonly relocations = new Map<CodeInstruction, string>();
  private offsets: readonly LabelOffset[] | undefined = undefined;

  constructor(readonly module: CodeModule) {
    const { program, walk } = module;
    this.pc = new PcUses(module);
    for (const { instruction, from, to, beyond } of walk.tracker.spans) {
      // Such an addend grows with the code, and what goes through the address is compared instead.
      if (beyond !== undefined) continue;
      const relocation = to === 'self' ? relocationOf(instruction) : undefined;
      if (relocation === undefined) continue;
      const addend = valueOfExpression(program, instruction, relocation.addend) ?? NaN;
      const way = bytesBetween(program, from.index, instruction.index) ?? NaN;
      const others = this.relocations.get(instruction) ?? '';
      this.relocations.set(
        instruction,
        `${others} ${relocation.name} ${addend + from.extra - way}`,
      );
    }
  }

  get labelOffsets(): readonly LabelOffset[] {
    return (this.offsets ??= labelOffsetsOf(this.module));
  }
}

/** Confirms that every branch, jump and address in the output leads where it did in the input. */
export class TargetComparison {
  constructor(
    private readonly before: Reach,
    private readonly after: Reach,
    private readonly streams: PairedStreams,
  ) {}

  run(): void {
    const { wanted, found } = this.streams;
    const { pc, relocations, labelOffsets } = this.before;
    for (const offset of labelOffsets) this.compareOffset(offset);
    for (let position = 0; position < wanted.length; position++) {
      const old = wanted[position];
      if (old.kind !== 'instruction') continue;
      const now = found[position] as CodeInstruction;
      if (old.flow !== 'next') this.compareTransfer(old, now);
      else if (pc.uses.has(old)) this.compareAccess(old, now);
      const relocation = relocations.get(old);
      if (relocation !== undefined && relocation !== this.after.relocations.get(now)) {
        throw this.moved(old, 'would no longer give the address that it gave');
      }
    }
  }

  private compareOffset({ written, label, target }: LabelOffset): void {
    const { wanted, found, positionOfInput } = this.streams;
    const [old, now] = [this.before, this.after].map(({ module }) => module.program.layout.starts);
    const shiftOf = (item: Item): number => {
      const position = wanted.indexOf(item, positionOfInput[item.index]);
      return position < 0 ? NaN : now[found[position].index] - old[item.index];
    };
    if (shiftOf(label) === shiftOf(target)) return;
    const message = `after the edits, '${written}' would name another place; give that place a label`;
    throw new GpucError('unsafe-edit', message, locate(label));
  }

  private compareTransfer(old: CodeInstruction, now: CodeInstruction): void {
    if (now.problem !== undefined && old.problem === undefined) {
      throw this.moved(old, 'would no longer reach what it reached', now.problem);
    }
    if (old.callee !== now.callee) throw this.moved(old, `would no longer call '${old.callee}'`);
    // Code that could not run, and still can't, has no targets on record.
    if (old.block === undefined || old.problem !== undefined) return;
    const isComputed = this.before.pc.uses.has(old);
    const pointsOf = ({ pc, module }: Reach, at: CodeInstruction): readonly Point[] =>
      isComputed
        ? (pc.uses.get(at)?.points ?? [])
        : (module.walk.targets.get(at) ?? []).map(({ index }) => ({ index, extra: 0 }));
    const goals = new Set(
      this.streams.isInserted(old)
        ? old.block.targets.map((block) => this.startOf(block))
        : pointsOf(this.before, old).map(({ index }) => this.entryAt(index)),
    );
    const missed = new Set(goals);
    for (const point of pointsOf(this.after, now)) {
      const passed = point.extra > 0 && this.isStatement(point) ? [] : this.runFrom(point.index);
      const met = passed.filter((item) => goals.has(item));
      if (met.length === 0)
        throw this.moved(old, 'would go to another place', undefined, [...goals][0]);
      for (const item of met) missed.delete(item);
    }
    // A jump to the end of a section has no target on record, before or after.
    const lost = [...missed].find((item) => item.kind !== 'end');
    if (lost) throw this.moved(old, 'would no longer reach what it reached', undefined, lost);
  }

  /** Bytes that are read must be the very same ones. */
  private compareAccess(old: CodeInstruction, now: CodeInstruction): void {
    const { wanted, positionOfOutput } = this.streams;
    const keysOf = (reach: Reach, at: CodeInstruction, indexOf: (item: Item) => number): string => {
      const { items } = reach.module.program;
      const keys = (reach.pc.uses.get(at)?.points ?? []).map(({ index, extra }) => {
        let place = index;
        while (items[place].kind === 'label') place++;
        return `${indexOf(items[place])}+${extra}`;
      });
      return [...new Set(keys)].sort().join();
    };
    const inInput = ({ index }: Item): number => {
      const item = wanted[positionOfOutput[index]] as Item | undefined;
      return item === undefined || this.streams.isInserted(item) ? -1 : item.index;
    };
    if (keysOf(this.before, old, ({ index }) => index) === keysOf(this.after, now, inInput)) return;
    const first = this.before.pc.uses.get(old)?.points[0].index ?? 0;
    const target = this.before.module.program.codeFrom(first);
    throw this.moved(old, 'would no longer address the same bytes', undefined, target);
  }

  /** What a jump to an item of the input must run first, new code included. */
  private entryAt(index: number): Item {
    const { wanted, positionOfInput } = this.streams;
    const item = this.before.module.program.items[index];
    let position = positionOfInput[index];
    // A jump to a label passes over what is inserted ahead of the label.
    if (item.kind === 'label') position = wanted.indexOf(item, position);
    while (wanted[position].kind === 'label' || wanted[position].kind === 'padding') position++;
    return wanted[position];
  }

  private startOf(block: CodeBlock): Item {
    let at = block;
    while (at.first === undefined && at.fallsTo !== undefined) at = at.fallsTo;
    return at.first ?? this.entryAt(at.start.index);
  }

  private isStatement({ index }: Point): boolean {
    return this.after.module.program.items[index].kind !== 'padding';
  }

  /** What control meets from an item of the output on, up to the first that the input had too. */
  private runFrom(start: number): Item[] {
    const { wanted, positionOfOutput, islands } = this.streams;
    const { program, walk } = this.after.module;
    const first = program.codeFrom(start);
    const onward = first.kind === 'instruction' && islands.has(first) && walk.targets.get(first);
    const met: Item[] = [];
    for (let index = onward ? onward[0].index : start; ; index++) {
      const item = wanted[positionOfOutput[index]] as Item | undefined;
      if (item === undefined || item.kind === 'label' || item.kind === 'padding') continue;
      met.push(item);
      if (!this.streams.isInserted(item)) return met;
    }
  }

  private moved(at: CodeInstruction, what: string, why?: string, target?: Item): GpucError {
    const message = `after the edits, '${at.text}' ${what}${why ? `: ${why}` : ''}`;
    const notes =
      target && 'origin' in target
        ? [{ message: 'it must lead here', location: locate(target) }]
        : [];
    return new GpucError('unsafe-edit', message, at.location, notes);
  }
}

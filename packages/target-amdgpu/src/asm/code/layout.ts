import { faultyBranchOffset } from '../../isa/syntax-facts.js';
import { lastWhere } from '../search.js';
import type { CodeInstruction } from './instruction.js';
import type { Item, Padding, Program } from './program.js';
import { sizeOf } from './sizes.js';

/** A place in the code: so many bytes into an item. */
export interface Point {
  readonly index: number;
  readonly extra: number;
}

export interface LayoutChanges {
  /** The instructions that stand ahead of the item with that index. */
  insertedAt(index: number): readonly CodeInstruction[];
  sizeOf(instruction: CodeInstruction): number | undefined;
}

const GUESSED_SIZE = 8;
const PADDED_BRANCH_SIZE = 8;
/** Padding one branch may bring another to the faulty offset; this many times are followed. */
const MAX_ROUNDS = 16;
/** How many words a stretch with guessed sizes may be out by. */
const GUESS_MARGIN = 64;
/** Each section starts at a multiple of this, which no useful alignment exceeds. */
const SECTION_ALIGNMENT = 2 ** 16;

/** The bytes that an alignment adds at an address: none, if it needs more than its limit. */
export function paddingAt(address: number, padding: Pick<Padding, 'size' | 'alignment'>): number {
  const needed = (padding.alignment - (address % padding.alignment)) % padding.alignment;
  return needed <= (padding.size ?? 0) ? needed : 0;
}

export function isBranchToLabel(item: Item): item is CodeInstruction {
  if (item.kind !== 'instruction' || item.encoded !== undefined) return false;
  if (item.flow !== 'branch' && item.flow !== 'jump') return false;
  return item.operands.length === 1 && item.operands[0].kind === 'symbol';
}

/** The address of each item. Built only for code that counts bytes. */
export class Layout {
  /** Where each item starts, with whatever was inserted ahead of it. */
  readonly starts: Float64Array;
  /** Where the item itself starts. */
  readonly addresses: Float64Array;
  /** How many items before each have a size that is a guess. */
  private readonly doubts: Uint32Array;
  /** The sizes of branches that the assembler pads, or may pad. */
  private readonly padded = new Map<Item, number | undefined>();
  /** The index ahead of each section's first item. */
  private ends: number[] = [];

  constructor(
    private readonly program: Program,
    changes?: LayoutChanges,
  ) {
    const { items, chip } = program;
    this.starts = new Float64Array(items.length);
    this.addresses = changes === undefined ? this.starts : new Float64Array(items.length);
    this.doubts = new Uint32Array(items.length);
    this.place(changes);
    const faulty = chip && faultyBranchOffset(chip);
    if (faulty !== undefined) this.padBranches(faulty, changes);
  }

  private padBranches(faulty: number, changes: LayoutChanges | undefined): void {
    const branches = this.program.items.filter(isBranchToLabel);
    for (let round = 0; round <= MAX_ROUNDS; round++) {
      const before = this.padded.size;
      for (const branch of branches) {
        if (this.padded.has(branch)) continue;
        const size = round < MAX_ROUNDS ? this.sizeOfBranch(branch, faulty) : undefined;
        if (size !== 4) this.padded.set(branch, size);
      }
      if (this.padded.size === before) return;
      this.place(changes);
    }
  }

  private sizeOfBranch(branch: CodeInstruction, faulty: number): number | undefined {
    const { program, starts, addresses, ends } = this;
    const target = branch.operands.at(-1);
    const label = target?.kind === 'symbol' ? program.labelAt(target.name, branch.time) : undefined;
    if (label === undefined) return undefined;
    const sectionOf = (index: number): number => lastWhere(ends.length, (at) => ends[at] < index);
    if (sectionOf(label.index) !== sectionOf(branch.index)) return PADDED_BRANCH_SIZE;
    const words = (starts[label.index] - addresses[branch.index]) / 4 - 1;
    if (!this.isExact(branch.index, label.index)) {
      return words >= 0 && Math.abs(words - faulty) <= GUESS_MARGIN ? undefined : 4;
    }
    return words === faulty ? PADDED_BRANCH_SIZE : 4;
  }

  private place(changes: LayoutChanges | undefined): void {
    const { items, chip } = this.program;
    const { padded } = this;
    this.ends = [-1];
    let address = 0;
    let doubts = 0;
    let doubtsBeforeSection = 0;
    const advance = (size: number | undefined): void => {
      address += size ?? GUESSED_SIZE;
      if (size === undefined) doubts++;
    };
    for (const item of items) {
      this.starts[item.index] = address;
      this.doubts[item.index] = doubts;
      for (const added of changes?.insertedAt(item.index) ?? []) advance(sizeOf(added, chip));
      this.addresses[item.index] = address;
      if (item.kind === 'instruction') {
        const size = changes === undefined ? sizeOf(item, chip) : changes.sizeOf(item);
        advance(size === 4 && padded.has(item) ? padded.get(item) : size);
      } else if (item.kind === 'end') {
        address += SECTION_ALIGNMENT - (address % SECTION_ALIGNMENT);
        doubtsBeforeSection = ++doubts;
        this.ends.push(item.index);
      } else if (item.kind === 'padding' && item.alignment > 1) {
        address += paddingAt(address, item);
        if (item.alignment > 4 && doubts > doubtsBeforeSection) doubts++;
      } else if (item.kind !== 'label') {
        advance(changes !== undefined && item.isElastic ? undefined : item.size);
      }
    }
  }

  /** The bytes of the `s_nop` that the assembler puts after a branch, if it does. */
  paddingAfter(index: number): number {
    return this.padded.get(this.program.items[index]) === PADDED_BRANCH_SIZE ? 4 : 0;
  }

  /** Whether the distance between two items rests on no guess. */
  isExact(a: number, b: number): boolean {
    return this.doubts[a] === this.doubts[b];
  }

  /** The first item between two whose size is a guess. */
  doubtBetween(a: number, b: number): Item {
    const before = this.doubts[Math.min(a, b)];
    return this.program.items[lastWhere(this.doubts.length, (at) => this.doubts[at] <= before)];
  }

  /** The last item that starts at or before the address; so an instruction, not its label. */
  pointAt(address: number): Point {
    const index = lastWhere(this.starts.length, (at) => this.starts[at] <= address);
    return { index, extra: address - this.starts[index] };
  }
}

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
/** Each section starts at a multiple of this, which no useful alignment exceeds. */
const SECTION_ALIGNMENT = 2 ** 16;

/** The bytes that an alignment adds at an address: none, if it needs more than its limit. */
export function paddingAt(address: number, padding: Pick<Padding, 'size' | 'alignment'>): number {
  const needed = (padding.alignment - (address % padding.alignment)) % padding.alignment;
  return needed <= (padding.size ?? 0) ? needed : 0;
}

/** The address of each item. Built only for code that counts bytes. */
export class Layout {
  /** Where each item starts, with whatever was inserted ahead of it. */
  readonly starts: Float64Array;
  /** Where the item itself starts. */
  readonly addresses: Float64Array;
  /** How many items before each have a size that is a guess. */
  private readonly doubts: Uint32Array;

  constructor(
    private readonly program: Program,
    changes?: LayoutChanges,
  ) {
    const { items, chip } = program;
    this.starts = new Float64Array(items.length);
    this.addresses = changes === undefined ? this.starts : new Float64Array(items.length);
    this.doubts = new Uint32Array(items.length);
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
        advance(changes === undefined ? sizeOf(item, chip) : changes.sizeOf(item));
      } else if (item.kind === 'end') {
        address += SECTION_ALIGNMENT - (address % SECTION_ALIGNMENT);
        doubtsBeforeSection = ++doubts;
      } else if (item.kind === 'padding' && item.alignment > 1) {
        address += paddingAt(address, item);
        if (item.alignment > 4 && doubts > doubtsBeforeSection) doubts++;
      } else if (item.kind !== 'label') {
        advance(item.size);
      }
    }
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

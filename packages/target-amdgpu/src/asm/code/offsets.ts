import { isGpucError } from '@gpuc/ir';
import { faultyBranchOffset } from '../../isa/syntax-facts.js';
import type { Cursor } from '../syntax/cursor.js';
import { evaluate, type Value } from '../syntax/expression.js';
import type { CodeInstruction } from './instruction.js';
import { isBranchToLabel, paddingAt } from './layout.js';
import type { Item, Label, Program, Section } from './program.js';
import { sizeOf } from './sizes.js';

/** So many bytes into a stretch of items whose sizes are all known. */
export interface Offset {
  readonly stretch: number;
  readonly bytes: number;
  /** The stretch starts its section, so `bytes` is the address. */
  readonly isAddress: boolean;
}

/** Odd and unrelated, so that no arithmetic on an address gives one result for both by chance. */
const PROBES = [0x1_0000_0000n, 0x2_5bd1_e995n];

/**
 * Measures sections while they are read, for the conditions, counts and data that depend on a
 * distance between labels. Each item is measured once, and only if something asks.
 */
export class Offsets {
  private readonly progress = new Map<Section, { count: number; end: Offset }>();
  private readonly ofLabels = new Map<Label, Offset>();
  private stretches = 0;

  /** `prepare` gives an item its size before it is measured. */
  constructor(
    private readonly program: Program,
    private readonly prepare: (section: Section, index: number, here: Offset) => void,
  ) {}

  /** Where the items of the section end. */
  endOf(section: Section): Offset {
    let state = this.progress.get(section);
    if (state === undefined) {
      state = { count: 0, end: this.newStretch(section.isSubsection !== true) };
      this.progress.set(section, state);
    }
    for (; state.count < section.items.length; state.count++) {
      const { end } = state;
      this.prepare(section, state.count, end);
      const item = section.items[state.count];
      if (item.kind === 'label') this.ofLabels.set(item, end);
      const size = this.sizeOf(item, end);
      state.end = size === undefined ? this.newStretch(false) : { ...end, bytes: end.bytes + size };
    }
    return state.end;
  }

  /**
   * Reads an expression whose labels cancel out; `here` is the place of `.`. `measure` is told of
   * each label that has no offset yet.
   */
  evaluate(
    cursor: Cursor,
    time: number,
    here: () => Offset,
    measure?: (label: Label) => void,
  ): Value {
    const { program, ofLabels } = this;
    let dot: Offset | undefined;
    const offsetOf = (name: string): Offset | undefined => {
      if (name === '.') return (dot ??= here());
      const label = program.labelAt(name, time);
      if (label !== undefined && !ofLabels.has(label)) measure?.(label);
      return label && ofLabels.get(label);
    };
    const start = cursor.at;
    const [first, second] = PROBES.map((probe) => {
      const addressOf = (name: string): Value => {
        const offset = offsetOf(name);
        return offset && BigInt(offset.stretch) * probe + BigInt(offset.bytes);
      };
      cursor.at = start;
      return evaluate(cursor, (name) => program.symbols.valueAt(name, time, addressOf));
    });
    return first === second ? first : undefined;
  }

  /** A place whose distance from every other is unknown. */
  readonly nowhere = (): Offset => this.newStretch(false);

  private newStretch(isAddress: boolean): Offset {
    return { stretch: ++this.stretches, bytes: 0, isAddress };
  }

  private sizeOf(item: Item, { bytes, isAddress }: Offset): number | undefined {
    if (item.kind === 'label' || item.kind === 'end') return 0;
    if (item.kind === 'instruction') return this.sizeOfInstruction(item.provisionalCopy());
    if (item.kind === 'data' || item.alignment === 1) return item.size;
    return isAddress ? paddingAt(bytes, item) : undefined;
  }

  private sizeOfInstruction(instruction: CodeInstruction): number | undefined {
    const { chip } = this.program;
    try {
      const mayBePadded = chip !== undefined && faultyBranchOffset(chip) !== undefined;
      return mayBePadded && isBranchToLabel(instruction) ? undefined : sizeOf(instruction, chip);
    } catch (error) {
      // It may name a symbol that is set later. A real fault is reported once all is read.
      if (!isGpucError(error)) throw error;
      return undefined;
    }
  }
}

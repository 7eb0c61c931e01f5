import { Covers } from './cover.js';
import { MaskTree } from './masks.js';
import { EMPTY, FULL, Op, OPAQUE, type Input, type Value } from './values.js';

/** How divergence got to a value. */
export interface Link {
  readonly kind: 'source' | 'data' | 'mixed' | 'opaque';
  readonly to: Value;
  readonly input: Input | undefined;
  /** The value that it came from, if any. */
  readonly from: Value | undefined;
}

/** Which values are divergent, each by a shortest chain. */
export class Divergence {
  /** The divergent values, each after the one that it got that from. */
  readonly discovered: Value[] = [];
  private readonly masks: MaskTree;
  private readonly covers: Covers;
  private readonly reached: Uint8Array;
  /** By value: the input through which it was reached, and the value behind that, or -1. */
  private readonly through: (Input | undefined)[];
  private readonly origins: Int32Array;
  private readonly splits: Int32Array;
  /** For a write to exec, or a loop: the reads that mix values because of it. */
  private readonly mixedBy = new Map<number, Input[]>();
  /** Divergent whatever else is; they start chains only if no source leads to them. */
  private readonly lastResorts: Input[] = [];
  private spreadSoFar = 0;

  constructor(
    private readonly values: readonly Value[],
    entryValues: readonly Value[],
  ) {
    this.masks = new MaskTree(values);
    this.covers = new Covers(values, this.masks);
    this.reached = new Uint8Array(values.length);
    this.through = new Array<undefined>(values.length).fill(undefined);
    this.origins = new Int32Array(values.length);
    this.splits = this.findSplits();
    for (let id = 0; id < values.length; id++) this.connect(values[id]);
    this.spread();
    // An entry value that only reaches phis is most likely a register that is not yet written.
    for (const value of entryValues) this.mark(value, undefined, -1);
    this.spread();
    for (const input of this.lastResorts) {
      this.mark(input.user, input, -1);
      this.spread();
    }
  }

  isDivergent({ id }: Value): boolean {
    return this.reached[id] === 1;
  }

  /** For a divergent value. */
  linkTo(to: Value): Link {
    const input = this.through[to.id];
    const origin = this.origins[to.id];
    const from = origin < 0 ? undefined : this.values[origin];
    if (input === undefined) return { kind: 'source', to, input, from };
    const kind = input.value === OPAQUE ? 'opaque' : input.value === origin ? 'data' : 'mixed';
    return { kind, to, input, from };
  }

  isDivergentInput(input: Input): boolean {
    if (this.isTrivial(input)) return false;
    return input.value === OPAQUE || input.mixed || this.reached[input.value] === 1;
  }

  /** A constant mask, or one that holds every running lane, gives all of them the same bit. */
  private isTrivial({ value, exec, isMask }: Input): boolean {
    return isMask && (this.masks.canonical(value) === EMPTY || this.masks.within(exec, value));
  }

  private connect(value: Value): void {
    const { op, inputs, isPhi } = value;
    if (value.source !== undefined && op !== Op.Entry) this.mark(value, undefined, -1);
    if (op === Op.Bitwise && this.masks.isConstantInLanes(value)) return;
    // Exec is all ones in the lanes that run. Its back edges only serve to explain a loop's exits.
    for (let at = op === Op.ExecPhi ? value.forwardInputs : 0; at < inputs.length; at++) {
      const input = inputs[at];
      if (!isPhi && this.isTrivial(input)) continue;
      if (input.value === OPAQUE) {
        this.lastResorts.push(input);
        continue;
      }
      const used = this.values[input.value];
      input.nextUse = used.firstUse;
      used.firstUse = input;
      if (isPhi) continue;
      if (used.op === Op.Entry) this.mark(used, undefined, -1);
      else if (!this.covers.reaches(input)) this.connectMixed(input);
    }
  }

  private connectMixed(input: Input): void {
    input.mixed = true;
    this.lastResorts.push(input);
    const split = this.splits[this.masks.canonical(this.covers.narrowMaskOf(input.value))];
    if (split === FULL || this.masks.within(input.exec, split)) return;
    const reads = this.mixedBy.get(split);
    if (reads === undefined) this.mixedBy.set(split, [input]);
    else reads.push(input);
  }

  /** For each mask, the nearest write to exec, or loop, that narrowed it; otherwise `FULL`. */
  private findSplits(): Int32Array {
    const { masks, values } = this;
    const splits = new Int32Array(values.length);
    for (let id = 0; id < values.length; id++) {
      const value = values[id];
      const narrows =
        value.writesExec && !(value.op === Op.Bitwise && masks.isConstantInLanes(value));
      const mask = masks.canonical(id);
      const loops = value.op === Op.ExecPhi && value.loopStart >= 0;
      if (narrows || loops) splits[mask] = mask <= OPAQUE ? FULL : id;
      else if (mask === id) splits[id] = splits[masks.parentOf(id)];
    }
    return splits;
  }

  private mark(value: Value, through: Input | undefined, origin: number): void {
    const { id } = value;
    if (this.reached[id] === 1) return;
    this.reached[id] = 1;
    this.through[id] = through;
    this.origins[id] = origin;
    this.discovered.push(value);
  }

  private spread(): void {
    while (this.spreadSoFar < this.discovered.length) {
      const { id, firstUse, writesExec, op } = this.discovered[this.spreadSoFar++];
      for (let use = firstUse; use !== undefined; use = use.nextUse) this.mark(use.user, use, id);
      if (!writesExec && op !== Op.ExecPhi) continue;
      for (const read of this.mixedBy.get(id) ?? []) this.mark(read.user, read, id);
    }
  }
}

import { Covers } from './cover.js';
import { MaskTree } from './masks.js';
import { EMPTY, FULL, Op, OPAQUE, type Input, type Value } from './values.js';

/** How divergence got to a value: from another value, through one of its inputs, or from nowhere. */
export interface Link {
  readonly kind: 'source' | 'data' | 'mixed' | 'opaque';
  readonly to: Value;
  readonly input: Input | undefined;
}

/** Which values are divergent, each by a shortest chain. */
export class Divergence {
  /** By value; undefined for a uniform one. */
  readonly links: (Link | undefined)[];
  /** The value that each link leads from, or -1. */
  readonly origins: Int32Array;
  /** The links of all divergent values, each after the one that it leads from. */
  readonly discovered: Link[] = [];
  private readonly masks: MaskTree;
  private readonly covers: Covers;
  private readonly users: (Link[] | undefined)[];
  /** Divergent whatever else is; they start chains only if no source leads to them. */
  private readonly lastResorts: Link[] = [];
  private readonly splits: Int32Array;
  private spreadSoFar = 0;

  constructor(private readonly values: readonly Value[]) {
    this.masks = new MaskTree(values);
    this.covers = new Covers(values, this.masks);
    this.links = new Array<undefined>(values.length).fill(undefined);
    this.users = new Array<undefined>(values.length).fill(undefined);
    this.origins = new Int32Array(values.length).fill(-1);
    this.splits = this.findSplits();
    for (let id = 0; id < values.length; id++) this.connect(values[id]);
    this.spread();
    // An entry value that only reaches phis is most likely a register that is not yet written.
    const unread = values.filter(({ op }) => op === Op.Entry).map(sourceLink);
    for (const link of [...unread, ...this.lastResorts]) {
      this.mark(link, -1);
      this.spread();
    }
  }

  isDivergentInput(input: Input): boolean {
    if (this.isTrivial(input)) return false;
    return input.value === OPAQUE || input.mixed || this.links[input.value] !== undefined;
  }

  /** A constant mask, or one that holds every running lane, gives all of them the same bit. */
  private isTrivial({ value, exec, isMask }: Input): boolean {
    return isMask && (this.masks.canonical(value) === EMPTY || this.masks.within(exec, value));
  }

  private connect(value: Value): void {
    const { op, inputs } = value;
    if (value.source !== undefined && op !== Op.Entry) this.mark(sourceLink(value), -1);
    if (op === Op.Bitwise && this.masks.isConstantInLanes(value)) return;
    // Exec is all ones in the lanes that run. Its back edges only serve to explain a loop's exits.
    for (let at = op === Op.ExecPhi ? value.forwardInputs : 0; at < inputs.length; at++) {
      const input = inputs[at];
      if (!value.isPhi && this.isTrivial(input)) continue;
      if (input.value === OPAQUE) {
        this.lastResorts.push({ kind: 'opaque', to: value, input });
        continue;
      }
      (this.users[input.value] ??= []).push({ kind: 'data', to: value, input });
      if (value.isPhi) continue;
      if (this.values[input.value].op === Op.Entry)
        this.mark(sourceLink(this.values[input.value]), -1);
      else if (!this.covers.reaches(input)) this.connectMixed(value, input);
    }
  }

  private connectMixed(to: Value, input: Input): void {
    const link: Link = { kind: 'mixed', to, input };
    input.mixed = true;
    this.lastResorts.push(link);
    const split = this.splits[this.masks.canonical(this.covers.narrowMaskOf(input.value))];
    if (split !== FULL && !this.masks.within(input.exec, split)) {
      (this.users[split] ??= []).push(link);
    }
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

  private mark(link: Link, origin: number): void {
    const { id } = link.to;
    if (this.links[id] !== undefined) return;
    this.links[id] = link;
    this.origins[id] = origin;
    this.discovered.push(link);
  }

  private spread(): void {
    while (this.spreadSoFar < this.discovered.length) {
      const { id } = this.discovered[this.spreadSoFar++].to;
      const users = this.users[id];
      if (users === undefined) continue;
      for (let next = 0; next < users.length; next++) this.mark(users[next], id);
    }
  }
}

function sourceLink(to: Value): Link {
  return { kind: 'source', to, input: undefined };
}

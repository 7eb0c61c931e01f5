import type { MaskTree } from './masks.js';
import { EMPTY, FULL, Op, OPAQUE, type Input, type Value } from './values.js';

// What is assumed of a phi at a loop's header goes down a step whenever a back edge breaks it. The
// step between these two is that it covers the header's exec.
const KEEPS_ENTRY_COVER = 0;
const COVERS_NOTHING = 2;

/** Each level of loop nesting can take two sweeps. After this many, nothing is assumed. */
const MAX_SWEEPS = 24;

/**
 * For each value, its cover: a mask whose lanes all got the value from one execution of one write.
 * Lanes outside it may hold something older, so a read under a wider exec mixes writes.
 */
export class Covers {
  private readonly cover: Int32Array;
  /** Where a phi covers nothing: the cover of an input that fell short. */
  private readonly shortfall: Int32Array;
  private readonly assumption: Uint8Array;

  constructor(
    values: readonly Value[],
    private readonly masks: MaskTree,
  ) {
    this.cover = new Int32Array(values.length);
    this.shortfall = new Int32Array(values.length);
    this.assumption = new Uint8Array(values.length);
    const phis: Value[] = [];
    for (let id = 0; id < values.length; id++) {
      const value = values[id];
      if (value.op === Op.VectorPhi || value.op === Op.MaskPhi) phis.push(value);
      else this.cover[id] = this.coverOfWrite(value);
    }
    const loopPhis = phis.filter(({ loopStart }) => loopStart >= 0);
    for (let sweeps = 1; ; sweeps++) {
      if (sweeps === MAX_SWEEPS)
        for (const { id } of loopPhis) this.assumption[id] = COVERS_NOTHING;
      for (let at = 0; at < phis.length; at++) this.cover[phis[at].id] = this.coverOfPhi(phis[at]);
      if (loopPhis.filter((phi) => this.retreat(phi)).length === 0) return;
    }
  }

  reaches({ value, exec }: Input): boolean {
    const cover = this.cover[value];
    return cover === exec || this.masks.within(exec, cover);
  }

  /** The mask under which the write that a read goes beyond was made. */
  narrowMaskOf(value: number): number {
    return this.cover[value] === EMPTY ? this.shortfall[value] : this.cover[value];
  }

  private coverOfWrite({ id, op, exec, inputs, source }: Value): number {
    if (op === Op.ExecPhi || op === Op.UnknownExec) return id;
    const isConstant = ({ value }: Input): boolean => this.masks.canonical(value) < OPAQUE;
    // A source is divergent in any lanes, so nothing is gained by saying that it mixes too.
    const everywhere = source !== undefined || (op === Op.Select && inputs.every(isConstant));
    return everywhere || op === Op.Constant ? FULL : exec;
  }

  private coverOfPhi(phi: Value): number {
    const { id, inputs, forwardInputs, exec } = phi;
    if (this.assumption[id] === COVERS_NOTHING) return EMPTY;
    let common = FULL;
    let short: Input | undefined;
    for (let at = 0; at < forwardInputs; at++) {
      const { value } = inputs[at];
      const cover = this.cover[value];
      if (!this.masks.within(common, cover)) {
        common = this.masks.within(cover, common) ? cover : EMPTY;
        this.shortfall[id] = this.narrowMaskOf(value);
      }
      if (!this.reaches(inputs[at])) short = inputs[at];
    }
    const bold = this.assumption[id] === KEEPS_ENTRY_COVER;
    if (short === undefined) return bold && this.masks.within(exec, common) ? common : exec;
    this.shortfall[id] = this.narrowMaskOf(short.value);
    return bold ? common : EMPTY;
  }

  /** True if a back edge breaks what was assumed of the phi. */
  private retreat({ id, inputs, forwardInputs, exec }: Value): boolean {
    const cover = this.cover[id];
    for (let at = forwardInputs; at < inputs.length && cover !== EMPTY; at++) {
      const input = inputs[at];
      // The header's exec is new on each trip: it is what exec was at the back edge.
      const needed = cover === exec ? input.exec : cover;
      if (this.masks.within(needed, this.cover[input.value])) continue;
      this.assumption[id]++;
      this.shortfall[id] = this.narrowMaskOf(input.value);
      return true;
    }
    return false;
  }
}

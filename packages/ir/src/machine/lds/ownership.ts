import type { LdsAccess } from '../../capabilities/values.js';
import type { Unknown } from '../values/value.js';
import { LDS_LIMIT, type Footprint, type Runs, type Touch } from './touches.js';

type Kind = LdsAccess['kind'];

const KINDS: readonly Kind[] = ['read', 'write', 'atomic'];

/** Which waves touch each piece of LDS during one phase, as a bit for each wave. */
export class Ownership {
  private readonly owners: Record<Kind, Int32Array>;
  /** The waves that touch anything, and those that may touch everything. */
  private somewhere = noWaves();
  private anywhere = noWaves();
  private readonly base: Unknown | undefined;

  /** `all` are the kernel's touches. If they share one unknown base, bytes are counted from it. */
  constructor(
    all: readonly Touch[],
    private readonly granuleBits: number,
  ) {
    const bases = new Set<Unknown | undefined>();
    for (const { footprints } of all) footprints.forEach((each) => bases.add(each?.base));
    this.base = bases.size === 1 ? [...bases][0] : undefined;
    let end = 0;
    for (const { footprints, access } of all) {
      footprints.forEach((footprint) => {
        const last = footprint && this.runsOf(footprint, access)?.at(-1);
        if (last !== undefined) end = Math.max(end, last + Math.max(...access.offsets));
      });
    }
    const table = (): Int32Array => new Int32Array((end >> granuleBits) + 1);
    this.owners = { read: table(), write: table(), atomic: table() };
  }

  /** Forgets the last phase. */
  record(touches: readonly Touch[]): void {
    for (const kind of KINDS) if (this.somewhere[kind] !== 0) this.owners[kind].fill(0);
    [this.somewhere, this.anywhere] = [noWaves(), noWaves()];
    const { granuleBits } = this;
    for (const { access, footprints } of touches) {
      const { kind, offsets } = access;
      const owners = this.owners[kind];
      footprints.forEach((footprint, wave) => {
        if (footprint === undefined) return;
        const runs = this.runsOf(footprint, access);
        this.somewhere[kind] |= 1 << wave;
        if (runs === undefined) return void (this.anywhere[kind] |= 1 << wave);
        for (const offset of offsets) {
          for (let run = 0; run < runs.length; run += 2) {
            const end = (runs[run + 1] + offset) >> granuleBits;
            for (let at = (runs[run] + offset) >> granuleBits; at < end; at++)
              owners[at] |= 1 << wave;
          }
        }
      });
    }
  }

  /** Whether one of these waves may touch a byte that another wave touches, in a way that conflicts. */
  isContested(
    { access, footprints }: Touch,
    waves: readonly number[],
    acrossBarrier: boolean,
  ): boolean {
    return KINDS.some(
      (kind) =>
        conflict(kind, access.kind, acrossBarrier) &&
        waves.some((wave) => {
          const footprint = footprints[wave];
          const others = this.somewhere[kind] & ~(1 << wave);
          if (footprint === undefined || others === 0) return false;
          const runs = this.runsOf(footprint, access);
          if (runs === undefined || (this.anywhere[kind] & others) !== 0) return true;
          return access.offsets.some((offset) => this.hasOwner(kind, runs, offset, others));
        }),
    );
  }

  private hasOwner(kind: Kind, runs: Runs, offset: number, waves: number): boolean {
    const { granuleBits } = this;
    const owners = this.owners[kind];
    for (let run = 0; run < runs.length; run += 2) {
      const end = (runs[run + 1] + offset) >> granuleBits;
      for (let at = (runs[run] + offset) >> granuleBits; at < end; at++)
        if ((owners[at] & waves) !== 0) return true;
    }
    return false;
  }

  private runsOf({ absolute, relative }: Footprint, { offsets }: LdsAccess): Runs | undefined {
    if (this.base === undefined || relative === undefined) return absolute;
    const fits = (offset: number): boolean =>
      relative[0] + offset >= 0 && relative[relative.length - 1] + offset <= LDS_LIMIT;
    return offsets.every(fits) ? relative : undefined;
  }
}

/** A race needs a plain write. But a barrier must also order a read and an atomic. */
export function conflict(a: Kind, b: Kind, acrossBarrier: boolean): boolean {
  return a === 'write' || b === 'write' || (acrossBarrier && a !== b);
}

function noWaves(): Record<Kind, number> {
  return { read: 0, write: 0, atomic: 0 };
}

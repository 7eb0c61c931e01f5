import type { LdsAccess } from '../../capabilities/values.js';
import type { Unknown } from '../values/value.js';
import { liesInLds, type Footprint, type Runs, type Touch } from './touches.js';

type Kind = LdsAccess['kind'];

const KINDS: readonly Kind[] = ['read', 'write', 'atomic'];

/** Which waves make one kind of access to each piece of LDS, as a bit for each wave. */
class Owners {
  /** The waves that touch anything, and those that may touch everything. */
  somewhere = 0;
  anywhere = 0;
  /** The granules from `start` up to `end` hold every one that has an owner. */
  private start = 0;
  private end = 0;
  private waves = new Int32Array(0);

  constructor(private readonly granuleBits: number) {}

  clear(): void {
    this.waves.fill(0, this.start, this.end);
    this.somewhere = this.anywhere = this.end = 0;
    this.start = this.waves.length;
  }

  add(runs: Runs, offset: number, wave: number): void {
    const { granuleBits } = this;
    this.start = Math.min(this.start, (runs[0] + offset) >> granuleBits);
    this.end = Math.max(this.end, (runs[runs.length - 1] + offset) >> granuleBits);
    if (this.end > this.waves.length) {
      const old = this.waves;
      (this.waves = new Int32Array(2 * this.end)).set(old);
    }
    const { waves } = this;
    for (let run = 0; run < runs.length; run += 2) {
      const end = (runs[run + 1] + offset) >> granuleBits;
      for (let at = (runs[run] + offset) >> granuleBits; at < end; at++) waves[at] |= 1 << wave;
    }
  }

  has(runs: Runs, offset: number, wanted: number): boolean {
    const { granuleBits, waves } = this;
    if ((runs[runs.length - 1] + offset) >> granuleBits <= this.start) return false;
    for (let run = 0; run < runs.length; run += 2) {
      const start = (runs[run] + offset) >> granuleBits;
      if (start >= this.end) return false;
      const end = Math.min((runs[run + 1] + offset) >> granuleBits, this.end);
      for (let at = start; at < end; at++) if ((waves[at] & wanted) !== 0) return true;
    }
    return false;
  }
}

/** Which waves touch which bytes during one phase. */
export class Ownership {
  private readonly owners: Record<Kind, Owners>;
  private readonly base: Unknown | undefined;
  private touches: readonly Touch[] = [];
  /** A kind's owners are worked out when they are first asked for. */
  private readonly recorded = new Set<Kind>();

  /** `all` are the kernel's touches. If they share one unknown base, bytes are counted from it. */
  constructor(all: readonly Touch[], granuleBits: number) {
    const base = all.at(0)?.footprints.find(Boolean)?.base;
    const isCommon =
      base?.isShared &&
      all.every(({ footprints }) => footprints.every((each) => !each || each.base === base));
    this.base = isCommon ? base : undefined;
    const [read, write, atomic] = KINDS.map(() => new Owners(granuleBits));
    this.owners = { read, write, atomic };
  }

  /** Forgets the last phase. */
  turnTo(touches: readonly Touch[]): void {
    if (touches !== this.touches) this.recorded.clear();
    this.touches = touches;
  }

  /** Whether one of these waves may touch a byte that another wave touches, in a way that conflicts. */
  isContested(touch: Touch, waves: readonly number[]): boolean {
    const { access, footprints } = touch;
    for (const kind of KINDS) {
      if (!conflict(kind, access.kind, true)) continue;
      const owners = this.ownersOf(kind);
      for (const wave of waves) {
        const footprint = footprints.at(wave);
        const others = owners.somewhere & ~(1 << wave);
        if (footprint === undefined || others === 0) continue;
        const runs = this.runsOf(footprint, access);
        if (runs === undefined || (owners.anywhere & others) !== 0) return true;
        for (const offset of access.offsets) if (owners.has(runs, offset, others)) return true;
      }
    }
    return false;
  }

  private ownersOf(kind: Kind): Owners {
    const owners = this.owners[kind];
    if (this.recorded.has(kind)) return owners;
    this.recorded.add(kind);
    owners.clear();
    for (const { access, footprints } of this.touches) {
      for (let wave = 0; access.kind === kind && wave < footprints.length; wave++) {
        const footprint = footprints[wave];
        if (footprint === undefined) continue;
        const runs = this.runsOf(footprint, access);
        owners.somewhere |= 1 << wave;
        if (runs === undefined) owners.anywhere |= 1 << wave;
        else for (const offset of access.offsets) owners.add(runs, offset, wave);
      }
    }
    return owners;
  }

  private runsOf({ absolute, relative }: Footprint, { offsets }: LdsAccess): Runs | undefined {
    if (this.base === undefined || relative === undefined) return absolute;
    return liesInLds(relative, offsets) ? relative : undefined;
  }
}

/** A race needs a plain write. But a barrier must also order a read and an atomic. */
export function conflict(a: Kind, b: Kind, acrossBarrier: boolean): boolean {
  return a === 'write' || b === 'write' || (acrossBarrier && a !== b);
}

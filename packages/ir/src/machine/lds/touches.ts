/** The bytes that an LDS access may touch, in each state that reaches it. */
import type { LdsAccess } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import { valueIn } from '../values/column.js';
import { possibleLanes } from '../values/index.js';
import { Interner } from '../values/interner.js';
import type { Observation } from '../values/phase.js';
import {
  baseOf,
  boundsOf,
  idOf,
  offsetOf,
  tagOf,
  wordsOf,
  type Known,
  type Unknown,
  type Value,
} from '../values/value.js';
import { hasLane, wordAt, type LaneMask } from '../values/words.js';

/** No chip has this much LDS. What an address beyond it reaches is not relied on. */
export const LDS_LIMIT = 1 << 19;

/** Ascending pairs of a first byte and the byte after the last, before the access's offsets are added. */
export type Runs = readonly number[];

export interface Footprint {
  /** Undefined if it may be anywhere. */
  readonly absolute: Runs | undefined;
  /** An unknown that is the same in all lanes and at all times, and the bytes counted from it. */
  readonly base: Unknown | undefined;
  readonly relative: Runs | undefined;
}

/** An access by some waves in one state. */
export interface Touch {
  readonly instruction: Instruction;
  readonly access: LdsAccess;
  readonly observation: Observation;
  /** By wave; undefined for one that is not here, or runs no lane. */
  readonly footprints: readonly (Footprint | undefined)[];
}

const ANYWHERE: Footprint = { absolute: undefined, base: undefined, relative: undefined };

/** What a call or unknown code may do. */
const ANY_ACCESS: LdsAccess = {
  kind: 'write',
  isDma: false,
  mayMissLds: true,
  mayBeSkipped: false,
  address: { kind: 'unknown' },
  offsets: [0],
  size: 1,
  data: [],
  banking: undefined,
};

export class Touches {
  /** The log of a power of two, up to 4, that divides every offset and every end of a run. */
  granuleBits = 2;
  private readonly keys = new Interner();
  private readonly footprints = new Map<number, Footprint>();

  of(observation: Observation): Touch {
    const { action, waves, values, exec } = observation;
    const { instruction, access = ANY_ACCESS } = action;
    const footprints: (Footprint | undefined)[] = [];
    for (const offset of access.offsets) this.noteBoundary(offset);
    const isExecShared = exec.every((word) => word.length === 1);
    let lanes: LaneMask | undefined;
    for (const wave of waves) {
      if (lanes === undefined || !isExecShared) lanes = possibleLanes(exec, wave);
      while (footprints.length <= wave) footprints.push(undefined);
      if (action.access === undefined) footprints[wave] = ANYWHERE;
      else if (lanes.some(Boolean))
        footprints[wave] = this.footprintOf(valueIn(values[0], wave), lanes, access);
    }
    return { instruction, access, observation, footprints };
  }

  private footprintOf(address: Value, lanes: LaneMask, { size, offsets }: LdsAccess): Footprint {
    const shape = 8 * size + 2 * (offsets[0] & 3) + tagOf(address);
    const laneNumber = this.keys.numberOf(-1, lanes[0], lanes[lanes.length - 1]);
    const key = this.keys.numberOf(shape, idOf(address), laneNumber);
    let footprint = this.footprints.get(key);
    if (footprint === undefined) {
      footprint = this.measure(address, lanes, size, offsets[0] & 3);
      this.footprints.set(key, footprint);
    }
    const { absolute } = footprint;
    return absolute === undefined || liesInLds(absolute, offsets)
      ? footprint
      : { ...footprint, absolute: undefined };
  }

  private measure(address: Value, lanes: LaneMask, size: number, misalignment: number): Footprint {
    const base = baseOf(address);
    const runs = (): Runs => this.runsOf(offsetOf(address), lanes, size, misalignment);
    if (base === undefined) return { absolute: runs(), base, relative: undefined };
    const { min, max } = boundsOf(address);
    // A range is widened to whole dwords, in case the hardware clears low bits.
    const absolute = max < LDS_LIMIT ? [min & ~3, (max + size + 3) & ~3] : undefined;
    const isComparable = base.isUniform && base.isFixed;
    return {
      absolute,
      base: isComparable ? base : undefined,
      relative: isComparable ? runs() : undefined,
    };
  }

  private runsOf(addresses: Known, lanes: LaneMask, size: number, misalignment: number): Runs {
    const words = wordsOf(addresses);
    const starts: number[] = [];
    for (let lane = 0; lane < 32 * lanes.length; lane++)
      if (hasLane(lanes, lane)) starts.push(wordAt(words, lane));
    const runs: number[] = [];
    for (const address of Int32Array.from(starts).sort()) {
      // Depending on a mode, the hardware clears the low bits of an address that is not aligned.
      const start = address - ((address + misalignment) & (Math.min(size, 4) - 1));
      if (runs.length > 0 && start <= runs[runs.length - 1]) runs[runs.length - 1] = address + size;
      else runs.push(start, address + size);
    }
    for (const boundary of runs) this.noteBoundary(boundary);
    return runs;
  }

  private noteBoundary(byte: number): void {
    while ((byte & ((1 << this.granuleBits) - 1)) !== 0) this.granuleBits--;
  }
}

export function liesInLds(runs: Runs, offsets: readonly number[]): boolean {
  for (const offset of offsets)
    if (runs[0] + offset < 0 || runs[runs.length - 1] + offset > LDS_LIMIT) return false;
  return true;
}

/** The unknown in each wave's address; undefined for a wave whose address is known. */
export function basesOf({ observation: { values, waves } }: Touch): (Unknown | undefined)[] {
  const [addresses] = values;
  if (values.length === 0) return [];
  return addresses.length === 1
    ? [baseOf(addresses[0])]
    : waves.map((wave) => baseOf(addresses[wave]));
}

/** Whether one wave may reach a byte with both. */
export function mayOverlapInWave(a: Touch, b: Touch): boolean {
  for (let wave = 0; wave < a.footprints.length && wave < b.footprints.length; wave++) {
    const first = a.footprints[wave];
    const second = b.footprints[wave];
    if (first === undefined || second === undefined) continue;
    const isRelative = first.base !== undefined && first.base === second.base;
    const ours = isRelative ? first.relative : first.absolute;
    const theirs = isRelative ? second.relative : second.absolute;
    if (ours === undefined || theirs === undefined) return true;
    for (const from of a.access.offsets)
      for (const to of b.access.offsets) if (runsOverlap(ours, theirs, to - from)) return true;
  }
  return false;
}

function runsOverlap(a: Runs, b: Runs, shift: number): boolean {
  if (a[a.length - 1] <= b[0] + shift || b[b.length - 1] + shift <= a[0]) return false;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i + 1] <= b[j] + shift) i += 2;
    else if (b[j + 1] + shift <= a[i]) j += 2;
    else return true;
  }
  return false;
}

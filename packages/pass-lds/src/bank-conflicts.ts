import type { LdsAccess, LdsBanking } from '@gpuc/ir';
import type { LdsSite } from '@gpuc/ir/machine';

export const BANK_BYTES = 4;

export interface BankConflict {
  /** The cycles of one execution by one wave, beyond one for each phase. */
  readonly extraCycles: number;
  /** The largest set of lanes that want different dwords of one bank at once; empty if there is none. */
  readonly collidingLanes: readonly number[];
}

/** A conflict with the state that has it. */
export interface PlacedConflict extends BankConflict {
  readonly addresses: readonly number[];
  readonly running: readonly number[];
}

export function bankConflictOf(site: LdsSite): BankConflict | undefined {
  const worst = worstConflictOf(site);
  return worst && { extraCycles: worst.extraCycles, collidingLanes: worst.collidingLanes };
}

/** The worst over all waves and states. Undefined if the addresses or the chip's phases are not known. */
export function worstConflictOf(site: LdsSite): PlacedConflict | undefined {
  const { access } = site;
  if (access.banking === undefined) return undefined;
  let worst: PlacedConflict = { extraCycles: 0, collidingLanes: [], addresses: [], running: [] };
  for (const { lanes, values } of site.states()) {
    const [address] = values;
    if (lanes.length === 0) continue;
    // An unknown that all lanes add moves them all round the banks alike.
    if (address.kind !== 'known' && address.kind !== 'offset') return undefined;
    const conflict = conflictOf(access, access.banking, address.lanes, new Set(lanes));
    if (conflict.extraCycles > worst.extraCycles)
      worst = { ...conflict, addresses: address.lanes, running: lanes };
  }
  return worst;
}

/** A phase takes as many cycles as the most dwords that its lanes want from one bank. */
function conflictOf(
  { offsets, size }: LdsAccess,
  { banks, phases }: LdsBanking,
  addresses: readonly number[],
  running: ReadonlySet<number>,
): BankConflict {
  let extraCycles = 0;
  let collidingLanes: number[] = [];
  for (const offset of offsets) {
    for (const phase of phases) {
      /** By bank, then by dword: the first lane that wants it. */
      const wanted = new Map<number, Map<number, number>>();
      for (const lane of phase.filter((each) => running.has(each))) {
        const start = (addresses[lane] + offset) >>> 0;
        for (
          let dword = Math.floor(start / BANK_BYTES);
          dword * BANK_BYTES < start + size;
          dword++
        ) {
          const dwords = wanted.get(dword % banks) ?? new Map<number, number>();
          wanted.set(dword % banks, dwords.set(dword, dwords.get(dword) ?? lane));
        }
      }
      const busiest = [...wanted.values()].sort((a, b) => b.size - a.size).at(0);
      if (busiest === undefined || busiest.size === 1) continue;
      extraCycles += busiest.size - 1;
      if (busiest.size > collidingLanes.length) collidingLanes = [...busiest.values()];
    }
  }
  return { extraCycles, collidingLanes };
}

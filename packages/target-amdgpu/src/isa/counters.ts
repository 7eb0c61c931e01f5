import type { Counter } from '@gpuc/ir';
import type { Chip } from './chips.js';

/** What a counter may be used for. Older chips use one counter for several. */
export type Use =
  'load' | 'store' | 'sample' | 'bvh' | 'ds' | 'km' | 'exp' | 'async' | 'tensor' | 'translation';

/** A run of bits in an immediate: its lowest bit and its width. */
export type BitField = readonly [number, number];

/** Name, capacity, uses, and for a field of `s_waitcnt` its bits, the low ones first. */
type Row = readonly [string, number, readonly Use[], ...BitField[]];

const VMEM_LOADS: readonly Use[] = ['load', 'sample', 'bvh'];
const EXP: Row = ['expcnt', 7, ['exp'], [4, 3]];
const LGKM: Row = ['lgkmcnt', 15, ['ds', 'km'], [8, 4]];
const VS: Row = ['vscnt', 63, ['store']];

const ROWS: Readonly<Record<Chip['counters'], readonly Row[]>> = {
  gfx6: [['vmcnt', 15, [...VMEM_LOADS, 'store'], [0, 4]], EXP, LGKM],
  gfx9: [['vmcnt', 63, [...VMEM_LOADS, 'store'], [0, 4], [14, 2]], EXP, LGKM],
  gfx10: [
    ['vmcnt', 63, VMEM_LOADS, [0, 4], [14, 2]],
    EXP,
    ['lgkmcnt', 63, ['ds', 'km'], [8, 6]],
    VS,
  ],
  gfx11: [
    ['vmcnt', 63, VMEM_LOADS, [10, 6]],
    ['expcnt', 7, ['exp'], [0, 3]],
    ['lgkmcnt', 63, ['ds', 'km'], [4, 6]],
    VS,
  ],
  gfx12: [
    ['loadcnt', 63, ['load']],
    ['dscnt', 63, ['ds']],
    ['expcnt', 7, ['exp']],
    ['storecnt', 63, ['store']],
    ['samplecnt', 63, ['sample']],
    ['bvhcnt', 7, ['bvh']],
    ['kmcnt', 31, ['km']],
  ],
  // xcnt comes last, since waits on the others may imply it.
  gfx1250: [
    ['loadcnt', 63, ['load']],
    ['dscnt', 63, ['ds']],
    ['storecnt', 63, ['store']],
    ['kmcnt', 31, ['km']],
    ['asynccnt', 63, ['async']],
    ['tensorcnt', 63, ['tensor']],
    ['xcnt', 63, ['translation']],
  ],
};

export interface AmdgpuCounter extends Counter {
  readonly uses: readonly Use[];
  /** Its place in `s_waitcnt`'s immediate; empty if it has none. */
  readonly bits: readonly BitField[];
}

export function countersOf(chip: Chip): readonly AmdgpuCounter[] {
  return ROWS[chip.counters].map(([name, capacity, uses, ...bits]) => {
    const stallsWhenFull = chip.stallsAtFullCounter || uses.includes('exp');
    return { name, capacity, stallsWhenFull, uses, bits };
  });
}

/** The index of the counter, or -1 if the chip has none for that use. */
export function counterFor(counters: readonly AmdgpuCounter[], use: Use): number {
  return counters.findIndex(({ uses }) => uses.includes(use));
}

// The fields of `s_waitcnt_depctr`, which gfx12 calls `s_wait_alu`. All ones is no wait.
import type { Chip } from '../chips.js';

/** Each field's lowest bit and its width, in the order in which LLVM prints them. */
export const DEPENDENCY_FIELDS = {
  hold_cnt: [7, 1],
  sa_sdst: [0, 1],
  va_vdst: [12, 4],
  va_sdst: [9, 3],
  va_ssrc: [8, 1],
  va_vcc: [1, 1],
  vm_vsrc: [2, 3],
} as const;

export type Dependency = keyof typeof DEPENDENCY_FIELDS;

export const DEPENDENCIES = Object.keys(DEPENDENCY_FIELDS) as readonly Dependency[];
export const NO_DEPENDENCY_WAIT = 0xffff;

function maskOf(field: Dependency): number {
  const [low, width] = DEPENDENCY_FIELDS[field];
  return ((1 << width) - 1) << low;
}

/** Infinity where the field asks for no wait. */
export function dependencyCount(immediate: number, field: Dependency): number {
  const mask = maskOf(field);
  return (immediate & mask) === mask ? Infinity : (immediate & mask) >> DEPENDENCY_FIELDS[field][0];
}

export function withDependency(immediate: number, field: Dependency, count: number): number {
  const mask = maskOf(field);
  return (immediate & ~mask) | ((count << DEPENDENCY_FIELDS[field][0]) & mask);
}

export function dependenciesOn({ family }: Chip): readonly Dependency[] {
  return DEPENDENCIES.filter((field) => field !== 'hold_cnt' || family !== 'RDNA 1');
}

/** The immediate with the bits that no field uses cleared, as LLVM 22 writes it. */
export function dependencyImmediate(immediate: number, chip: Chip): number {
  return immediate & dependenciesOn(chip).reduce((used, field) => used | maskOf(field), 0);
}

export function dependencyOpcode({ generation }: Chip): string {
  return generation >= 12 ? 's_wait_alu' : 's_waitcnt_depctr';
}

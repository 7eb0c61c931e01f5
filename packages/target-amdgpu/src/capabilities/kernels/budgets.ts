/** How many registers of each file a descriptor gives. */
import { registerRange, type RegisterBudget } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { sgprsPerBlock, sharesVgprFile, vgprsPerBlock } from '../../isa/descriptor.js';
import { fieldOf } from '../../isa/launch.js';
import { AGPR_BASE, AGPR_COUNT, SGPR_BASE, SGPR_COUNT } from '../../isa/registers.js';
import { VGPR_BASE, VGPR_COUNT } from '../../isa/registers.js';
import { extraSgprs } from '../../isa/syntax-facts.js';

type Descriptor = ReadonlyMap<string, number>;

const SGPRS = registerRange(SGPR_BASE, SGPR_COUNT);
const VGPRS = registerRange(VGPR_BASE, VGPR_COUNT);
const AGPRS = registerRange(AGPR_BASE, AGPR_COUNT);
/** The units of `shared_vgpr_count` and of `granulated_wavefront_sgpr_count`. */
export const [SHARED_VGPR_UNIT, SGPR_UNIT] = [8, 8];

function roundUp(count: number, block: number): number {
  return Math.ceil(Math.max(count, 1) / block) * block;
}

/** The vector registers of both kinds together. */
export function vectorCounts(
  descriptor: Descriptor,
  chip: Chip,
  waveSize: number,
): { declared: number; allocated: number } | undefined {
  const block = vgprsPerBlock(chip, waveSize === 32);
  const blocks = fieldOf(descriptor, 'granulated_workitem_vgpr_count', 'compute_pgm_rsrc1_vgprs');
  const own = blocks === undefined ? descriptor.get('next_free_vgpr') : (blocks + 1) * block;
  if (own === undefined) return undefined;
  const shared = (descriptor.get('shared_vgpr_count') ?? 0) * SHARED_VGPR_UNIT;
  return { declared: own + shared, allocated: roundUp(own, block) + shared };
}

function vectorBudgets(descriptor: Descriptor, chip: Chip, waveSize: number): RegisterBudget[] {
  const counts = vectorCounts(descriptor, chip, waveSize);
  if (counts === undefined) return [];
  const { declared, allocated } = counts;
  const gives = `the descriptor gives ${declared}`;
  const vgprs = { file: VGPRS, ...counts, reason: `${gives} VGPRs` };
  if (!chip.hasAgprs) return [vgprs];
  if (!sharesVgprFile(chip)) return [vgprs, { file: AGPRS, ...counts, reason: `${gives} AGPRs` }];
  const offset = descriptor.get('accum_offset');
  if (offset === undefined) return [vgprs];
  const left = Math.max(0, declared - offset);
  const agprs = {
    file: AGPRS,
    declared: left,
    allocated: Math.max(0, allocated - offset),
    reason: `${gives} vector registers, which leaves ${left} AGPRs after its accum_offset of ${offset}`,
  };
  const reason = `the descriptor's accum_offset is ${offset}`;
  return [vgprs, agprs, { file: VGPRS, declared: offset, allocated, overlaps: AGPR_BASE, reason }];
}

function scalarBudgets(descriptor: Descriptor, chip: Chip): RegisterBudget[] {
  const block = sgprsPerBlock(chip);
  if (block === undefined) return [];
  const units = fieldOf(descriptor, 'granulated_wavefront_sgpr_count', 'compute_pgm_rsrc1_sgprs');
  const declared = units === undefined ? descriptor.get('next_free_sgpr') : (units + 1) * SGPR_UNIT;
  if (declared === undefined) return [];
  const reserves = (name: string): boolean => descriptor.get(`reserve_${name}`) !== 0;
  const extra =
    units === undefined
      ? extraSgprs(chip, reserves('vcc'), reserves('flat_scratch'), reserves('xnack_mask'))
      : 0;
  const allocated = roundUp(declared + extra, block);
  return [{ file: SGPRS, declared, allocated, reason: `the descriptor gives ${declared} SGPRs` }];
}

export function budgetsOf(descriptor: Descriptor, chip: Chip, waveSize: number): RegisterBudget[] {
  return [...vectorBudgets(descriptor, chip, waveSize), ...scalarBudgets(descriptor, chip)];
}

// The least values that a kernel's descriptor and metadata must have for its needs.
import type { Chip } from '../../../isa/chips.js';
import { sharesVgprFile } from '../../../isa/descriptor.js';
import { extraSgprs, totalVgprs } from '../../../isa/syntax-facts.js';
import type { Needs } from './needs.js';

type Fields = ReadonlyMap<string, number>;

/** Only the fields that must rise. */
export type Counts = ReadonlyMap<string, number>;

const ACCUM_UNIT = 4;

function rising(fields: Fields, wanted: Record<string, number>): Counts {
  return new Map(
    Object.entries(wanted).filter(([name, least]) => least > (fields.get(name) ?? Infinity)),
  );
}

export function descriptorCounts(fields: Fields, { v, a, s, vcc }: Needs, chip?: Chip): Counts {
  const scalars = { next_free_sgpr: s, reserve_vcc: vcc };
  const offset = fields.get('accum_offset');
  if (offset === undefined || (chip && !sharesVgprFile(chip))) {
    return rising(fields, { ...scalars, next_free_vgpr: Math.max(v, a) });
  }
  // The AGPRs follow the VGPRs in one file, and move up with them.
  const agprs = Math.max(a, (fields.get('next_free_vgpr') ?? 0) - offset);
  const moved = Math.max(offset, Math.ceil(v / ACCUM_UNIT) * ACCUM_UNIT);
  const total = agprs > 0 ? moved + agprs : v;
  return rising(fields, { ...scalars, accum_offset: moved, next_free_vgpr: total });
}

export function metadataCounts(
  stated: Fields,
  descriptor: Fields,
  needs: Needs,
  chip: Chip,
): Counts {
  const oldAgprs = stated.get('agpr_count') ?? 0;
  const oldVgprs = (stated.get('vgpr_count') ?? 0) - (sharesVgprFile(chip) ? oldAgprs : 0);
  const agprs = Math.max(oldAgprs, needs.a);
  const reserves = (name: string): boolean => descriptor.get(`reserve_${name}`) !== 0;
  const vcc = needs.vcc > 0 || reserves('vcc');
  const extra = extraSgprs(chip, vcc, reserves('flat_scratch'), reserves('xnack_mask'));
  const sgprs = Math.max(needs.s, descriptor.get('next_free_sgpr') ?? 0);
  const declared = descriptorCounts(descriptor, needs, chip).get('next_free_vgpr') ?? 0;
  const vgprs = Math.max(declared, totalVgprs(chip, agprs, Math.max(oldVgprs, needs.v)));
  return rising(stated, {
    agpr_count: needs.a,
    vgpr_count: needs.v + needs.a > 0 ? vgprs : 0,
    sgpr_count: needs.s + needs.vcc > 0 ? sgprs + extra : 0,
  });
}

/** The symbols by which LLVM's output hands a function's needs to its callers' descriptors. */
export function symbolCounts(name: string, { v, a, s, vcc }: Needs): Counts {
  const wanted = { num_vgpr: v, num_agpr: a, numbered_sgpr: s, uses_vcc: vcc };
  return new Map(
    Object.entries(wanted).flatMap(([key, least]) =>
      least > 0 ? [[`${name}.${key}`, least]] : [],
    ),
  );
}

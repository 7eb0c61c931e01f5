// The metadata says how many registers a kernel spills, which MIR does not record. Just before the
// frame is laid out, though, each spill is still an instruction of its own.
import { functionsOf } from './mir-text.js';

/** By the name of the metadata's field. */
export type SpillCounts = Readonly<Record<'.sgpr_spill_count' | '.vgpr_spill_count', number>>;

/** Whether MIR from after allocation has spills that are reported: HSA's are for kernels alone. */
export function hasCountedSpills(mir: string): boolean {
  const isHsa = /^ +target triple = ".*-amdhsa/m.test(mir);
  return [...functionsOf(mir).values()].some(
    (document) =>
      /^ +hasSpilled[SV]GPRs: +true/m.test(document) &&
      (!isHsa || /^ +isEntryFunction: +true/m.test(document)),
  );
}

/** Takes MIR from just before `prologepilog`. */
export function countSpills(mir: string): Map<string, SpillCounts> {
  const registersIn = (document: string, spill: RegExp): number =>
    [...document.matchAll(spill)].reduce((sum, [, bits]) => sum + Math.ceil(Number(bits) / 32), 0);
  return new Map(
    [...functionsOf(mir)].map(([name, document]) => [
      name,
      {
        '.sgpr_spill_count': registersIn(document, /\bSI_SPILL_S(\d+)_(?:SAVE|TO_VGPR) /g),
        '.vgpr_spill_count': registersIn(document, /\bSI_SPILL_(?:WWM_)?[AV]+(\d+)_SAVE /g),
      },
    ]),
  );
}

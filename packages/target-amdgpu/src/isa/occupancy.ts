// How many waves a chip holds, by what each of them takes.
import type { Chip } from './chips.js';
import { isGfx125, sharesVgprFile } from './descriptor.js';

const KIB = 1024;

/** What the waves of one work-group share: a CU or, from gfx10, usually a pair of them. */
export interface ComputeUnit {
  readonly simds: number;
  readonly wavesPerSimd: number;
  readonly ldsBytes: number;
  /** LDS is handed out in pieces of so many bytes. */
  readonly ldsUnit: number;
  /** Each work-group of more than one wave takes one. */
  readonly barriers: number;
}

export function computeUnitOf(chip: Chip, isCuMode: boolean): ComputeUnit {
  const { generation, family } = chip;
  if (generation < 10) {
    const wavesPerSimd = sharesVgprFile(chip) ? 8 : 10;
    const [ldsBytes, ldsUnit] =
      family === 'CDNA 4' ? [160 * KIB, 1280] : generation < 7 ? [32 * KIB, 256] : [64 * KIB, 512];
    return { simds: 4, wavesPerSimd, ldsBytes, ldsUnit, barriers: 16 };
  }
  if (isGfx125(chip))
    return { simds: 4, wavesPerSimd: 16, ldsBytes: 320 * KIB, ldsUnit: 2 * KIB, barriers: 16 };
  const cus = isCuMode ? 1 : 2;
  return {
    simds: 2 * cus,
    wavesPerSimd: family === 'RDNA 1' ? 20 : 16,
    ldsBytes: 64 * KIB * cus,
    ldsUnit: family === 'RDNA 1' ? 512 : KIB,
    barriers: 16 * cus,
  };
}

/** The vector registers of one SIMD, and the number in which a wave gets them. */
export function vgprFileOf(chip: Chip, waveSize: number): { size: number; unit: number } {
  if (chip.generation < 10)
    return sharesVgprFile(chip) ? { size: 512, unit: 8 } : { size: 256, unit: 4 };
  // The chips with a file of half as much again are those that let a wave have more for free.
  const [size, unit] = chip.freeVgprs > 64 ? [1536, 24] : [1024, chip.family === 'RDNA 1' ? 8 : 16];
  return { size: (size * 32) / waveSize, unit: (unit * 32) / waveSize };
}

/** Whether two SGPRs may be set aside for flat accesses to scratch memory. */
export function hasFlatScratch({ generation }: Chip): boolean {
  return generation > 6;
}

export function wavesForVgprs(chip: Chip, waveSize: number, vgprs: number): number {
  const { size, unit } = vgprFileOf(chip, waveSize);
  return Math.floor(size / (Math.ceil(Math.max(vgprs, 1) / unit) * unit));
}

/** The waves on the fullest SIMD, given work-groups of so many waves and so much LDS. */
export function wavesForGroups(unit: ComputeUnit, wavesPerGroup: number, ldsBytes: number): number {
  const { simds, wavesPerSimd, ldsUnit, barriers } = unit;
  const groups = Math.min(
    Math.floor((simds * wavesPerSimd) / wavesPerGroup),
    wavesPerGroup > 1 ? barriers : Infinity,
    Math.floor(unit.ldsBytes / (Math.ceil(ldsBytes / ldsUnit) * ldsUnit)),
  );
  return Math.ceil((groups * wavesPerGroup) / simds);
}

/** The most VGPRs with which all the waves of one work-group still fit. */
export function mostVgprsFor(
  chip: Chip,
  waveSize: number,
  workItems: number,
  isCuMode: boolean,
): number {
  const { size, unit } = vgprFileOf(chip, waveSize);
  const waves = Math.ceil(workItems / waveSize / computeUnitOf(chip, isCuMode).simds);
  return Math.floor(size / waves / unit) * unit;
}

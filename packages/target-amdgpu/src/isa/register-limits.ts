// The most registers that a kernel may be given and still launch.
import { fileSize } from './assembler/registers.js';
import type { Chip } from './chips.js';
import { sharesVgprFile } from './descriptor.js';
import { mostVgprsFor } from './occupancy.js';
import { extraSgprs } from './syntax-facts.js';

/** What a work-group may have, where a kernel states no limit. */
export const MOST_WORK_ITEMS = 1024;
/** Some chips of gfx8 give every wave this many. */
const FIXED_SGPRS = 96;

/** Before gfx9, vcc and the other special registers count towards the limit. */
export function mostSgprs(chip: Chip): number {
  const size = fileSize('s', chip);
  if (chip.generation >= 9) return size;
  return (chip.generation === 8 ? FIXED_SGPRS : size) - extraSgprs(chip, true, true, true);
}

/** With the AGPRs, where they share a file. */
export function mostVgprs(
  chip: Chip,
  waveSize: number,
  workItems: number,
  isCuMode: boolean,
): number {
  const named = fileSize('v', chip) + (sharesVgprFile(chip) ? fileSize('a', chip) : 0);
  return Math.min(named, mostVgprsFor(chip, waveSize, workItems, isCuMode));
}

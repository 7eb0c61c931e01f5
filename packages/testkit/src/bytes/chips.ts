import { chipNamed, type Chip } from '../waits/chip.js';

/** Every processor that llvm-mc 22 assembles for. */
export const CHIPS: readonly string[] = `
  gfx90a gfx1100 gfx1250 gfx803 gfx1030 gfx942 gfx1201 gfx700 gfx9-4-generic gfx600 gfx1010 gfx950
  gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic
  gfx601 gfx602 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx805 gfx810
  gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx1011 gfx1012 gfx1013
  gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1101 gfx1102 gfx1103
  gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1251`
  .trim()
  .split(/\s+/);

/** A generic target encodes as the first chip of its family does. */
export function chipOrFamily(name: string): Chip {
  const [, major, minor = '0'] = /^gfx(\d+)(?:-(\d))?-generic$/.exec(name) ?? [];
  return chipNamed(major === undefined ? name : `gfx${major}${minor}0`);
}

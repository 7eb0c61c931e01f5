import type { Chip } from '../../isa/chips.js';

/** A typed buffer format whose components are all of one size. */
export interface BufferFormat {
  readonly code: number;
  readonly componentBytes: number;
  readonly components: number;
  /** An index into unorm, snorm, uscaled, sscaled, uint, sint, float. */
  readonly numeric: number;
}

/** Bytes in a component; components; the data format up to gfx9; the first code on gfx10, gfx11. */
const LAYOUTS = [
  [1, 1, 1, 1, 1],
  [1, 2, 3, 14, 14],
  [1, 4, 10, 56, 42],
  [2, 1, 2, 7, 7],
  [2, 2, 5, 23, 23],
  [2, 4, 12, 65, 51],
  [4, 1, 4, 20, 20],
  [4, 2, 11, 62, 48],
  [4, 3, 13, 72, 58],
  [4, 4, 14, 75, 61],
] as const;
const UINT = 4;
const FLOAT = 6;

export function bufferFormats(chip: Chip): BufferFormat[] {
  return LAYOUTS.flatMap(([componentBytes, components, dataFormat, gfx10, gfx11]) => {
    const first = componentBytes === 4 ? UINT : 0;
    const last = componentBytes === 1 ? FLOAT - 1 : FLOAT;
    return Array.from({ length: last - first + 1 }, (_, index) => {
      const numeric = first + index;
      const split = dataFormat | ((numeric === FLOAT ? 7 : numeric) << 4);
      const code = { split, gfx10: gfx10 + index, gfx11: gfx11 + index }[chip.bufferFormats];
      return { code, componentBytes, components, numeric };
    });
  });
}

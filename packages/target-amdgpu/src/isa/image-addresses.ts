import type { Chip } from './chips.js';
import type { OpcodeInfo } from './opcodes/index.js';

/**
 * Before gfx10 the image's descriptor, and not the instruction, says how many coordinates the
 * address has. This is the most registers that it can take; undefined where the words tell.
 */
export function widestImageAddress(
  { name, unit, path }: OpcodeInfo,
  { generation }: Chip,
  isArray: boolean,
): number | undefined {
  if (unit !== 'image' || generation >= 10 || name === 'image_get_resinfo') return undefined;
  const parts = name.split('_');
  const count = (...names: string[]): number => parts.filter((part) => names.includes(part)).length;
  // Only an array of multisampled images has a fourth, and those are never sampled.
  const coordinates = isArray && path !== 'sampler' && count('mip') === 0 ? 4 : 3;
  // An offset, a bias, a value to compare with, a level or its clamp; two gradients a dimension.
  return coordinates + count('o', 'b', 'c', 'l', 'cl', 'mip') + 6 * count('d', 'cd');
}

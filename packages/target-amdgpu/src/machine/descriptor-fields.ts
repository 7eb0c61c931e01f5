// What a kernel's descriptor leaves open, and whether it gives the kernel scratch memory.
import type { AsmFunction } from '../asm/types.js';
import type { Chip } from '../isa/chips.js';
import { setsUpScratch } from '../isa/descriptor.js';
import { fieldOf } from '../isa/launch.js';

export const SCRATCH_SIZE = ['private_segment_fixed_size', 'workitem_private_segment_byte_size'];
const DYNAMIC_STACK = ['uses_dynamic_stack', 'is_dynamic_callstack'];

/** Whether one of the fields is stated, but by a symbol that has no value yet. */
export function isOpen({ openFields }: AsmFunction, names: readonly string[]): boolean {
  return names.some((name) => openFields?.includes(name));
}

export function whyNoScratch(func: AsmFunction, chip: Chip): string | undefined {
  const { descriptor } = func;
  const lacks = (names: readonly string[]): boolean =>
    !isOpen(func, names) && !fieldOf(descriptor, ...names);
  if (lacks(SCRATCH_SIZE) && lacks(DYNAMIC_STACK)) {
    return "the descriptor's private segment has a size of 0";
  }
  const isOff = setsUpScratch(chip) && lacks(['enable_private_segment']);
  return isOff ? 'the descriptor does not set enable_private_segment' : undefined;
}

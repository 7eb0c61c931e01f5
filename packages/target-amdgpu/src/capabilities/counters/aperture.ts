import type { AsmFunction } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import { whyNoScratch } from '../../machine/descriptor-fields.js';

/** The hidden arguments that give the aperture's base, or the queue that holds it. */
const APERTURE_ARGUMENTS = ['hidden_shared_base', 'hidden_queue_ptr'];

/**
 * Whether a kernel can make a flat address that lies in LDS. Before gfx9 no register holds the
 * base of that aperture, so the runtime must pass it in. There, flat is also how compilers reach
 * global memory, and most kernels ask for no base.
 */
export function mayKnowLdsAperture(func: AsmFunction, chip: Chip): boolean {
  const { descriptor, entries } = func;
  if (chip.hasApertureRegisters || descriptor.size === 0 || entries.length > 1) return true;
  if (descriptor.get('user_sgpr_queue_ptr') ?? descriptor.get('enable_sgpr_queue_ptr')) return true;
  return func.metadata?.arguments.some(({ kind }) => APERTURE_ARGUMENTS.includes(kind)) ?? true;
}

/** Whether a flat address may lie in scratch memory. Without a descriptor, nothing rules that out. */
export function mayHaveScratch(func: AsmFunction, chip: Chip): boolean {
  const { descriptor, entries } = func;
  return descriptor.size === 0 || entries.length > 1 || whyNoScratch(func, chip) === undefined;
}

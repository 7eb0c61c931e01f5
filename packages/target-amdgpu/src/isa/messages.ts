// The messages of `s_sendmsg` that need something done ahead of them.
import type { Chip } from './chips.js';

/** One number: up to gfx10 it ends a geometry shader, and later it gives the wave's VGPRs back. */
export const GS_DONE = 3;
export const DEALLOC_VGPRS = 3;

export const MESSAGE_IDS: ReadonlyMap<string, number> = new Map([
  ['MSG_GS_DONE', GS_DONE],
  ['MSG_DEALLOC_VGPRS', DEALLOC_VGPRS],
]);

export function isGsDone(immediate: number | undefined, chip: Chip): boolean {
  return chip.gsDoneNeedsWait && ((immediate ?? 0) & 0xf) === GS_DONE;
}

export function releasesVgprs(immediate: number | undefined, chip: Chip): boolean {
  return chip.freeVgprs > 0 && ((immediate ?? 0) & 0xff) === DEALLOC_VGPRS;
}

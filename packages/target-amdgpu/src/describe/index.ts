import { GpucError } from '@gpuc/ir';
import type { AmdgpuSubtarget } from '../subtarget.js';
import type { AmdgpuInstructions } from './description.js';

export type { AmdgpuDescription, AmdgpuInstructions } from './description.js';

export function createInstructions({ module }: AmdgpuSubtarget): AmdgpuInstructions {
  throw new GpucError('target', `can't describe instructions in the format '${module.format}'`);
}

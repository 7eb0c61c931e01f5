import { countersCapability, type Counters } from '@gpuc/ir';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { AmdgpuFunctionCounters } from './function-counters.js';
import { Hardware } from './hardware.js';

function createCounters(subtarget: AmdgpuSubtarget): Counters | undefined {
  if (subtarget.module.level !== 'machine') return undefined;
  const hardware = new Hardware(subtarget);
  return { of: (func) => new AmdgpuFunctionCounters(hardware, func) };
}

export const countersProviders: readonly Provider[] = [
  { capability: countersCapability, create: createCounters },
];

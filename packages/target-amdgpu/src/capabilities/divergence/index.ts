import { divergenceCapability, isLlvmFunction, isMirFunction, type Divergence } from '@gpuc/ir';
import { permutesWithinHalves } from '../../isa/divergence-facts.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { CalleeRules } from './callees.js';
import { IntrinsicRules } from './intrinsics.js';
import { LlvmRules } from './llvm.js';
import { MirRules, OpcodeRules } from './mir.js';

/** Needs no chip: the sources of divergence are all but the same on every one. */
function createDivergence(subtarget: AmdgpuSubtarget): Divergence | undefined {
  if (subtarget.module.level === 'machine') return undefined;
  const intrinsics = new IntrinsicRules(() =>
    permutesWithinHalves(subtarget.namedChip, subtarget.waveSize),
  );
  const callees = new CalleeRules(intrinsics);
  const opcodes = new OpcodeRules();
  return {
    rulesFor(func) {
      if (isLlvmFunction(func)) return new LlvmRules(func, subtarget, callees);
      if (isMirFunction(func)) return new MirRules(func, subtarget, intrinsics, opcodes);
      throw new Error(`there are no rules of divergence for the format '${func.module.format}'`);
    },
  };
}

export const divergenceProviders: readonly Provider[] = [
  { capability: divergenceCapability, create: createDivergence },
];

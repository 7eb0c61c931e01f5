import {
  instructionsCapability,
  rangesOverlap,
  type Analysis,
  type AnalysisContext,
  type Instruction,
  type RegisterRange,
} from '@gpuc/ir';
import type { Uniformity } from '../ssa/ssa-uniformity.js';
import { analyseAllocated } from './index.js';

/**
 * Which registers of allocated code may differ between the lanes that run. An instruction that an
 * edit has added since the analysis counts as divergent.
 */
export interface RegisterUniformity {
  /** Whether it writes a register that differs between the running lanes, or parts them in exec. */
  isDivergent(instruction: Instruction): boolean;
  /** Whether the lanes that run it may read different values, or bits of a mask, from its operand. */
  isDivergentUse(instruction: Instruction, registers: RegisterRange): boolean;
}

/** For passes on assembly, or on MIR after register allocation. List it in `analyses`. */
export const registerUniformityAnalysis: Analysis<RegisterUniformity> = {
  name: 'register-uniformity',
  compute(func, context) {
    if (context.level !== 'machine') {
      throw new Error(
        "registers are not yet allocated at this level; ask for 'uniformityAnalysis'",
      );
    }
    const verdicts = analyseAllocated(func, context);
    const { instructionIdLimit } = func;
    return {
      isDivergent: (at) => at.id >= instructionIdLimit || verdicts.isDivergent(at),
      isDivergentUse: (at, registers) =>
        at.id >= instructionIdLimit || verdicts.isDivergentUse(at, registers),
    };
  },
};

/** Extends an analysis of SSA form, for a pass that runs at every level and so names no register. */
export function atAnyLevel(ssa: Analysis<Uniformity>): Analysis<Uniformity> {
  return {
    name: ssa.name,
    analyses: [...(ssa.analyses ?? []), registerUniformityAnalysis],
    compute: (func, context) =>
      context.level === 'machine' ? uniformityByInstruction(context) : ssa.compute(func, context),
  };
}

function uniformityByInstruction(context: AnalysisContext): Uniformity {
  const registers = context.analysis(registerUniformityAnalysis);
  const instructions = context.capability(instructionsCapability);
  const isExec = (range: RegisterRange): boolean => rangesOverlap(range, instructions.exec);
  return {
    isDivergent: (value) => !('block' in value) || registers.isDivergent(value),
    isDivergentUse(instruction) {
      const { known, reads } = instructions.describe(instruction);
      return (
        !known ||
        reads.some((range) => !isExec(range) && registers.isDivergentUse(instruction, range))
      );
    },
    hasDivergentBranch: (block) =>
      block.instructions.some(
        (at) => instructions.describe(at).writes.some(isExec) && registers.isDivergent(at),
      ),
  };
}

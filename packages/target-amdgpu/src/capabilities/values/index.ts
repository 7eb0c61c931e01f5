import {
  valuesCapability,
  type Block,
  type BranchCondition,
  type Func,
  type FunctionValues,
  type Values,
} from '@gpuc/ir';
import { isAsmInstruction } from '../../asm/types.js';
import { branchConditionOf } from '../../isa/values/scalar-values.js';
import { UNKNOWN } from '../../isa/values/terms.js';
import { asMir } from '../../machine/operands.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { Assignments } from './assignments.js';
import { Barriers } from './barriers.js';
import { declarationOf, declaresLds, initialValue, workGroupOf } from './launch.js';
import { LdsAccesses } from './lds-access.js';

class AmdgpuValues implements Values {
  private readonly assignments: Assignments;
  private readonly accesses: LdsAccesses;

  constructor(private readonly subtarget: AmdgpuSubtarget) {
    this.assignments = new Assignments(subtarget);
    this.accesses = new LdsAccesses(subtarget, this.assignments);
  }

  usesLds(func: Func): boolean {
    let hasFlat = false;
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        const { unit, ldsDma, loads, stores } = this.subtarget.opcodeInfo(at);
        if (ldsDma || (unit === 'ds' && (loads || stores))) return true;
        if (unit === 'buffer' && isAsmInstruction(at) && at.modifier('lds')) return true;
        hasFlat ||= unit === 'flat';
      }
    }
    return hasFlat && declaresLds(func);
  }

  of(func: Func, workGroupSize: readonly number[] | undefined): FunctionValues {
    const { subtarget, assignments } = this;
    const declared = declarationOf(func);
    // Code without a descriptor is given as many ids as its stated size has dimensions.
    const given = (workGroupSize ?? []).findLastIndex((count) => count > 1) + 1;
    const declaration =
      declared && declared.groupIds === undefined
        ? { ...declared, dimensions: Math.max(declared.dimensions, given) }
        : declared;
    const barriers = new Barriers(subtarget, func);
    return {
      workGroup: declaration && workGroupOf(declaration, subtarget.chip, workGroupSize),
      initial: (register) =>
        declaration ? initialValue(declaration, subtarget.chip, register) : UNKNOWN,
      assignments: (instruction) => assignments.of(instruction),
      condition: (block) => this.condition(block),
      ldsAccess: (instruction) => this.accesses.of(instruction),
      barrier: (instruction) => barriers.kindOf(instruction),
      isInsideBarrier: (instruction) => barriers.isInside(instruction),
    };
  }

  private condition(block: Block): BranchCondition | undefined {
    const { subtarget } = this;
    const { successors, last } = block;
    if (successors.length !== 2 || last === undefined) return undefined;
    const mir = asMir(last);
    // In MIR a jump may follow the branch.
    const branch = mir && subtarget.opcodeInfo(last).flow === 'jump' ? last.previous : last;
    const condition = branch && branchConditionOf(subtarget.opcodeInfo(branch), subtarget.waveSize);
    if (branch === undefined || condition === undefined) return undefined;
    if (mir === undefined) return { condition, ifOne: successors[0] };
    if (branch.previous && subtarget.opcodeInfo(branch.previous).flow !== 'next') return undefined;
    const target = asMir(branch)?.operands.find(({ kind }) => kind === 'block');
    const ifOne = target && mir.block.function.blockNumbered(target.value);
    return ifOne && successors.includes(ifOne) ? { condition, ifOne } : undefined;
  }
}

export const valuesProvider: Provider = {
  capability: valuesCapability,
  create: (subtarget) =>
    subtarget.module.level === 'machine' ? new AmdgpuValues(subtarget) : undefined,
};

import { firstRegister, isMirFunction, isMirInstruction, kernelsCapability } from '@gpuc/ir';
import { occupancyCapability, rangesOverlap, registerCount, registerRange } from '@gpuc/ir';
import { valuesCapability } from '@gpuc/ir';
import type { Func, Instruction, Occupancy, OccupancyFacts, OccupancyLimit } from '@gpuc/ir';
import type { RegisterFileInfo, RegisterRange, Usage, WorkGroup } from '@gpuc/ir';
import { isAsmFunction, isAsmInstruction, type AsmFunction } from '../../asm/types.js';
import { sharesVgprFile } from '../../isa/descriptor.js';
import { MOST_WORK_ITEMS } from '../../isa/lds.js';
import { computeUnitOf, wavesForGroups, wavesForVgprs } from '../../isa/occupancy.js';
import { AGPR_BASE, AGPR_COUNT, FLAT_SCRATCH_LO, SGPR_BASE } from '../../isa/registers.js';
import { SGPR_COUNT, VCC_LO, VGPR_BASE, VGPR_COUNT } from '../../isa/registers.js';
import { totalVgprs, wavesForSgprs } from '../../isa/syntax-facts.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { assemblyResources, mirResources, reservedSgprs, type Resources } from './resources.js';

const VGPRS = { name: 'vgprs', noun: 'VGPR', registers: registerRange(VGPR_BASE, VGPR_COUNT) };
const AGPRS = { name: 'agprs', noun: 'AGPR', registers: registerRange(AGPR_BASE, AGPR_COUNT) };
const SGPRS = { name: 'sgprs', noun: 'SGPR', registers: registerRange(SGPR_BASE, SGPR_COUNT) };
const VCC = registerRange(VCC_LO, 2);
const FLAT_SCRATCH = registerRange(FLAT_SCRATCH_LO, 2);

/** The registers that code names: of each file, up to the highest. */
interface Used {
  vgprs: number;
  agprs: number;
  sgprs: number;
  vcc: boolean;
  flatScratch: boolean;
  readonly callees: Set<string>;
}

class AmdgpuOccupancy implements Occupancy {
  private functions: Map<string, Func> | undefined;
  private hasKernels: boolean | undefined;
  private readonly uses = new Map<Func, { revision: number; used: Used }>();

  constructor(private readonly subtarget: AmdgpuSubtarget) {}

  get files(): readonly RegisterFileInfo[] {
    return this.subtarget.namedChip?.hasAgprs === false ? [VGPRS, SGPRS] : [VGPRS, AGPRS, SGPRS];
  }

  usageOf(func: Func, workGroupSize?: readonly number[]): Usage {
    const { subtarget } = this;
    const resources = isMirFunction(func)
      ? mirResources(func)
      : assemblyResources(
          func as AsmFunction,
          subtarget,
          this.declaresKernels(func as AsmFunction),
        );
    const { isKernel, ldsBytes, scratchBytes, spills } = resources;
    const used = this.usedBy(func);
    const declared = this.declaredFiles(resources, used);
    const files = this.files.map((file) => {
      const name = file.name as 'vgprs' | 'agprs' | 'sgprs';
      return { ...file, used: used[name], declared: declared[name] };
    });
    const group = subtarget.capability(valuesCapability)?.of(func, workGroupSize).workGroup;
    const given = workGroupSize?.reduce((product, count) => product * count, 1);
    const occupancy = isKernel ? this.occupancyOf(func, resources, group, given) : undefined;
    const isDeclared = isAsmFunction(func) && func.descriptor.size > 0;
    const hasDynamicLds = isDeclared && group !== undefined && group.ldsSize === undefined;
    return {
      chip: subtarget.chip.name,
      files,
      ldsBytes,
      hasDynamicLds,
      scratchBytes,
      spills,
      occupancy,
    };
  }

  private declaresKernels({ module }: AsmFunction): boolean {
    return (this.hasKernels ??= module.functions.some(({ kind }) => kind === 'kernel'));
  }

  private declaredFiles(
    { vectors, firstAgpr, sgprs }: Resources,
    used: Used,
  ): Record<'vgprs' | 'agprs' | 'sgprs', number | undefined> {
    if (vectors === undefined) return { vgprs: undefined, agprs: undefined, sgprs };
    if (used.agprs === 0) return { vgprs: vectors, agprs: 0, sgprs };
    if (!sharesVgprFile(this.subtarget.chip)) return { vgprs: vectors, agprs: vectors, sgprs };
    const vgprs = Math.min(vectors, firstAgpr ?? vectors - used.agprs);
    return { vgprs, agprs: vectors - vgprs, sgprs };
  }

  private occupancyOf(
    func: Func,
    resources: Resources,
    group: WorkGroup | undefined,
    givenSize: number | undefined,
  ): OccupancyFacts {
    const { subtarget } = this;
    const { chip, waveSize } = subtarget;
    const unit = computeUnitOf(chip, subtarget.feature('cumode') === true);
    const { ldsBytes = 0, mostWaves } = resources;
    const stated = group?.size.reduce((product, count) => product * count) ?? givenSize;
    const isAssumed = group === undefined ? stated === undefined : group.source !== 'exact';
    const largest = Math.ceil((stated ?? MOST_WORK_ITEMS) / waveSize);
    // A bound that is only the chip's says nothing of the launch, so the best size is taken.
    const isOpen = isAssumed && (stated ?? MOST_WORK_ITEMS) === MOST_WORK_ITEMS;
    const sizes = isOpen ? Array.from({ length: largest }, (_, at) => at + 1) : [largest];
    const wavesWith = (bytes: number): number =>
      Math.max(...sizes.map((size) => wavesForGroups(unit, size, bytes)));
    const best = sizes.find((size) => wavesForGroups(unit, size, ldsBytes) === wavesWith(ldsBytes));
    const ungrouped = wavesWith(0);
    const limits: OccupancyLimit[] = [
      { name: 'work-group', title: "the work-group's size", waves: ungrouped },
      limitOf('lds', 'LDS', ['byte of LDS', 'bytes of LDS'], ldsBytes, ldsBytes, (bytes) =>
        wavesWith(bytes) < ungrouped ? wavesWith(bytes) : Infinity,
      ),
      ...this.registerLimits(func, resources),
    ];
    if (mostWaves !== undefined)
      limits.push({ name: 'attribute', title: 'amdgpu-waves-per-eu', waves: mostWaves });
    const size = isOpen ? (best ?? largest) * waveSize : (stated ?? MOST_WORK_ITEMS);
    return { mostWaves: unit.wavesPerSimd, workGroup: { size, isAssumed }, limits };
  }

  private registerLimits(func: Func, { vectors, totalSgprs }: Resources): OccupancyLimit[] {
    const { subtarget } = this;
    const { chip, waveSize } = subtarget;
    const used = this.usedWithCallees(func);
    const neededVectors = totalVgprs(chip, used.agprs, used.vgprs);
    const neededSgprs = used.sgprs + reservedSgprs(subtarget, used.vcc, used.flatScratch);
    const noun = used.agprs > 0 ? ['VGPR or AGPR', 'VGPRs and AGPRs'] : ['VGPR', 'VGPRs'];
    return [
      limitOf('vgprs', noun[1], noun, vectors ?? neededVectors, neededVectors, (count) =>
        wavesForVgprs(chip, waveSize, count),
      ),
      limitOf(
        'sgprs',
        'SGPRs',
        ['SGPR', 'SGPRs'],
        totalSgprs ?? neededSgprs,
        neededSgprs,
        (count) => wavesForSgprs(chip.generation, count),
      ),
    ];
  }

  /** A callee that is not in the module is left out. */
  private usedWithCallees(func: Func): Used {
    const total = { ...this.usedBy(func) };
    const reached = new Set(total.callees);
    for (const name of reached) {
      this.functions ??= new Map(this.subtarget.module.functions.map((each) => [each.name, each]));
      const callee = this.functions.get(name);
      if (callee === undefined) continue;
      const used = this.usedBy(callee);
      for (const file of ['vgprs', 'agprs', 'sgprs'] as const)
        total[file] = Math.max(total[file], used[file]);
      total.vcc ||= used.vcc;
      total.flatScratch ||= used.flatScratch;
      for (const next of used.callees) reached.add(next);
    }
    return total;
  }

  private usedBy(func: Func): Used {
    const cached = this.uses.get(func);
    if (cached?.revision === func.revision) return cached.used;
    const callees = new Set<string>();
    const used: Used = { vgprs: 0, agprs: 0, sgprs: 0, vcc: false, flatScratch: false, callees };
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.addUses(at, used);
    }
    this.uses.set(func, { revision: func.revision, used });
    return used;
  }

  private addUses(at: Instruction, used: Used): void {
    const { subtarget } = this;
    const { reads, writes, indexing, flow } = subtarget.instructions.describe(at);
    // An index may reach the whole file, which says nothing of how much of it the kernel has.
    const named =
      indexing === undefined
        ? undefined
        : subtarget.capability(kernelsCapability)?.namedRegisters(at);
    for (const range of named ?? reads) addRange(range, used);
    for (const range of named ?? writes) {
      addRange(range, used);
      used.flatScratch ||= rangesOverlap(range, FLAT_SCRATCH);
    }
    const callee = flow === 'call' || flow === 'return' ? calleeNamedBy(at) : undefined;
    if (callee !== undefined) used.callees.add(callee);
  }
}

function addRange(range: RegisterRange, used: Used): void {
  const first = firstRegister(range);
  const end = first + registerCount(range);
  if (first >= AGPR_BASE) used.agprs = Math.max(used.agprs, end - AGPR_BASE);
  else if (first >= VGPR_BASE) used.vgprs = Math.max(used.vgprs, end - VGPR_BASE);
  else if (first < SGPR_BASE + SGPR_COUNT) used.sgprs = Math.max(used.sgprs, end - SGPR_BASE);
  else used.vcc ||= rangesOverlap(range, VCC);
}

function calleeNamedBy(call: Instruction): string | undefined {
  if (isAsmInstruction(call)) return call.callee;
  return isMirInstruction(call)
    ? call.operands.find(({ kind }) => kind === 'global')?.name
    : undefined;
}

function limitOf(
  name: string,
  title: string,
  [one, several]: readonly string[],
  amount: number,
  needed: number,
  wavesWith: (amount: number) => number,
): OccupancyLimit {
  const demand = { amount, needed, unit: [one, several] as const, wavesWith };
  return { name, title, waves: wavesWith(amount), demand };
}

export const occupancyProvider: Provider = {
  capability: occupancyCapability,
  create: (subtarget) =>
    subtarget.module.level === 'machine' ? new AmdgpuOccupancy(subtarget) : undefined,
};

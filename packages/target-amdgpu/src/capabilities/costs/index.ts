import { costsCapability, hazardsCapability, isMirInstruction } from '@gpuc/ir';
import type { Costs, HazardStep, Instruction, InstructionKind } from '@gpuc/ir';
import type { CodeInstruction } from '../../asm/code/instruction.js';
import { sizeOf } from '../../asm/code/sizes.js';
import type { HazardEnd } from '../../isa/hazards/ends.js';
import { isVectorMemory, type OpcodeInfo } from '../../isa/opcodes/index.js';
import { COMPLETION_CYCLES, cyclesOf, cyclesPerTurn } from '../../isa/timing.js';
import { vectorTurnsOf, wmmaCyclesOf } from '../../isa/timing.js';
import type { AmdgpuSubtarget, Provider } from '../../machine/subtarget.js';
import { mirSizeOf } from './mir-sizes.js';

const MEMORY_LATENCIES: Readonly<Partial<Record<InstructionKind, number>>> = {
  vmem: COMPLETION_CYCLES.vectorMemory,
  smem: COMPLETION_CYCLES.scalarMemory,
  lds: COMPLETION_CYCLES.lds,
};

class AmdgpuCosts implements Costs {
  private readonly vectorTurns = new Map<OpcodeInfo, number>();

  constructor(private readonly subtarget: AmdgpuSubtarget) {}

  kindOf(instruction: Instruction): InstructionKind {
    return kindOf(this.subtarget.opcodeInfo(instruction));
  }

  sizeOf(instruction: Instruction): number | undefined {
    const { subtarget } = this;
    return isMirInstruction(instruction)
      ? mirSizeOf(instruction, subtarget.opcodeInfo(instruction), subtarget.chip)
      : sizeOf(instruction as CodeInstruction, subtarget.namedChip);
  }

  latencyOf(instruction: Instruction): number {
    const { chip } = this.subtarget;
    const info = this.subtarget.opcodeInfo(instruction);
    const kind = kindOf(info);
    if (kind !== 'matrix')
      return MEMORY_LATENCIES[kind] ?? cyclesOf(info, chip) * cyclesPerTurn(chip);
    if (!chip.hasAgprs) return wmmaCyclesOf(info, chip);
    return (this.stepOf(instruction)?.passes() ?? 1) * cyclesPerTurn(chip);
  }

  issueCyclesOf(instruction: Instruction): number {
    return this.turnsOf(instruction) * cyclesPerTurn(this.subtarget.chip);
  }

  private turnsOf(instruction: Instruction): number {
    const { subtarget, vectorTurns } = this;
    const info = subtarget.opcodeInfo(instruction);
    if (info.unit === 'meta') return 0;
    if (info.name === 's_nop') return this.stepOf(instruction)?.waitStates ?? 1;
    if (info.unit !== 'valu') return 1;
    let turns = vectorTurns.get(info);
    if (turns === undefined)
      vectorTurns.set(info, (turns = vectorTurnsOf(info, subtarget.chip, subtarget.waveSize)));
    return turns;
  }

  /** The rules about wait states know the length of padding, and the passes of an MFMA. */
  private stepOf(instruction: Instruction): (HazardStep & HazardEnd) | undefined {
    const step = this.subtarget.capability(hazardsCapability)?.stepOf(instruction);
    return step as (HazardStep & HazardEnd) | undefined;
  }
}

function kindOf(info: OpcodeInfo): InstructionKind {
  const { unit, operation } = info;
  if (unit === 'meta') return 'none';
  if (info.flow !== 'next') return 'branch';
  if (operation === 'wait' || operation === 'hint' || operation === 'barrier') return 'wait';
  if (unit === 'valu') return info.class === 'matrix' ? 'matrix' : 'valu';
  if (unit === 'salu' || unit === 'smem') return unit;
  if (unit === 'ds' || unit === 'ldsdir') return 'lds';
  return isVectorMemory(info) || unit === 'tensor' ? 'vmem' : 'other';
}

export const costsProvider: Provider = {
  capability: costsCapability,
  create: (subtarget) =>
    subtarget.module.level === 'machine' ? new AmdgpuCosts(subtarget) : undefined,
};

/** What a kernel asks of the chip, by its descriptor and metadata, or by MIR's properties. */
import type { MirFunction, MirProperties } from '@gpuc/ir';
import type { CodeModule } from '../../asm/module.js';
import type { AsmFunction } from '../../asm/types.js';
import { sgprsPerBlock, sharesVgprFile, vgprsPerBlock } from '../../isa/descriptor.js';
import { fieldOf } from '../../isa/launch.js';
import { hasFlatScratch } from '../../isa/occupancy.js';
import { extraSgprs } from '../../isa/syntax-facts.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { isOpen, SCRATCH_SIZE } from '../../machine/descriptor-fields.js';
import { SGPR_UNIT, vectorCounts } from './budgets.js';
import { LDS_SIZE } from './declaration.js';

export interface Resources {
  readonly isKernel: boolean;
  /** Where AGPRs share the file of the VGPRs, both kinds, and the number at which AGPRs start. */
  readonly vectors?: number;
  readonly firstAgpr?: number;
  /** As it is declared, and with vcc and the other reserved ones. */
  readonly sgprs?: number;
  readonly totalSgprs?: number;
  readonly ldsBytes?: number;
  readonly scratchBytes?: number;
  readonly spills?: Readonly<Record<string, number>>;
  /** What the compiler is told to hold the kernel to. */
  readonly mostWaves?: number;
}

/** Undeclared code is taken for a kernel only where the file declares none. */
export function assemblyResources(
  func: AsmFunction,
  subtarget: AmdgpuSubtarget,
  hasKernels: boolean,
): Resources {
  const { descriptor, kind } = func;
  const isKernel = kind === 'kernel' || (kind === 'undeclared' && !hasKernels && !isFiller(func));
  const fields = isKernel ? func.metadata?.fields : undefined;
  const sizeOf = (names: readonly string[]): number | undefined => {
    const isStated = descriptor.size > 0 && !isOpen(func, names);
    return isStated ? (fieldOf(descriptor, ...names) ?? 0) : fields?.get(names[0]);
  };
  const [vgprs, sgprs] = ['vgpr', 'sgpr'].map((file) => fields?.get(`${file}_spill_count`));
  const isCounted = vgprs !== undefined || sgprs !== undefined;
  return {
    isKernel,
    vectors: declaredVectors(func, subtarget),
    firstAgpr: sharesVgprFile(subtarget.chip) ? descriptor.get('accum_offset') : undefined,
    ...declaredSgprs(func, subtarget),
    ldsBytes: sizeOf(LDS_SIZE),
    scratchBytes: sizeOf(SCRATCH_SIZE),
    spills: isCounted ? { vgprs: vgprs ?? 0, sgprs: sgprs ?? 0 } : undefined,
  };
}

/** A compiler pads the end of a section, even of one with no code. */
function isFiller({ blocks }: AsmFunction): boolean {
  return blocks.every(({ instructions }) =>
    instructions.every(({ opcode }) => opcode === 's_nop' || opcode === 's_code_end'),
  );
}

/** Machine code keeps a count only in blocks. The metadata has it exactly, if it lies in the last. */
function exactly(rounded: number, block: number, stated: number | undefined): number {
  return Math.max(rounded - block + 1, Math.min(stated ?? rounded, rounded));
}

function isMachineCode({ module }: AsmFunction): boolean {
  return (module as CodeModule).program.readOnly !== undefined;
}

function declaredVectors(func: AsmFunction, subtarget: AmdgpuSubtarget): number | undefined {
  const { chip, waveSize } = subtarget;
  const { descriptor, metadata } = func;
  const stated = metadata?.fields.get('vgpr_count') ?? descriptor.get('workitem_vgpr_count');
  const counts = vectorCounts(descriptor, chip, waveSize);
  if (counts === undefined) return stated;
  const isRounded = isMachineCode(func) || !descriptor.has('next_free_vgpr');
  const block = vgprsPerBlock(chip, waveSize === 32);
  return isRounded ? exactly(counts.declared, block, stated) : counts.declared;
}

function declaredSgprs(
  func: AsmFunction,
  subtarget: AmdgpuSubtarget,
): Pick<Resources, 'sgprs' | 'totalSgprs'> {
  const { descriptor, metadata } = func;
  const stated = metadata?.fields.get('sgpr_count') ?? descriptor.get('wavefront_sgpr_count');
  const own = descriptor.get('next_free_sgpr');
  if (own !== undefined && !isMachineCode(func)) {
    const reserves = (name: string): boolean => descriptor.get(`reserve_${name}`) !== 0;
    const extra = reservedSgprs(subtarget, reserves('vcc'), reserves('flat_scratch'));
    return { sgprs: own, totalSgprs: own + extra };
  }
  const units = fieldOf(descriptor, 'granulated_wavefront_sgpr_count', 'compute_pgm_rsrc1_sgprs');
  const rounded = units === undefined ? own : (units + 1) * SGPR_UNIT;
  const isKept = rounded !== undefined && sgprsPerBlock(subtarget.chip) !== undefined;
  const total = isKept ? exactly(rounded, SGPR_UNIT, stated) : stated;
  return { sgprs: total, totalSgprs: total };
}

export function reservedSgprs(subtarget: AmdgpuSubtarget, vcc: boolean, scratch: boolean): number {
  const { chip } = subtarget;
  const xnack = chip.supportsXnack && subtarget.feature('xnack') !== false;
  return extraSgprs(chip, vcc, scratch && hasFlatScratch(chip), xnack);
}

export function mirResources(func: MirFunction): Resources {
  const info = (name: string): unknown => func.property('machineFunctionInfo', name);
  const numberOf = (value: unknown): number | undefined =>
    typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : undefined;
  const hasSpills = ['hasSpilledSGPRs', 'hasSpilledVGPRs'].map(info);
  const stack = (func.property('stack') ?? []) as readonly MirProperties[];
  const spilled = (isScalar: boolean): number =>
    (Array.isArray(stack) ? (stack as readonly MirProperties[]) : [])
      .filter((slot) => slot.type === 'spill-slot')
      .filter((slot) => (slot['stack-id'] === 'sgpr-spill') === isScalar)
      .reduce((sum, { size }) => sum + (numberOf(size) ?? 0) / 4, 0);
  const spills = { vgprs: spilled(false), sgprs: spilled(true) };
  // The slots of registers that went into other registers are gone once the frame is laid out.
  const isComplete =
    hasSpills[0] === String(spills.sgprs > 0) && hasSpills[1] === String(spills.vgprs > 0);
  const isCalled = /^((c|fast|cold)cc|amdgpu_(gfx|cs_chain)\w*)$/.test(func.callingConvention);
  return {
    isKernel: info('isEntryFunction') === 'true' || !isCalled || func.irFunction === undefined,
    ldsBytes: numberOf(info('ldsSize')),
    scratchBytes: numberOf(func.property('frameInfo', 'stackSize')),
    spills: isComplete ? spills : undefined,
    mostWaves: numberOf(func.attribute('amdgpu-waves-per-eu')?.split(',')[1]),
  };
}

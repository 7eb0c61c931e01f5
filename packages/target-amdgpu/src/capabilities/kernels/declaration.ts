/** What a kernel's descriptor and metadata promise. */
import { registerRange, type KernelDeclaration, type RegisterRange } from '@gpuc/ir';
import { followedDescriptor } from '../../asm/edit/budgets/index.js';
import type { AsmFunction } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import { fieldOf, launchOf, type Launch } from '../../isa/launch.js';
import { packsWorkItemIds } from '../../isa/lds.js';
import { M0, REGISTER_LIMIT, SCC, SGPR_BASE, SGPR_COUNT } from '../../isa/registers.js';
import { VCC_LO, VGPR_BASE } from '../../isa/registers.js';
import { isOpen, SCRATCH_SIZE, whyNoScratch } from '../../machine/descriptor-fields.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import { budgetsOf, vectorCounts } from './budgets.js';

/** The word of a buffer's resource that holds its size. Kernels add to the words of the address. */
export const RESOURCE_SIZE_WORD = 2;

export const LDS_SIZE = ['group_segment_fixed_size', 'workgroup_group_segment_byte_size'];
const ARGUMENT_SIZE = ['kernarg_size', 'kernarg_segment_byte_size'];
const LAUNCH_FIELD = /^(user|system|enable)_[sv]gpr_|^compute_pgm_(rsrc2|resource)/;

export function declarationOf(func: AsmFunction, subtarget: AmdgpuSubtarget): KernelDeclaration {
  const { chip, waveSize } = subtarget;
  const { descriptor, metadata } = func;
  const launch = knownLaunch(func);
  const pointer = launch?.userSgprs.get('kernarg_segment_ptr');
  const scratch = launch?.userSgprs.get('private_segment_buffer');
  // A runtime goes by one of the two, and a size of zero in a descriptor means that it is not stated.
  const bytes = isOpen(func, ARGUMENT_SIZE)
    ? undefined
    : larger(
        fieldOf(descriptor, ...ARGUMENT_SIZE) || undefined,
        metadata?.fields.get('kernarg_segment_size'),
      );
  return {
    budgets: budgetsOf(followedDescriptor(func), chip, waveSize),
    unset: launch === undefined ? [] : unsetRegisters(launch, chip),
    arguments:
      pointer === undefined || bytes === undefined
        ? undefined
        : { bytes, pointer: SGPR_BASE + pointer },
    whyNoScratch: whyNoScratch(func, chip),
    scratchMarker: scratch === undefined ? undefined : SGPR_BASE + scratch + RESOURCE_SIZE_WORD,
    mismatches: mismatchesOf(func, subtarget),
  };
}

function larger(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.max(a, b);
}

/** Undefined if a field is open, or if version 2's raw register fields are set instead. */
function knownLaunch({ descriptor, openFields = [] }: AsmFunction): Launch | undefined {
  const raw = [...descriptor.keys()].filter((name) => name.startsWith('compute_pgm_'));
  const isKnown = ![...openFields, ...raw].some((name) => LAUNCH_FIELD.test(name));
  return isKnown ? launchOf(descriptor) : undefined;
}

function unsetRegisters({ sgprCount, dimensions }: Launch, chip: Chip): RegisterRange[] {
  const firstVector = VGPR_BASE + (packsWorkItemIds(chip) ? 1 : Math.min(dimensions, 3));
  const scalars = Math.min(sgprCount, SGPR_COUNT);
  return [
    registerRange(SGPR_BASE + scalars, SGPR_COUNT - scalars),
    registerRange(VCC_LO, 2),
    registerRange(M0, 1),
    registerRange(SCC, 1),
    registerRange(firstVector, REGISTER_LIMIT - firstVector),
  ];
}

function mismatchesOf(func: AsmFunction, { chip, waveSize }: AmdgpuSubtarget): string[] {
  const { descriptor, metadata } = func;
  if (metadata === undefined) return [];
  const { fields } = metadata;
  const mismatches: string[] = [];
  const compare = (key: string, own: number | undefined): void => {
    const stated = fields.get(key);
    if (stated === undefined || own === undefined || stated === own) return;
    mismatches.push(`the metadata's ${key} is ${stated}, but the descriptor gives ${own}`);
  };
  const sizeOf = (names: readonly string[]): number | undefined =>
    isOpen(func, names) ? undefined : (fieldOf(descriptor, ...names) ?? 0);
  compare('group_segment_fixed_size', sizeOf(LDS_SIZE));
  compare('private_segment_fixed_size', sizeOf(SCRATCH_SIZE));
  compare('kernarg_segment_size', sizeOf(ARGUMENT_SIZE) || undefined);
  const isWave32 = fieldOf(descriptor, 'wavefront_size32', 'enable_wavefront_size32');
  if (isWave32 !== undefined || chip.waveSizes.length === 1) compare('wavefront_size', waveSize);
  // The descriptor's count is rounded up, so only a larger one contradicts it.
  const vgprs = vectorCounts(descriptor, chip, waveSize)?.allocated;
  if (vgprs !== undefined && (fields.get('vgpr_count') ?? 0) > vgprs) compare('vgpr_count', vgprs);
  const size = fields.get('kernarg_segment_size');
  const end = metadata.arguments.reduce(
    (most, { offset = 0, size: bytes = 0 }) => Math.max(most, offset + bytes),
    0,
  );
  if (size !== undefined && end > size) {
    mismatches.push(
      `the metadata's kernarg_segment_size is ${size}, but its arguments take ${end} bytes`,
    );
  }
  return mismatches;
}

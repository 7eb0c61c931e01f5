/** How a kernel is launched: its work-group, and what its registers start with. */
import {
  integerOf,
  isMirFunction,
  type Func,
  type MirFunction,
  type ValueTerm,
  type WorkGroup,
} from '@gpuc/ir';
import { isAsmFunction, type AsmFunction } from '../../asm/types.js';
import type { Chip } from '../../isa/chips.js';
import { fieldOf, launchOf } from '../../isa/launch.js';
import { MOST_WORK_ITEMS, PACKED_ID_BITS, packsWorkItemIds } from '../../isa/lds.js';
import { computeUnitOf } from '../../isa/occupancy.js';
import {
  isVectorRegister,
  SGPR_BASE,
  SGPR_COUNT,
  TTMP_BASE,
  VGPR_BASE,
} from '../../isa/registers.js';
import { or, shiftLeft, UNKNOWN } from '../../isa/values/terms.js';

/** What either format says of a kernel. */
export interface Declaration {
  readonly requiredSize: readonly number[] | undefined;
  readonly maximumSize: number | undefined;
  /** How many of the ids x, y and z it is given. */
  readonly dimensions: number;
  readonly ldsSize: number | undefined;
  /** The SGPRs that hold the work-group's ids: from `first`, up to but not including `end`. */
  readonly groupIds: { readonly first: number; readonly end: number } | undefined;
}

const DIMENSIONS = ['x', 'y', 'z'] as const;
/** From gfx12 the work-group's ids are in these trap registers. */
const GROUP_ID_TTMPS = [TTMP_BASE + 7, TTMP_BASE + 9];

/** Undefined unless the function is a kernel that starts at its first block alone. */
export function declarationOf(func: Func): Declaration | undefined {
  if (isMirFunction(func))
    return func.callingConvention === 'amdgpu_kernel' ? mirDeclaration(func) : undefined;
  if (!isAsmFunction(func) || func.kind === 'callable') return undefined;
  const [first, ...others] = func.entries;
  return first.block.index === 0 && others.every(({ isDead }) => isDead)
    ? assemblyDeclaration(func)
    : undefined;
}

/** Whether it has a descriptor that asks for LDS, or takes some at launch. */
export function declaresLds(func: Func): boolean {
  return isAsmFunction(func) && func.descriptor.size > 0 && assemblyDeclaration(func).ldsSize !== 0;
}

function assemblyDeclaration({ descriptor, metadata }: AsmFunction): Declaration {
  const { groupIds, dimensions } = launchOf(descriptor);
  const isDynamic = metadata?.arguments.some(
    ({ kind }) => kind === 'dynamic_shared_pointer' || kind === 'hidden_dynamic_lds_size',
  );
  const maximum = metadata?.fields.get('max_flat_workgroup_size');
  const ldsSize =
    fieldOf(descriptor, 'group_segment_fixed_size', 'workgroup_group_segment_byte_size') ?? 0;
  return {
    requiredSize: metadata?.workGroupSize,
    maximumSize: typeof maximum === 'number' ? maximum : undefined,
    dimensions,
    ldsSize: descriptor.size === 0 || isDynamic ? undefined : ldsSize,
    groupIds:
      descriptor.size === 0
        ? undefined
        : { first: SGPR_BASE + groupIds.first, end: SGPR_BASE + groupIds.end },
  };
}

function mirDeclaration(func: MirFunction): Declaration {
  const argument = (name: string): unknown =>
    func.property('machineFunctionInfo', 'argumentInfo', name, 'reg');
  const required = func.irFunction?.metadata('reqd_work_group_size')?.operands.map(integerOf);
  const maximum = Number(func.attribute('amdgpu-flat-work-group-size')?.split(',')[1]);
  const first = Number(/^\$sgpr(\d+)$/.exec(String(argument('workGroupIDX')))?.[1]);
  const ids = ['X', 'Y', 'Z'].filter((id) => argument(`workGroupID${id}`) !== undefined);
  return {
    requiredSize: required?.every((size) => size !== undefined) ? required : undefined,
    maximumSize: maximum || undefined,
    dimensions: argument('workItemIDZ') ? 3 : argument('workItemIDY') ? 2 : 1,
    // Whether a launch adds more is not recorded.
    ldsSize: undefined,
    groupIds: Number.isNaN(first)
      ? undefined
      : { first: SGPR_BASE + first, end: SGPR_BASE + first + ids.length },
  };
}

export function workGroupOf(
  declaration: Declaration,
  chip: Chip,
  given: readonly number[] | undefined,
): WorkGroup {
  const { requiredSize, maximumSize, dimensions, ldsSize } = declaration;
  const ldsCapacity = computeUnitOf(chip, true).ldsBytes;
  const exact = [requiredSize, given].find((size) => size !== undefined && fitsChip(size));
  if (exact !== undefined) {
    const [x, y = 1, z = 1] = exact;
    return { size: [x, y, z], source: 'exact', isShapeKnown: true, ldsSize, ldsCapacity };
  }
  const isBounded = maximumSize !== undefined && fitsChip([maximumSize]);
  return {
    size: [isBounded ? maximumSize : MOST_WORK_ITEMS, 1, 1],
    source: isBounded ? 'maximum' : 'default',
    isShapeKnown: dimensions === 1,
    ldsSize,
    ldsCapacity,
  };
}

function fitsChip(size: readonly number[]): boolean {
  const isCount = (count: number): boolean => Number.isInteger(count) && count > 0;
  return size.length > 0 && size.every(isCount) && size.reduce((a, b) => a * b) <= MOST_WORK_ITEMS;
}

export function initialValue(
  { dimensions, groupIds }: Declaration,
  chip: Chip,
  register: number,
): ValueTerm {
  if (isVectorRegister(register)) {
    const ids = DIMENSIONS.slice(0, dimensions).map((of): ValueTerm => ({ kind: 'id', of }));
    if (!packsWorkItemIds(chip)) return ids[register - VGPR_BASE] ?? UNKNOWN;
    return register === VGPR_BASE
      ? ids.map((id, at) => (at ? shiftLeft(id, at * PACKED_ID_BITS) : id)).reduce(or)
      : UNKNOWN;
  }
  const { first = SGPR_BASE + SGPR_COUNT, end = first } = groupIds ?? {};
  const isGroupId = (register >= first && register < end) || GROUP_ID_TTMPS.includes(register);
  // What follows the ids, such as the offset of a wave's scratch, differs between waves.
  if (!isGroupId && register >= first) return UNKNOWN;
  return {
    kind: 'opaque',
    source: isGroupId ? 'group-id' : 'argument',
    name: `initial ${register}`,
    inputs: [],
  };
}

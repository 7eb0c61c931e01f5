// The registers that a launch fills, by the fields of either kind of descriptor.

/** In the order in which they are filled from s0 on, with their sizes. */
const USER_SGPRS: readonly (readonly [string, number])[] = [
  ['private_segment_buffer', 4],
  ['dispatch_ptr', 2],
  ['queue_ptr', 2],
  ['kernarg_segment_ptr', 2],
  ['dispatch_id', 2],
  ['flat_scratch_init', 2],
  ['private_segment_size', 1],
];

/** The fields that ask for one more SGPR after the work-group's ids, in both spellings. */
const LAST_SGPRS: readonly (readonly string[])[] = [
  ['system_sgpr_workgroup_info', 'enable_sgpr_workgroup_info'],
  ['system_sgpr_private_segment_wavefront_offset', 'enable_sgpr_private_segment_wave_byte_offset'],
];

export interface Launch {
  /** The first SGPR of each value that is asked for, such as `kernarg_segment_ptr`. */
  readonly userSgprs: ReadonlyMap<string, number>;
  /** The SGPRs that hold the work-group's ids: from `first`, up to but not including `end`. */
  readonly groupIds: { readonly first: number; readonly end: number };
  /** How many SGPRs are filled in all. */
  readonly sgprCount: number;
  /** How many of the work-item's ids x, y and z it is given. */
  readonly dimensions: number;
}

/** The value of the first of these fields that the descriptor has. */
export function fieldOf(
  descriptor: ReadonlyMap<string, number>,
  ...names: readonly string[]
): number | undefined {
  return names.map((name) => descriptor.get(name)).find((value) => value !== undefined);
}

export function launchOf(descriptor: ReadonlyMap<string, number>): Launch {
  const field = (...names: readonly string[]): number | undefined => fieldOf(descriptor, ...names);
  const userSgprs = new Map<string, number>();
  let next = 0;
  for (const [name, count] of USER_SGPRS) {
    if (!field(`user_sgpr_${name}`, `enable_sgpr_${name}`)) continue;
    userSgprs.set(name, next);
    next += count;
  }
  const first = field('user_sgpr_count') ?? next + (field('user_sgpr_kernarg_preload_length') ?? 0);
  const ids = ['x', 'y', 'z'].filter(
    (id) => field(`system_sgpr_workgroup_id_${id}`, `enable_sgpr_workgroup_id_${id}`) ?? id === 'x',
  );
  const end = first + ids.length;
  return {
    userSgprs,
    groupIds: { first, end },
    sgprCount: end + LAST_SGPRS.filter((names) => field(...names)).length,
    dimensions: 1 + (field('system_vgpr_workitem_id', 'enable_vgpr_workitem_id') ?? 0),
  };
}

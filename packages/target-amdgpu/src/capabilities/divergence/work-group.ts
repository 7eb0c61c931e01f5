import { integerOf, type LlvmFunction } from '@gpuc/ir';

/** What a function's required work-group size says of the ids within one wave. */
export interface WaveShape {
  readonly singleLane: boolean;
  /** By dimension: whether all lanes have the same id. */
  readonly sharesId: readonly boolean[];
  /** How many low bits of the x id may differ; undefined if a wave may span rows. */
  readonly laneBits: number | undefined;
}

const TURNS_LANES_ON =
  /^llvm\.amdgcn\.(wwm|wqm|softwqm|strict|set\.inactive|init\.(exec|whole\.wave)|call\.whole\.wave)\b/;

/** Whole-wave and whole-quad code also runs in lanes that have no work-item. */
export function turnsLanesOn({ callingConvention, blocks }: LlvmFunction): boolean {
  if (callingConvention === 'amdgpu_gfx_whole_wave') return true;
  return blocks.some(({ instructions }) =>
    instructions.some(({ calleeName = '' }) => TURNS_LANES_ON.test(calleeName)),
  );
}

/** In x, y and z; empty if the function requires none. */
export function requiredSizeOf(func: LlvmFunction): readonly (number | undefined)[] {
  return func.metadata('reqd_work_group_size')?.operands.map(integerOf) ?? [];
}

/** The most work-items that the function allows in a group, if it says. */
export function largestSizeOf({ attributes }: LlvmFunction): number | undefined {
  const limit = /,\s*(\d+)$/.exec(attributes.get('amdgpu-flat-work-group-size') ?? '');
  return limit === null ? undefined : Number(limit[1]);
}

/** Whether it says that a group at the grid's edge may be smaller than required, and so have shorter rows. */
export function mayBeCut({ attributes }: LlvmFunction): boolean {
  return attributes.get('uniform-work-group-size') === 'false';
}

/** Only the attribute forbids such groups: without it, the runtime launches them too. */
export function isNeverCut(func: LlvmFunction): boolean {
  return func.attributes.has('uniform-work-group-size') && !mayBeCut(func);
}

export function waveShapeOf(func: LlvmFunction, waveSize: () => number): WaveShape {
  const [x, y, z] = requiredSizeOf(func);
  if (x === undefined) {
    const isOne = largestSizeOf(func) === 1;
    return { singleLane: isOne && !turnsLanesOn(func), sharesId: [], laneBits: undefined };
  }
  // Work-items fill waves in the order x, y, z.
  const wholeWavesInRow = x >= waveSize() && (x & (x - 1)) === 0 && !mayBeCut(func);
  const oneRow = y === 1 && z === 1;
  return {
    singleLane: x === 1 && oneRow && !turnsLanesOn(func),
    sharesId: [false, wholeWavesInRow || y === 1, wholeWavesInRow || z === 1],
    laneBits: wholeWavesInRow || oneRow ? Math.log2(waveSize()) : undefined,
  };
}

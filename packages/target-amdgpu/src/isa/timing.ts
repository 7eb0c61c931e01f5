import type { Chip } from './chips.js';
import type { OpcodeInfo } from './opcodes/index.js';

/** Typical cycles until a counter is decremented, on any chip. They only rank waits by their stall. */
export const COMPLETION_CYCLES = { vectorMemory: 300, scalarMemory: 48, lds: 32 } as const;

type Speed =
  | 'scalar'
  | 'vector'
  | 'convert'
  | 'multiply'
  | 'shift64'
  | 'transcendental'
  | 'double'
  | 'transcendental64'
  | 'divide'
  | 'matrix'
  | 'lds'
  | 'vectorMemory'
  | 'branch';

const gcn: Readonly<Record<Speed, number>> = {
  scalar: 1,
  vector: 1,
  convert: 4,
  multiply: 4,
  shift64: 2,
  transcendental: 4,
  double: 8,
  transcendental64: 16,
  divide: 16,
  matrix: 16,
  lds: 5,
  vectorMemory: 80,
  branch: 8,
};
const rdna1: typeof gcn = {
  scalar: 2,
  vector: 5,
  convert: 5,
  multiply: 8,
  shift64: 6,
  transcendental: 10,
  double: 22,
  transcendental64: 24,
  divide: 5,
  matrix: 16,
  lds: 20,
  vectorMemory: 320,
  branch: 32,
};

/** Latencies in cycles, as llvm-mca reports them for gfx900, gfx90a, gfx1030 and gfx1100. */
const CYCLES: Readonly<Record<Chip['timing'], typeof gcn>> = {
  gcn,
  cdna: { ...gcn, multiply: 1, shift64: 1, double: 1, transcendental64: 4, divide: 1 },
  rdna1,
  rdna3: { ...rdna1, double: 38, transcendental64: 40 },
};

const VECTOR_SPEEDS: readonly (readonly [RegExp, Speed])[] = [
  [/_f64/, 'double'],
  [/^v_div_(scale|fmas)_/, 'divide'],
  [/^v_cvt_(?!pk)/, 'convert'],
  [/^v_(mul_(lo|hi)_[iu]32$|mad_(co_)?[iu]64)/, 'multiply'],
  [/^v_(lshl|lshr|ashr|cmp)\w*_[biu]64/, 'shift64'],
];

function vectorSpeedOf(info: OpcodeInfo): Speed {
  if (info.class === 'matrix') return 'matrix';
  if (info.class === 'transcendental')
    return info.name.includes('_f64') ? 'transcendental64' : 'transcendental';
  return VECTOR_SPEEDS.find(([pattern]) => pattern.test(info.name))?.[1] ?? 'vector';
}

function speedOf(info: OpcodeInfo): Speed {
  const { unit, flow } = info;
  if (flow !== 'next') return 'branch';
  if (unit === 'valu') return vectorSpeedOf(info);
  if (unit === 'ds' || unit === 'ldsdir' || unit === 'smem') return 'lds';
  return unit === 'salu' || unit === 'control' || unit === 'pseudo' ? 'scalar' : 'vectorMemory';
}

export function cyclesOf(info: OpcodeInfo, { timing }: Chip): number {
  return info.unit === 'meta' ? 0 : CYCLES[timing][speedOf(info)];
}

export function takenBranchCycles({ timing }: Chip): number {
  return CYCLES[timing].branch;
}

/** Before gfx10 a wave issues on every fourth cycle, and the table counts those turns. */
export function cyclesPerTurn({ generation }: Chip): number {
  return generation < 10 ? 4 : 1;
}

/** The turns for which a vector instruction keeps its wave from issuing. */
export function vectorTurnsOf(info: OpcodeInfo, chip: Chip, waveSize: number): number {
  if (info.class === 'matrix') return 1;
  const table = CYCLES[chip.timing];
  // RDNA's latencies hold the depth of its pipeline, and its SIMDs take a wave of 64 in two halves.
  const turns = Math.max(table[vectorSpeedOf(info)] - table.vector + 1, 1);
  return chip.generation < 10 ? turns : (turns * waveSize) / 32;
}

/** From the operations per cycle that AMD states: RDNA 4 doubles RDNA 3's, and again for 8 bits. */
export function wmmaCyclesOf({ name }: OpcodeInfo, { generation }: Chip): number {
  if (generation < 12) return name.includes('_iu4') ? 16 : 32;
  return /_(iu[48]|[bf][fp]8)/.test(name) ? 8 : 16;
}

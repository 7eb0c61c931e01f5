import { didYouMean, GpucError } from '@gpuc/ir';

/** A chip, with the traits that vary between chips. A new chip is a new row. */
export interface Chip {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly family: string;
  /** The major version of its instruction set: 6 to 12. */
  readonly generation: number;
  /** The default first. */
  readonly waveSizes: readonly (32 | 64)[];
  /** Which counters it has: `gfx6` vm, exp and lgkm; `gfx9` a wider vm; `gfx10` adds vs... */
  readonly counters: 'gfx6' | 'gfx9' | 'gfx10' | 'gfx11' | 'gfx12' | 'gfx1250';
  /** Accumulation registers and the matrix instructions that use them. */
  readonly hasAgprs: boolean;
  /** Tuples of vector registers must start at an even register. */
  readonly alignsVectorTuples: boolean;
  /** It can replay a faulting access, so `xnack` may be on. */
  readonly supportsXnack: boolean;
  /** A wave may reach a barrier with memory operations pending. */
  readonly barrierBacksOff: boolean;
  /** Issue stalls at a full counter, so enough younger operations prove an older one done. */
  readonly stallsAtFullCounter: boolean;
  /** Vector stores and atomics hold their data registers under expcnt. */
  readonly storesHoldData: boolean;
  /** A scalar load that completes can corrupt vccz. */
  readonly scalarLoadCorruptsVccz: boolean;
  /** Writing half of vcc leaves vccz stale. */
  readonly partialVccWriteLeavesVccz: boolean;
  readonly hasScalarStores: boolean;
  /** Some samples may complete as plain loads do. */
  readonly pointSampleAcceleration: boolean;
  /** DS instructions check their address against m0. */
  readonly dsReadsM0: boolean;
  /** `v_cmpx` writes a scalar destination as well as exec. */
  readonly cmpxWritesScalar: boolean;
  /** Flat instructions mishandle an immediate offset. */
  readonly flatOffsetBug: boolean;
  /** `v_lshl_add_u64` adds 64 bits at once. */
  readonly hasWideVectorAdd: boolean;
  /** The most instructions that an `s_clause` may cover; 0 without that instruction. */
  readonly maxClauseLength: number;
  readonly hasDelayAlu: boolean;
  /** The most VGPRs that a wave of 32 may use without costing occupancy; 0 if none can be released. */
  readonly freeVgprs: number;
  /** How a branch that is added to finished code keeps the ends of a hazard apart. */
  readonly shortcutSpacing: 'nops' | 'none' | 'dependency-wait' | 'unsafe';
  /** Which table of latencies fits it. */
  readonly timing: 'gcn' | 'cdna' | 'rdna1' | 'rdna3';
}

type Traits = Omit<Chip, 'name' | 'aliases'>;

const gfx6: Traits = {
  family: 'GCN 1',
  generation: 6,
  waveSizes: [64],
  counters: 'gfx6',
  hasAgprs: false,
  alignsVectorTuples: false,
  supportsXnack: false,
  barrierBacksOff: false,
  stallsAtFullCounter: false,
  storesHoldData: true,
  scalarLoadCorruptsVccz: true,
  partialVccWriteLeavesVccz: true,
  hasScalarStores: false,
  pointSampleAcceleration: false,
  dsReadsM0: true,
  cmpxWritesScalar: true,
  flatOffsetBug: false,
  hasWideVectorAdd: false,
  maxClauseLength: 0,
  hasDelayAlu: false,
  freeVgprs: 0,
  shortcutSpacing: 'nops',
  timing: 'gcn',
};
const gfx7: Traits = { ...gfx6, family: 'GCN 2', generation: 7, storesHoldData: false };
const gfx8: Traits = {
  ...gfx7,
  family: 'GCN 3',
  generation: 8,
  scalarLoadCorruptsVccz: false,
  hasScalarStores: true,
};
const gfx8Apu: Traits = { ...gfx8, supportsXnack: true };
const gfx9: Traits = {
  ...gfx8Apu,
  family: 'GCN 5',
  generation: 9,
  counters: 'gfx9',
  dsReadsM0: false,
};
const cdna1: Traits = { ...gfx9, family: 'CDNA 1', hasAgprs: true };
const cdna2: Traits = {
  ...cdna1,
  family: 'CDNA 2',
  timing: 'cdna',
  alignsVectorTuples: true,
  barrierBacksOff: true,
};
const cdna3: Traits = {
  ...cdna2,
  family: 'CDNA 3',
  hasWideVectorAdd: true,
  stallsAtFullCounter: true,
};
const cdna4: Traits = { ...cdna3, family: 'CDNA 4' };
const rdna1: Traits = {
  ...gfx9,
  family: 'RDNA 1',
  shortcutSpacing: 'unsafe',
  timing: 'rdna1',
  generation: 10,
  waveSizes: [32, 64],
  counters: 'gfx10',
  barrierBacksOff: true,
  partialVccWriteLeavesVccz: false,
  cmpxWritesScalar: false,
  flatOffsetBug: true,
  maxClauseLength: 63,
};
const rdna2: Traits = {
  ...rdna1,
  family: 'RDNA 2',
  shortcutSpacing: 'none',
  supportsXnack: false,
  hasScalarStores: false,
  flatOffsetBug: false,
};
const rdna3: Traits = {
  ...rdna2,
  family: 'RDNA 3',
  shortcutSpacing: 'dependency-wait',
  timing: 'rdna3',
  generation: 11,
  counters: 'gfx11',
  maxClauseLength: 32,
  hasDelayAlu: true,
  freeVgprs: 64,
};
const rdna35: Traits = { ...rdna3, family: 'RDNA 3.5' };
const rdna4: Traits = { ...rdna3, family: 'RDNA 4', generation: 12, counters: 'gfx12' };
const gfx125: Traits = {
  ...rdna4,
  family: 'GFX 12.5',
  shortcutSpacing: 'unsafe',
  hasWideVectorAdd: true,
  waveSizes: [32],
  counters: 'gfx1250',
  alignsVectorTuples: true,
  supportsXnack: true,
  maxClauseLength: 63,
};

/** Chips that share their traits; each is its name, then its aliases after slashes. */
const ROWS: readonly (readonly [string, Traits])[] = [
  ['gfx600/tahiti gfx601/pitcairn/verde gfx602/hainan/oland', gfx6],
  ['gfx700/kaveri gfx701/hawaii gfx702 gfx703/kabini/mullins gfx704/bonaire gfx705', gfx7],
  ['gfx802/iceland/tonga gfx803/fiji/polaris10/polaris11 gfx805/tongapro', gfx8],
  ['gfx801/carrizo gfx810/stoney', gfx8Apu],
  ['gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c gfx9-generic', gfx9],
  ['gfx908', cdna1],
  ['gfx90a', cdna2],
  ['gfx940 gfx941 gfx942 gfx9-4-generic', cdna3],
  ['gfx950', cdna4],
  ['gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic', rdna1],
  ['gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic', rdna2],
  ['gfx1100 gfx1101', { ...rdna3, freeVgprs: 96 }],
  ['gfx1102 gfx1103', rdna3],
  // Generic code must be right on every chip that it covers.
  ['gfx11-generic', { ...rdna3, pointSampleAcceleration: true }],
  ['gfx1150 gfx1152', { ...rdna35, pointSampleAcceleration: true }],
  ['gfx1151', { ...rdna35, pointSampleAcceleration: true, freeVgprs: 96 }],
  ['gfx1153', rdna35],
  ['gfx1200 gfx1201 gfx12-generic', { ...rdna4, freeVgprs: 96 }],
  ['gfx1250 gfx1251', gfx125],
];

export const chips: readonly Chip[] = ROWS.flatMap(([names, traits]) =>
  names.split(' ').map((spelling) => {
    const [name, ...aliases] = spelling.split('/');
    return { name, aliases, ...traits };
  }),
);

export function findChip(name: string): Chip | undefined {
  return chips.find((chip) => chip.name === name || chip.aliases.includes(name));
}

/** A chip with the features that its target id sets, as in `gfx90a:sramecc+:xnack-`. */
export interface TargetId {
  /** Undefined for LLVM's `generic`, which names no hardware. */
  readonly chip: Chip | undefined;
  /** In `--mattr`'s spelling. */
  readonly features: readonly string[];
}

export function parseTargetId(id: string): TargetId {
  // Code objects before version 4 spell it `gfx906+xnack+sram-ecc`.
  const [head, ...settings] = id.split(':');
  const [name, ...enabled] = head.split('+');
  const chip = findChip(name);
  if (chip === undefined && !['', 'generic', 'generic-hsa'].includes(name)) {
    const names = chips.flatMap((known) => [known.name, ...known.aliases]);
    const message = `unknown AMDGPU chip '${name}'${didYouMean(name, names)}`;
    throw new GpucError('target', message, undefined, [{ message: "'gpuc targets' lists them" }]);
  }
  const features = enabled.map((feature) => `+${feature.replace('-', '')}`);
  for (const setting of settings) {
    if (!/^(xnack|sramecc)[+-]$/.test(setting)) {
      const expected = 'expected xnack or sramecc, then + or -';
      throw new GpucError('target', `bad setting '${setting}' in '${id}': ${expected}`);
    }
    features.push(setting.slice(-1) + setting.slice(0, -1));
  }
  return { chip, features };
}

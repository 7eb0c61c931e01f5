import { didYouMean, GpucError } from '@gpuc/ir';

/** A chip, with the traits that vary between chips. A new chip is a new row. */
export interface Chip {
  readonly name: string;
  readonly aliases: readonly string[];
  /** Its number in the flags of a code object's header. */
  readonly elfNumber: number;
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
  /** `s_waitcnt` for all counters, an opcode for each counter, or both. */
  readonly waitOpcodes: 'combined' | 'both' | 'single';
  /** `v_interp_*` has a field that waits on expcnt. */
  readonly interpolationWaits: boolean;
  /** The route that a flat access does not take may count it off early. */
  readonly flatCountsEarly: boolean;
  /** Vector loads of one kind write their registers in order, so one may overwrite another's. */
  readonly loadsWriteInOrder: boolean;
  /** A kernel's descriptor says whether samples and loads return in order. */
  readonly hasMemOrderedBit: boolean;
  /** The message that ends a geometry shader must follow its memory operations. */
  readonly gsDoneNeedsWait: boolean;
  /** A wait may be there to protect a write of an SGPR that a memory access reads. */
  readonly waitsGuardScalarWrites: boolean;
  /** A wait that is already met may still end a hazard between instructions. */
  readonly waitsMayCureHazards: boolean;
  /** Vector stores and atomics hold their data registers under expcnt. */
  readonly storesHoldData: boolean;
  /** A scalar load that completes can corrupt vccz. */
  readonly scalarLoadCorruptsVccz: boolean;
  /** Writing half of vcc leaves vccz stale. */
  readonly partialVccWriteLeavesVccz: boolean;
  readonly hasScalarStores: boolean;
  /** Some samples may complete as plain loads do. */
  readonly pointSampleAcceleration: boolean;
  /** Registers hold the flat addresses at which LDS and scratch memory start. */
  readonly hasApertureRegisters: boolean;
  /** DS instructions check their address against m0. */
  readonly dsReadsM0: boolean;
  /** A DS instruction with two addresses needs each aligned to its data. */
  readonly dsPairsNeedAlignment: boolean;
  /** `v_cmpx` writes a scalar destination as well as exec. */
  readonly cmpxWritesScalar: boolean;
  /** The least and the greatest immediate offset of a flat access, and of a global one. */
  readonly flatOffsets: readonly [number, number];
  readonly globalOffsets: readonly [number, number];
  /** The bytes that one step of a scalar load's offset stands for. */
  readonly scalarOffsetUnit: 1 | 4;
  readonly hasBufferDwordx3: boolean;
  readonly hasScalarDwordx3: boolean;
  /** How the formats of typed buffers are numbered; `split` has a data and a number format. */
  readonly bufferFormats: 'split' | 'gfx10' | 'gfx11';
  /** `v_add_u32` has no carry-out. */
  readonly hasCarrylessAdd: boolean;
  /** The two-word form of a vector instruction may have a literal, and may have DPP. */
  readonly longFormTakesLiteral: boolean;
  readonly hasLongDpp: boolean;
  /** A dual instruction may take three words. */
  readonly hasLongDual: boolean;
  /** A literal may take two words. */
  readonly hasWideLiterals: boolean;
  /** LLVM can disassemble its code. */
  readonly hasDisassembler: boolean;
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

type Traits = Omit<Chip, 'name' | 'aliases' | 'elfNumber'>;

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
  waitOpcodes: 'combined',
  interpolationWaits: false,
  flatCountsEarly: true,
  loadsWriteInOrder: true,
  hasMemOrderedBit: false,
  gsDoneNeedsWait: true,
  waitsGuardScalarWrites: false,
  waitsMayCureHazards: false,
  storesHoldData: true,
  scalarLoadCorruptsVccz: true,
  partialVccWriteLeavesVccz: true,
  hasScalarStores: false,
  pointSampleAcceleration: false,
  hasApertureRegisters: false,
  dsReadsM0: true,
  dsPairsNeedAlignment: false,
  cmpxWritesScalar: true,
  flatOffsets: [0, 0],
  globalOffsets: [0, 0],
  scalarOffsetUnit: 4,
  hasBufferDwordx3: false,
  hasScalarDwordx3: false,
  bufferFormats: 'split',
  hasCarrylessAdd: false,
  longFormTakesLiteral: false,
  hasLongDpp: false,
  hasLongDual: false,
  hasWideLiterals: false,
  hasDisassembler: false,
  hasWideVectorAdd: false,
  maxClauseLength: 0,
  hasDelayAlu: false,
  freeVgprs: 0,
  shortcutSpacing: 'nops',
  timing: 'gcn',
};
const gfx7: Traits = {
  ...gfx6,
  family: 'GCN 2',
  generation: 7,
  hasBufferDwordx3: true,
  storesHoldData: false,
};
const gfx8: Traits = {
  ...gfx7,
  family: 'GCN 3',
  generation: 8,
  scalarOffsetUnit: 1,
  hasDisassembler: true,
  scalarLoadCorruptsVccz: false,
  hasScalarStores: true,
};
const gfx8Apu: Traits = { ...gfx8, supportsXnack: true };
const gfx9: Traits = {
  ...gfx8Apu,
  family: 'GCN 5',
  generation: 9,
  flatOffsets: [0, 4095],
  globalOffsets: [-4096, 4095],
  hasCarrylessAdd: true,
  counters: 'gfx9',
  hasApertureRegisters: true,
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
  waitOpcodes: 'both',
  flatCountsEarly: false,
  hasMemOrderedBit: true,
  waitsGuardScalarWrites: true,
  waitsMayCureHazards: true,
  barrierBacksOff: true,
  partialVccWriteLeavesVccz: false,
  cmpxWritesScalar: false,
  // Flat instructions mishandle an immediate offset.
  flatOffsets: [0, 0],
  globalOffsets: [-2048, 2047],
  bufferFormats: 'gfx10',
  longFormTakesLiteral: true,
  maxClauseLength: 63,
};
const rdna2: Traits = {
  ...rdna1,
  family: 'RDNA 2',
  shortcutSpacing: 'none',
  supportsXnack: false,
  hasScalarStores: false,
  flatOffsets: [0, 2047],
};
const rdna3: Traits = {
  ...rdna2,
  family: 'RDNA 3',
  shortcutSpacing: 'dependency-wait',
  timing: 'rdna3',
  generation: 11,
  flatOffsets: [0, 4095],
  globalOffsets: [-4096, 4095],
  bufferFormats: 'gfx11',
  hasLongDpp: true,
  counters: 'gfx11',
  interpolationWaits: true,
  gsDoneNeedsWait: false,
  waitsGuardScalarWrites: false,
  maxClauseLength: 32,
  hasDelayAlu: true,
  freeVgprs: 64,
};
const rdna35: Traits = { ...rdna3, family: 'RDNA 3.5' };
const rdna4: Traits = {
  ...rdna3,
  family: 'RDNA 4',
  generation: 12,
  flatOffsets: [-(2 ** 23), 2 ** 23 - 1],
  globalOffsets: [-(2 ** 23), 2 ** 23 - 1],
  hasScalarDwordx3: true,
  counters: 'gfx12',
  waitOpcodes: 'single',
  loadsWriteInOrder: false,
  hasMemOrderedBit: false,
  waitsMayCureHazards: false,
};
const gfx125: Traits = {
  ...rdna4,
  family: 'GFX 12.5',
  shortcutSpacing: 'unsafe',
  hasWideVectorAdd: true,
  waveSizes: [32],
  counters: 'gfx1250',
  hasLongDual: true,
  hasWideLiterals: true,
  alignsVectorTuples: true,
  supportsXnack: true,
  maxClauseLength: 63,
};

/** Each chip's ELF number, its name followed by its aliases, and its traits. */
const ROWS: readonly (readonly [number, string, Traits])[] = [
  [0x20, 'gfx600 tahiti', gfx6],
  [0x21, 'gfx601 pitcairn verde', gfx6],
  [0x3a, 'gfx602 hainan oland', gfx6],
  [0x22, 'gfx700 kaveri', gfx7],
  [0x23, 'gfx701 hawaii', gfx7],
  [0x24, 'gfx702', gfx7],
  [0x25, 'gfx703 kabini mullins', gfx7],
  [0x26, 'gfx704 bonaire', gfx7],
  [0x3b, 'gfx705', gfx7],
  [0x29, 'gfx802 iceland tonga', gfx8],
  [0x2a, 'gfx803 fiji polaris10 polaris11', gfx8],
  [0x3c, 'gfx805 tongapro', gfx8],
  [0x28, 'gfx801 carrizo', gfx8Apu],
  [0x2b, 'gfx810 stoney', gfx8Apu],
  [0x2c, 'gfx900', gfx9],
  [0x2d, 'gfx902', gfx9],
  [0x2e, 'gfx904', gfx9],
  [0x2f, 'gfx906', gfx9],
  [0x31, 'gfx909', gfx9],
  [0x32, 'gfx90c', gfx9],
  [0x51, 'gfx9-generic', gfx9],
  [0x30, 'gfx908', cdna1],
  [0x3f, 'gfx90a', cdna2],
  [0x40, 'gfx940', cdna3],
  [0x4b, 'gfx941', cdna3],
  [0x4c, 'gfx942', cdna3],
  [0x5f, 'gfx9-4-generic', cdna3],
  [0x4f, 'gfx950', cdna4],
  [0x33, 'gfx1010', rdna1],
  [0x34, 'gfx1011', rdna1],
  [0x35, 'gfx1012', rdna1],
  [0x42, 'gfx1013', rdna1],
  [0x52, 'gfx10-1-generic', rdna1],
  [0x36, 'gfx1030', rdna2],
  [0x37, 'gfx1031', rdna2],
  [0x38, 'gfx1032', rdna2],
  [0x39, 'gfx1033', rdna2],
  [0x3e, 'gfx1034', rdna2],
  [0x3d, 'gfx1035', rdna2],
  [0x45, 'gfx1036', rdna2],
  [0x53, 'gfx10-3-generic', rdna2],
  [0x41, 'gfx1100', { ...rdna3, freeVgprs: 96 }],
  [0x46, 'gfx1101', { ...rdna3, freeVgprs: 96 }],
  [0x47, 'gfx1102', rdna3],
  [0x44, 'gfx1103', rdna3],
  // Generic code must be right on every chip that it covers.
  [0x54, 'gfx11-generic', { ...rdna3, pointSampleAcceleration: true }],
  [0x43, 'gfx1150', { ...rdna35, pointSampleAcceleration: true }],
  [0x55, 'gfx1152', { ...rdna35, pointSampleAcceleration: true }],
  [0x4a, 'gfx1151', { ...rdna35, pointSampleAcceleration: true, freeVgprs: 96 }],
  [0x58, 'gfx1153', rdna35],
  [0x48, 'gfx1200', { ...rdna4, freeVgprs: 96 }],
  [0x4e, 'gfx1201', { ...rdna4, freeVgprs: 96 }],
  [0x59, 'gfx12-generic', { ...rdna4, freeVgprs: 96 }],
  [0x49, 'gfx1250', { ...gfx125, dsPairsNeedAlignment: true }],
  [0x5a, 'gfx1251', gfx125],
];

export const chips: readonly Chip[] = ROWS.map(([elfNumber, names, traits]) => {
  const [name, ...aliases] = names.split(' ');
  return { name, aliases, elfNumber, ...traits };
});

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

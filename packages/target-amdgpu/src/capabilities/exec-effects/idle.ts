import type { IdleBehaviour } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import type { OpcodeInfo, Operation } from '../../isa/opcodes/index.js';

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
export const CYCLES: Readonly<Record<Chip['timing'], typeof gcn>> = {
  gcn,
  cdna: { ...gcn, multiply: 1, shift64: 1, double: 1, transcendental64: 4, divide: 1 },
  rdna1,
  rdna3: { ...rdna1, double: 38, transcendental64: 40 },
};

const VECTOR_SPEEDS: readonly (readonly [RegExp, Speed])[] = [
  [/^v_(s?mfmac?|s?wmmac?)_/, 'matrix'],
  [/^v_(rcp|rsq|sqrt)_f64/, 'transcendental64'],
  [/^v_(rcp|rsq|sqrt|exp|log|sin|cos|tanh)_/, 'transcendental'],
  [/_f64/, 'double'],
  [/^v_div_(scale|fmas)_/, 'divide'],
  [/^v_cvt_(?!pk)/, 'convert'],
  [/^v_(mul_(lo|hi)_[iu]32$|mad_(co_)?[iu]64)/, 'multiply'],
  [/^v_(lshl|lshr|ashr|cmp)\w*_[biu]64/, 'shift64'],
];

function speedOf({ unit, name, flow }: OpcodeInfo): Speed {
  if (flow !== 'next') return 'branch';
  if (unit === 'valu') return VECTOR_SPEEDS.find(([test]) => test.test(name))?.[1] ?? 'vector';
  if (unit === 'ds' || unit === 'ldsdir' || unit === 'smem') return 'lds';
  return unit === 'salu' || unit === 'control' || unit === 'pseudo' ? 'scalar' : 'vectorMemory';
}

const EFFECTS: Readonly<Partial<Record<Operation, string>>> = {
  barrier: 'takes part in a barrier',
  gws: 'takes part in a barrier',
  message: 'sends a message',
  export: 'exports',
  state: "changes the wave's state",
  kill: 'kills lanes',
  cache: 'works on a cache',
  'inline-asm': 'is inline assembly',
};

/** State that bears only on timing. */
const HARMLESS_STATE = /^s_(sleep|setprio)$/;
const LANE_ACCESS = /^v_(read|readfirst|write)lane_|^si_(spill_s\d|restore_s32)/;

function effectOf(info: OpcodeInfo): string | undefined {
  const { name, unit, operation, flow } = info;
  if (flow === 'call') return 'calls a function';
  if (flow === 'return' || flow === 'end') return 'leaves the function';
  if (flow === 'indirect') return 'jumps to a computed address';
  if (LANE_ACCESS.test(name)) return 'reaches a lane whether it is on or off';
  if (/^v_set_inactive/.test(name)) return 'writes the lanes that are off';
  if (/^v_(s?mfmac?|s?wmmac?)_/.test(name)) return 'runs in every lane, whatever exec holds';
  if (/_tr(\d+)?_/.test(name) && info.loads) return 'needs every lane to be on';
  if (unit === 'smem' && info.stores) return 'stores from the scalar unit';
  if (unit === 'smem' && info.loads) return 'loads from an address that may be invalid';
  if (unit === 'tensor') return 'moves a tensor';
  if (info.gds && info.sideEffects) return 'works on GDS for the whole wave';
  if (HARMLESS_STATE.test(name)) return undefined;
  return EFFECTS[operation] ?? (unit === 'pseudo' && info.sideEffects ? 'has effects' : undefined);
}

function costOf({ unit, operation, name }: OpcodeInfo): IdleBehaviour['cost'] {
  if (operation === 'wait' || name === 's_sleep') return 'wait';
  if (unit === 'meta') return 'none';
  const computes = unit === 'salu' || unit === 'valu' || unit === 'control' || unit === 'pseudo';
  return computes ? 'alu' : 'memory';
}

export function idleBehaviour(info: OpcodeInfo, { timing }: Chip): IdleBehaviour {
  const cost = costOf(info);
  const cycles = cost === 'none' ? 0 : CYCLES[timing][speedOf(info)];
  const effect = effectOf(info);
  const onlyReads =
    (info.unit === 'smem' && info.operation === 'load') || /^v_read/.test(info.name);
  return { effect, mayBeLeftOut: effect === undefined || onlyReads, cost, cycles };
}

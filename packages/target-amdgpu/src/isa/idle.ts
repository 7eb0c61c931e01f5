// What an instruction does when it runs with no lane on.
import type { IdleBehaviour } from '@gpuc/ir';
import type { Chip } from './chips.js';
import type { OpcodeInfo, Operation } from './opcodes/index.js';
import { cyclesOf } from './timing.js';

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
/** LLVM spills SGPRs into lanes of a VGPR. */
const SCALAR_SPILL = /^si_(spill_s\d|restore_s32)/;

function effectOf(info: OpcodeInfo): string | undefined {
  const { name, unit, operation, flow } = info;
  if (flow === 'call') return 'calls a function';
  if (flow === 'return' || flow === 'end') return 'leaves the function';
  if (flow === 'indirect') return 'jumps to a computed address';
  if (info.class === 'read-lane' || info.class === 'write-lane' || SCALAR_SPILL.test(name))
    return 'reaches a lane whether it is on or off';
  if (info.class === 'set-inactive') return 'writes the lanes that are off';
  if (info.class === 'matrix') return 'runs in every lane, whatever exec holds';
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

export function idleBehaviour(info: OpcodeInfo, chip: Chip): IdleBehaviour {
  const effect = effectOf(info);
  const onlyReads =
    (info.unit === 'smem' && info.operation === 'load') || info.class === 'read-lane';
  return {
    effect,
    mayBeLeftOut: effect === undefined || onlyReads,
    cost: costOf(info),
    cycles: cyclesOf(info, chip),
  };
}

// Which instructions reach the vector registers of lanes that are off.
import type { IdleLaneAccess } from '@gpuc/ir';
import { usesNeighbours } from './lanes.js';
import type { OpcodeInfo } from './opcodes/index.js';

const RUNNING_ONLY: IdleLaneAccess = { reads: false, writes: 'none' };
const READS: IdleLaneAccess = { reads: true, writes: 'none' };
const EVERY_LANE: IdleLaneAccess = { reads: true, writes: 'all' };
export const ANY_LANE: IdleLaneAccess = { reads: true, writes: 'some' };

/** LLVM's stand-ins that treat lanes as a move does, or touch no vector register themselves. */
const LANEWISE_PSEUDO = /^(copy$|av_mov_|si_(call|return|tcreturn|indirect_|kill_|pc_add)|adjcall)/;

export function idleLaneAccessOf(info: OpcodeInfo): IdleLaneAccess {
  if (info.class === 'matrix') return EVERY_LANE;
  if (info.class === 'write-lane' || info.class === 'set-inactive') return ANY_LANE;
  if (info.unit === 'pseudo') return LANEWISE_PSEUDO.test(info.name) ? RUNNING_ONLY : ANY_LANE;
  if (info.name.includes('_wwm_')) return ANY_LANE;
  // With no lane on, work on GDS for the whole wave takes its data from the first lane.
  return info.crossLane || info.gds || usesNeighbours(info) ? READS : RUNNING_ONLY;
}

/** For a branch on exec: whether it is taken when no lane is on. Undefined for any other opcode. */
export function isTakenWhenIdle({ name }: OpcodeInfo): boolean | undefined {
  return name === 's_cbranch_execz' ? true : name === 's_cbranch_execnz' ? false : undefined;
}

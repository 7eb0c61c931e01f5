import type { LlvmFunction, LlvmInstruction, LlvmValue } from '@gpuc/ir';
import { constantValue, type LaneValue } from './evaluate.js';

/** Where a wave lies in its work-group. By default it is the first, and in one long row. */
export interface WavePlace {
  readonly workGroupSize?: readonly [x: number, y: number, z: number];
  /** Its number. Work-items fill waves row by row. */
  readonly wave?: number;
}

/** What a call that depends on the lane's place alone gives it; undefined for any other call. */
export function idOf(
  callee: string,
  [mask, base]: readonly LaneValue[],
  lane: number,
  waveSize: number,
  { workGroupSize: [columns, rows] = [Infinity, 1, 1], wave = 0 }: WavePlace,
): bigint | undefined {
  const item = wave * waveSize + lane;
  const row = Math.floor(item / columns);
  switch (callee) {
    case 'llvm.amdgcn.workitem.id.x':
      return BigInt(item % columns);
    case 'llvm.amdgcn.workitem.id.y':
      return BigInt(row % rows);
    case 'llvm.amdgcn.workitem.id.z':
      return BigInt(Math.floor(row / rows));
    case 'llvm.amdgcn.mbcnt.lo':
      return countBelow(mask, Math.min(lane, 32), base);
    case 'llvm.amdgcn.mbcnt.hi':
      return countBelow(mask, Math.max(lane - 32, 0), base);
    default:
      return undefined;
  }
}

function countBelow(mask: LaneValue, limit: number, base: LaneValue): bigint | undefined {
  if (typeof mask !== 'bigint' || typeof base !== 'bigint') return undefined;
  const ones = BigInt.asUintN(limit, mask).toString(2).replaceAll('0', '').length;
  return BigInt.asUintN(32, base + BigInt(ones));
}

/** The function of the module that a lane calls, by name or through a pointer. */
export function calledFunction(
  { callee, block }: LlvmInstruction,
  valueOf: (value: LlvmValue) => LaneValue,
): LlvmFunction | undefined {
  if (callee === undefined || callee.kind === 'asm') return undefined;
  if (callee.kind === 'global') return callee.definition;
  const address = valueOf(callee);
  return block.function.module.functions.find(({ global }) => constantValue(global) === address);
}

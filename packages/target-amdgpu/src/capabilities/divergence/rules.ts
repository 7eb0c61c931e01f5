import type { DivergenceRule } from '@gpuc/ir';

export const FOLLOWS: DivergenceRule = { kind: 'operands' };
export const UNIFORM: DivergenceRule = { kind: 'uniform' };

export function source(reason: string): DivergenceRule {
  return { kind: 'source', reason };
}

export const ATOMIC = source(
  'lanes take turns in an atomic operation, and each gets its own result',
);
export const CROSS_LANE = source('it moves data between lanes');
export const INACTIVE_LANES = source('it writes the lanes that are off');
export const MAY_ADD_LANE: DivergenceRule = {
  kind: 'source',
  reason: "its descriptor may add the lane's number to the address",
  presumed: true,
};
export const LANE_NUMBER = source("it depends on the lane's place in the wave");
export const LANE_BIT = source('each lane reads its own bit of a mask');
export const CALL = source('a call may return anything to each lane');
export const VECTOR_ASM = source('inline assembly may write anything to a vector register');
export const PRIVATE_LOAD = source("it loads from private memory, which is each lane's own");
export const FLAT_LOAD = source(
  "a flat address may point into private memory, which is each lane's own",
);

export const FLAT_SPACE = 0;
export const PRIVATE_SPACE = 5;
export const GLOBAL_SPACES: readonly number[] = [1, 4, 6];

/** Undefined where all lanes read the same from one address. */
export function loadFrom(addressSpace: number): DivergenceRule | undefined {
  if (addressSpace === PRIVATE_SPACE) return PRIVATE_LOAD;
  return addressSpace === FLAT_SPACE ? FLAT_LOAD : undefined;
}

import type { LaneValue } from './evaluate.js';

/** A call as one lane sees it. */
export interface LaneCall {
  readonly lane: number;
  readonly waveSize: number;
  readonly inputs: readonly LaneValue[];
  /** The inputs of each lane that is on, by lane, ascending. */
  readonly active: ReadonlyMap<number, readonly LaneValue[]>;
  /** What a lane that is off happens to hold in the register. */
  stale(lane: number): LaneValue;
}

type Semantics = (call: LaneCall) => LaneValue;

const laneAt = ({ waveSize }: LaneCall, index: LaneValue): number => Number(index ?? 0) % waveSize;

/** Reads an input in another lane, whether that is on or off. */
function fetch(call: LaneCall, lane: number, input: number): LaneValue {
  const inputs = call.active.get(lane);
  return inputs === undefined ? call.stale(lane) : inputs[input];
}

function firstInputs({ active }: LaneCall): bigint[] {
  return [...active.values()].map(([value]) => (typeof value === 'bigint' ? value : 0n));
}

function ballot({ active }: LaneCall): bigint {
  return [...active].reduce(
    (mask, [lane, [bit]]) => mask | (BigInt(bit === 1n) << BigInt(lane)),
    0n,
  );
}

/** The lane that an address in bytes selects. */
const addressed = (call: LaneCall): number =>
  laneAt(call, BigInt(Number(call.inputs[0] ?? 0)) >> 2n);

/** By the start of a name after `llvm.amdgcn.`; the first that fits. */
const SEMANTICS: readonly (readonly [string, Semantics])[] = [
  ['readfirstlane', ({ active }) => [...active.values()][0][0]],
  ['readlane', (call) => fetch(call, laneAt(call, [...call.active.values()][0][1]), 0)],
  ['ballot', ballot],
  ['if.break', (call) => ballot(call) | (call.inputs[1] as bigint)],
  ['loop', ({ inputs, lane }) => ((inputs[0] as bigint) >> BigInt(lane)) & 1n],
  ['wave.reduce.add', (call) => firstInputs(call).reduce((sum, value) => sum + value)],
  ['wave.shuffle', (call) => fetch(call, laneAt(call, call.inputs[1]), 0)],
  ['ds.bpermute.fi', (call) => fetch(call, addressed(call), 1)],
  [
    'ds.bpermute',
    (call) => (call.active.has(addressed(call)) ? fetch(call, addressed(call), 1) : 0n),
  ],
  ['permlane64', (call) => fetch(call, (call.lane + (call.waveSize >> 1)) % call.waveSize, 0)],
  ...['set.inactive', 'wwm', 'strict.', 'wqm.i', 'wqm.f', 'softwqm'].map(
    (name) => [name, ({ inputs }: LaneCall) => inputs[0]] as const,
  ),
];

/** Undefined for a callee that is not simulated as working across lanes. */
export function crossLaneSemantics(callee: string): Semantics | undefined {
  return SEMANTICS.find(([name]) => callee.startsWith(`llvm.amdgcn.${name}`))?.[1];
}

/** What a call leaves in the lanes that are off, where it writes them. */
export function valueInInactiveLanes(callee: string, call: LaneCall): LaneValue {
  const writesThem = callee.startsWith('llvm.amdgcn.set.inactive');
  return writesThem && call.active.size < call.waveSize ? call.inputs[1] : undefined;
}

/** Where a buffer load reads; undefined for any other call, and for a descriptor that is not known. */
export function bufferAddress(
  callee: string,
  [descriptor, ...offsets]: readonly LaneValue[],
  lane: number,
): string | undefined {
  const isLoad = /^llvm\.amdgcn\.(raw|struct)\.buffer\.load/.test(callee);
  if (!isLoad || typeof descriptor !== 'object') return undefined;
  const addsLane = (Number(descriptor[3]) >>> 23) & 1;
  return `${descriptor.join()} ${offsets.join()} ${addsLane * lane}`;
}

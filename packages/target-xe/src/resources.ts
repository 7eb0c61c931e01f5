import {
  integerOf,
  type Emitter,
  type FirstLane,
  type LlvmInstruction,
  type LlvmValue,
  type NamedValue,
  type ResourceAccess,
  type Resources,
  type ScalarOperand,
} from '@gpuc/ir';
import type { Intrinsic, IntrinsicTable } from './intrinsics.js';
import { ballot, firstBit, laneId, shuffle } from './wave-calls.js';

const RESOURCE = { role: 'resource', name: 'firstActiveRes' };
const PAIRED_TEXTURE = { role: 'paired texture', name: 'firstActivePairTex' };
const TEXTURE = { role: 'texture', name: 'firstActiveTex' };
const SAMPLER = { role: 'sampler', name: 'firstActiveSampler' };

const ROLES = {
  first: [RESOURCE],
  textures: [PAIRED_TEXTURE, TEXTURE],
  sampled: [PAIRED_TEXTURE, TEXTURE, SAMPLER],
} as const;

const LOCAL_MEMORY = 3;

export class XeResources implements Resources {
  readonly defaultChecks = 4;
  readonly speculatesReads = true;
  readonly exclusiveReadMetadata = 'MyUniqueExclusiveLoadMetadata';

  constructor(private readonly intrinsics: IntrinsicTable) {}

  describe(call: LlvmInstruction): ResourceAccess | undefined {
    const intrinsic = this.intrinsics.find(call.calleeName);
    if (intrinsic?.access === undefined) return undefined;
    const { access: kind, volatileOperand, readsNeighbours = false } = intrinsic;
    const isVolatile =
      volatileOperand !== undefined && integerOf(call.arguments[volatileOperand]) !== 0;
    return { kind, isVolatile, readsNeighbours, operands: resourceOperands(call, intrinsic) };
  }

  firstLaneReader(_: Emitter, named: readonly NamedValue[]): (check: Emitter) => FirstLane {
    return (check) => {
      const lane = firstBit(check, ballot(check, 'true'));
      const values = named.map(({ value, name }) => shuffle(check, value, lane, name));
      const matches = named.map(({ value }, at) =>
        check.emit(`icmp eq ${typed(value)}, ${values[at].ref}`),
      );
      return { values, matches };
    };
  }

  /** Each lane reads its own bit of a ballot. */
  conceal(emitter: Emitter, condition: LlvmValue): LlvmValue {
    const lanes = ballot(emitter, condition.ref);
    const lane = laneId(emitter);
    const shift = emitter.emit(`zext ${typed(lane)} to i32`);
    const shifted = emitter.emit(`lshr ${typed(lanes)}, ${shift.ref}`);
    return emitter.emit(`trunc ${typed(shifted)} to i1`);
  }
}

/** Releases differ in whether there is a paired texture, so roles are counted from the last. */
function resourceOperands(call: LlvmInstruction, intrinsic: Intrinsic): ScalarOperand[] {
  const { resources: layout = 'first' } = intrinsic;
  const candidates = layout === 'first' ? call.arguments.slice(0, 1) : call.arguments;
  const roles = ROLES[layout];
  const indices = candidates
    .flatMap((value, index) => (isResource(value, intrinsic) ? [index] : []))
    .slice(-roles.length);
  return indices.map((index, at) => ({ index, ...roles[roles.length - indices.length + at] }));
}

/**
 * In local memory a raw atomic's pointer is just an address. Elsewhere it may pick the buffer even if
 * the address space encodes an index, as it does for a bindless one, and a spare loop is harmless.
 */
function isResource({ type }: LlvmValue, { name }: Intrinsic): boolean {
  if (type.kind !== 'pointer') return false;
  return !(type.addressSpace === LOCAL_MEMORY && name.endsWith('atomicraw'));
}

function typed({ type, ref }: LlvmValue): string {
  return `${type.text} ${ref}`;
}

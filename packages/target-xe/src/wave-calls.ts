import type { Emitter, LlvmModule, LlvmValue } from '@gpuc/ir';
import { PREFIX } from './intrinsics.js';
import { mangle } from './mangle.js';

// LLVM 14 and LLVM 22 both read these spellings.
const PURE = 'nounwind readnone';
const CONVERGENT = 'convergent nounwind readnone';
const READS_LANE_MASK = 'convergent inaccessiblememonly nounwind';

interface Signature {
  readonly name: string;
  readonly result: string;
  readonly parameters: readonly string[];
  readonly attributes: string;
}

export function ballot(emitter: Emitter, condition: string): LlvmValue {
  const signature = { name: 'WaveBallot', result: 'i32', parameters: ['i1', 'i32'] };
  return call(emitter, { ...signature, attributes: READS_LANE_MASK }, [condition, '0']);
}

export function firstBit(emitter: Emitter, mask: LlvmValue): LlvmValue {
  const signature = { name: 'firstbitLo', result: 'i32', parameters: ['i32'], attributes: PURE };
  return call(emitter, signature, [mask.ref]);
}

export function laneId(emitter: Emitter): LlvmValue {
  return call(emitter, { name: 'simdLaneId', result: 'i16', parameters: [], attributes: PURE }, []);
}

export function shuffle(
  emitter: Emitter,
  value: LlvmValue,
  lane: LlvmValue,
  hint: string,
): LlvmValue {
  const { type } = value;
  const signature = {
    name: `WaveShuffleIndex.${mangle(type)}`,
    result: type.text,
    parameters: [type.text, 'i32', 'i32'],
    attributes: CONVERGENT,
  };
  return call(emitter, signature, [value.ref, lane.ref, '0'], hint);
}

function call(
  emitter: Emitter,
  signature: Signature,
  given: readonly string[],
  hint?: string,
): LlvmValue {
  const { callee, parameters } = declare(emitter.module, signature);
  const list = parameters.map((type, at) => `${type} ${given[at]}`).join(', ');
  return emitter.emit(`call ${signature.result} ${callee}(${list})`, hint);
}

/**
 * Uses the module's own declaration, which in an old release has no last operand for helper lanes.
 * Two types can mangle alike; then a number keeps their declarations apart.
 */
function declare(
  module: LlvmModule,
  { name, result, parameters, attributes }: Signature,
): { callee: string; parameters: readonly string[] } {
  for (let attempt = 0; ; attempt++) {
    const full = `${PREFIX}${name}${attempt === 0 ? '' : `.${attempt}`}`;
    const known = module.global(full);
    const list = known?.parameters.map(({ type }) => type.text) ?? parameters;
    if (!list.every((type, at) => type === parameters[at])) continue;
    const spelled = /^[\w.]+$/.test(full) ? full : `"${full}"`;
    const { ref } = module.declare(
      `declare ${result} @${spelled}(${list.join(', ')}) ${attributes}`,
    );
    return { callee: ref, parameters: list };
  }
}

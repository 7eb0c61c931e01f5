import type { Emitter, FirstLane, LlvmValue, NamedValue } from '@gpuc/ir';

const READ_FIRST_LANE = 'llvm.amdgcn.readfirstlane';

/** A value taken apart into what scalar registers hold. */
interface Unpacked extends NamedValue {
  /** An `i32`, or a vector of them. */
  readonly whole: LlvmValue;
  readonly dwords: readonly LlvmValue[];
}

export function firstLaneReader(
  before: Emitter,
  named: readonly NamedValue[],
): (check: Emitter) => FirstLane {
  const unpacked = named.map((item) => unpack(before, item));
  return (check) => {
    const read = unpacked.map((item) => readFirstLane(check, item));
    return {
      values: read.map(({ value }) => value),
      matches: read.flatMap(({ matches }) => matches),
    };
  };
}

/**
 * An empty assembly statement, which passes a register through unchanged. If it might write memory,
 * LLVM would turn the scalar loads that follow it into vector loads.
 */
export function conceal(emitter: Emitter, condition: LlvmValue): LlvmValue {
  const wide = emitter.emit(`zext ${typed(condition)} to i32`);
  const hidden = emitter.emit(
    `call i32 asm sideeffect "", "=v,0"(${typed(wide)}) inaccessiblememonly nounwind`,
  );
  return emitter.emit(`icmp ne ${typed(hidden)}, 0`);
}

function unpack(emitter: Emitter, { value, name }: NamedValue): Unpacked {
  let bits = value;
  if (value.type.kind === 'pointer') {
    // LLVM cannot read an i128 from a lane.
    bits = emitter.emit(`ptrtoint ${typed(bits)} to i128`);
    bits = emitter.emit(`bitcast ${typed(bits)} to <4 x i32>`);
  }
  // A descriptor may have undefined parts, and a lane must equal itself for the loop to end.
  const whole = emitter.emit(`freeze ${typed(bits)}`);
  return { value, name, whole, dwords: elementsOf(emitter, whole) };
}

function readFirstLane(
  emitter: Emitter,
  item: Unpacked,
): { value: LlvmValue; matches: LlvmValue[] } {
  const { value, name, whole, dwords } = item;
  const isPointer = value.type.kind === 'pointer';
  let first = readDwords(emitter, whole, name, dwords);
  const matches = elementsOf(emitter, first).map((dword, at) =>
    emitter.emit(`icmp eq ${typed(dwords[at])}, ${dword.ref}`),
  );
  if (isPointer) {
    first = emitter.emit(`bitcast ${typed(first)} to i128`);
    first = emitter.emit(`inttoptr ${typed(first)} to ${value.type.text}`);
  }
  return { value: first, matches };
}

/** Reads an `i32`, or a vector of them, from the first lane. */
export function readDwords(
  emitter: Emitter,
  whole: LlvmValue,
  name: string,
  dwords?: readonly LlvmValue[],
): LlvmValue {
  return hasOverloads(emitter)
    ? callRead(emitter, whole, `.${whole.type.length ? `v${whole.type.length}` : ''}i32`, name)
    : readEachDword(emitter, whole, dwords ?? elementsOf(emitter, whole), name);
}

/** Before LLVM 19 the intrinsic took only an `i32`, and had no suffix. */
function hasOverloads({ module }: Emitter): boolean {
  return !module.hasTypedPointers && module.global(READ_FIRST_LANE) === undefined;
}

function readEachDword(
  emitter: Emitter,
  whole: LlvmValue,
  dwords: readonly LlvmValue[],
  name: string,
): LlvmValue {
  const read = dwords.map((dword) => callRead(emitter, dword, '', name));
  if (whole.type.kind !== 'vector') return read[0];
  const insert = (into: string, at: number): LlvmValue =>
    emitter.emit(`insertelement ${whole.type.text} ${into}, ${typed(read[at])}, i32 ${at}`);
  return read.slice(1).reduce((vector, _, at) => insert(vector.ref, at + 1), insert('undef', 0));
}

function callRead(emitter: Emitter, value: LlvmValue, suffix: string, hint: string): LlvmValue {
  const { text } = value.type;
  const { ref } = emitter.module.declare(`declare ${text} @${READ_FIRST_LANE}${suffix}(${text})`);
  return emitter.emit(`call ${text} ${ref}(${typed(value)})`, hint);
}

export function elementsOf(emitter: Emitter, value: LlvmValue): LlvmValue[] {
  if (value.type.kind !== 'vector') return [value];
  return Array.from({ length: value.type.length }, (_, at) =>
    emitter.emit(`extractelement ${typed(value)}, i32 ${at}`),
  );
}

export function typed({ type, ref }: LlvmValue): string {
  return `${type.text} ${ref}`;
}

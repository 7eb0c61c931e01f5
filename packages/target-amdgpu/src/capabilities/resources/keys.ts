/** Reads descriptors, indices and pointers from the first lane, and compares them 64 bits at a time. */
import type { Emitter, FirstLane, LlvmValue, NamedValue } from '@gpuc/ir';
import { dwordsIn } from './accesses.js';
import { elementsOf, readDwords, typed } from './first-lane.js';

/** By address space: global, constant, and constant with 32-bit addresses. */
const POINTER_DWORDS: Readonly<Record<number, number | undefined>> = { 1: 2, 4: 2, 6: 1 };

export function keyDwords(value: LlvmValue): number | undefined {
  const { kind, text, addressSpace } = value.type;
  if (text === 'i64') return 2;
  return dwordsIn(value) ?? (kind === 'pointer' ? POINTER_DWORDS[addressSpace] : undefined);
}

export function keyReader(
  before: Emitter,
  keys: readonly NamedValue[],
): (check: Emitter) => FirstLane {
  const unpacked = keys.map((key) => {
    // A key may have undefined parts, and a lane must equal itself for the loop to end.
    const dwords = before.emit(`freeze ${typed(toDwords(before, key.value))}`);
    return { ...key, dwords, parts: comparedParts(before, dwords) };
  });
  return (check) => {
    const matches: LlvmValue[] = [];
    let rematch: FirstLane['rematch'];
    const values = unpacked.map(({ value, name, dwords, parts }) => {
      const first = readDwords(check, dwords, name);
      const firstParts = comparedParts(check, first);
      matches.push(...parts.map((it, at) => equal(check, it, firstParts[at])));
      const hidden = parts.length === 1 ? hide(check, firstParts[0]) : undefined;
      rematch ??= comparerOf(parts[0], hidden ?? hide(check, firstParts[0]));
      return fromBits(check, hidden ?? first, value);
    });
    return { values, matches, rematch };
  };
}

/**
 * Unlike `conceal`, this takes no VGPR. One might be the unused part of a result that is still being
 * loaded, and each trip would then wait for the load before it wrote there.
 */
function comparerOf(part: LlvmValue, hidden: LlvmValue): FirstLane['rematch'] {
  return (emitter) => equal(emitter, part, hidden);
}

function equal(emitter: Emitter, a: LlvmValue, b: LlvmValue): LlvmValue {
  return emitter.emit(`icmp eq ${typed(a)}, ${b.ref}`);
}

export function toScalar(emitter: Emitter, { value, name }: NamedValue): LlvmValue {
  return fromBits(emitter, readDwords(emitter, toDwords(emitter, value), name), value);
}

/** Where `key == first` is known, LLVM would put the divergent key back. It cannot for a copy. */
function hide(emitter: Emitter, scalar: LlvmValue): LlvmValue {
  return emitter.emit(
    `call ${scalar.type.text} asm sideeffect "", "=s,0"(${typed(scalar)}) inaccessiblememonly nounwind`,
  );
}

function comparedParts(emitter: Emitter, dwords: LlvmValue): LlvmValue[] {
  const pairs = dwords.type.length / 2;
  if (pairs === 0 || !Number.isInteger(pairs)) return elementsOf(emitter, dwords);
  return elementsOf(emitter, cast(emitter, dwords, pairs === 1 ? 'i64' : `<${pairs} x i64>`));
}

function toDwords(emitter: Emitter, value: LlvmValue): LlvmValue {
  if (value.type.kind === 'vector') return value;
  const count = keyDwords(value) ?? 1;
  const bits =
    value.type.kind === 'pointer'
      ? emitter.emit(`ptrtoint ${typed(value)} to i${32 * count}`)
      : value;
  return count === 1 ? bits : cast(emitter, bits, `<${count} x i32>`);
}

function fromBits(emitter: Emitter, bits: LlvmValue, like: LlvmValue): LlvmValue {
  if (like.type.kind !== 'pointer') return cast(emitter, bits, like.type.text);
  const integer = cast(emitter, bits, `i${32 * (keyDwords(like) ?? 1)}`);
  return emitter.emit(`inttoptr ${typed(integer)} to ${like.type.text}`);
}

function cast(emitter: Emitter, value: LlvmValue, type: string): LlvmValue {
  return value.type.text === type ? value : emitter.emit(`bitcast ${typed(value)} to ${type}`);
}

import type { LlvmType } from '@gpuc/ir';
import type { LaneValue } from './evaluate.js';

/** Pointers' widths by address space, as on AMDGPU; the rest have 64 bits. */
const POINTER_BITS: Readonly<Record<number, number | undefined>> = {
  2: 32,
  3: 32,
  5: 32,
  6: 32,
  7: 160,
  8: 128,
  9: 192,
};

/** The bits of a scalar or a vector. */
export function widthOf({ kind, element, length, bits, addressSpace }: LlvmType): number {
  if (kind === 'vector' && element !== undefined) return length * widthOf(element);
  return kind === 'pointer' ? (POINTER_BITS[addressSpace] ?? 64) : bits;
}

/** Wraps an integer, or rounds a float. Floats narrower than 32 bits keep the precision of those. */
export function fitTo(type: LlvmType, value: bigint | number | undefined): LaneValue {
  if (typeof value === 'bigint') return BigInt.asUintN(widthOf(type), value);
  return value !== undefined && type.bits <= 32 ? Math.fround(value) : value;
}

export function cast(opcode: string, value: LaneValue, from: LlvmType, to: LlvmType): LaneValue {
  switch (opcode) {
    case 'bitcast':
      return fromBits(toBits(value, from), to);
    case 'trunc':
    case 'zext':
    case 'ptrtoint':
    case 'ptrtoaddr':
    case 'inttoptr':
    case 'addrspacecast':
    case 'fpext':
    case 'fptrunc':
      return fitTo(to, value as bigint | number);
    case 'sext':
      return fitTo(to, BigInt.asIntN(from.bits, value as bigint));
    case 'uitofp':
      return fitTo(to, Number(value));
    case 'sitofp':
      return fitTo(to, Number(BigInt.asIntN(from.bits, value as bigint)));
    case 'fptoui':
    case 'fptosi':
      return Number.isFinite(value) ? fitTo(to, BigInt(Math.trunc(value as number))) : undefined;
    default:
      throw new Error(`can't evaluate '${opcode}'`);
  }
}

function toBits(value: LaneValue, type: LlvmType): bigint | undefined {
  if (typeof value === 'number') {
    if (type.bits === 64) return new BigUint64Array(Float64Array.of(value).buffer)[0];
    requireSingle(type);
    return BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);
  }
  if (typeof value !== 'object') return value;
  const element = type.element ?? type;
  const parts = value.map((part) => toBits(part, element));
  if (!parts.every((part) => part !== undefined)) return undefined;
  return parts.reduceRight((high, part) => (high << BigInt(widthOf(element))) | part, 0n);
}

function fromBits(bits: bigint | undefined, type: LlvmType): LaneValue {
  const { kind, element, length } = type;
  if (kind === 'vector' && element !== undefined) {
    const partAt = (at: number): bigint | undefined =>
      bits && bits >> BigInt(at * widthOf(element));
    return Array.from({ length }, (_, at) => fromBits(partAt(at), element));
  }
  if (bits === undefined || kind !== 'float') return fitTo(type, bits);
  if (type.bits === 64) return new Float64Array(BigUint64Array.of(bits).buffer)[0];
  requireSingle(type);
  return new Float32Array(Uint32Array.of(Number(BigInt.asUintN(32, bits))).buffer)[0];
}

function requireSingle(type: LlvmType): void {
  if (type.bits !== 32) throw new Error(`can't evaluate the bits of a '${type.text}'`);
}

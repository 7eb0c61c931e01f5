import type { LlvmType } from '@gpuc/ir';
import { widthOf } from './casts.js';

/** The bytes from one value of the type to the next in memory, with natural alignment. */
export function sizeOf(type: LlvmType): number {
  if (type.kind === 'array' && type.element) return type.length * sizeOf(type.element);
  if (type.kind !== 'struct') return alignmentOf(type);
  return roundUp(fieldOffset(type, type.members.length), alignmentOf(type));
}

/** What a `getelementptr` through `type` adds to its pointer. */
export function offsetOf(type: LlvmType, [first = 0n, ...rest]: readonly bigint[]): bigint {
  let offset = first * BigInt(sizeOf(type));
  let at = type;
  for (const index of rest) {
    const inner = at.element ?? at.members[Number(index)];
    offset += at.element ? index * BigInt(sizeOf(inner)) : BigInt(fieldOffset(at, Number(index)));
    at = inner;
  }
  return offset;
}

function alignmentOf(type: LlvmType): number {
  if (type.kind === 'array' && type.element) return alignmentOf(type.element);
  if (type.kind === 'struct')
    return type.isPacked ? 1 : Math.max(1, ...type.members.map(alignmentOf));
  return 2 ** Math.ceil(Math.log2(Math.max(1, widthOf(type) / 8)));
}

/** Past the last field, this is where that field ends. */
function fieldOffset({ members, isPacked }: LlvmType, index: number): number {
  const align = (offset: number, field: LlvmType | undefined): number =>
    isPacked || field === undefined ? offset : roundUp(offset, alignmentOf(field));
  const end = members.slice(0, index).reduce((at, field) => align(at, field) + sizeOf(field), 0);
  return align(end, members.at(index));
}

function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

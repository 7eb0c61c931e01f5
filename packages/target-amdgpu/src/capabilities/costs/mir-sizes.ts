import type { MirInstruction } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { carriesConstant, encodingOf, formOfMirOpcode } from '../../isa/encodings.js';
import { standsForSeveral } from '../../isa/encodings.js';
import { builtInConstantSize, literalSize } from '../../isa/literals.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { isVectorRegister, parseMirRegister } from '../../isa/registers.js';
import { firstRegister } from '@gpuc/ir';

/** The bytes that LLVM will encode the instruction in; undefined if that can't be told. */
export function mirSizeOf(at: MirInstruction, info: OpcodeInfo, chip: Chip): number | undefined {
  if (info.unit === 'meta') return 0;
  if (!info.known || info.unit === 'pseudo' || standsForSeveral(at.opcode)) return undefined;
  const { family, fixedSize, hasShortForm } = encodingOf(info.name, chip);
  if (fixedSize !== undefined) return fixedSize;
  const form = formOfMirOpcode(at.opcode);
  switch (family) {
    case 'scalar':
      return withLiteral(4, at, info, chip);
    case 'scalar-memory':
      return form.size ?? 4;
    case 'vector':
    case 'interpolation': {
      const size = form.size ?? (hasShortForm || carriesConstant(at.opcode) ? 4 : 8);
      const takesLiteral = form.takesLiteral && (size === 4 || chip.longFormTakesLiteral);
      return takesLiteral ? withLiteral(size, at, info, chip) : size;
    }
    case 'vector-memory':
      return info.unit === 'image' ? 8 + 4 * Math.ceil((addressesOf(at, info) - 1) / 4) : 8;
    case 'other':
      return info.unit === 'export' ? 8 : undefined;
  }
}

/** An image's address is one operand, or several where its registers are not consecutive. */
function addressesOf({ operands, resultCount }: MirInstruction, { stores }: OpcodeInfo): number {
  const vectors = operands.slice(resultCount).filter(({ kind, name, isImplicit }) => {
    const range = kind === 'physical' && !isImplicit ? parseMirRegister(name) : undefined;
    return range !== undefined && isVectorRegister(firstRegister(range));
  });
  return Math.max(vectors.length - Number(stores), 1);
}

function withLiteral(
  size: number,
  { opcode, operands }: MirInstruction,
  { name }: OpcodeInfo,
  chip: Chip,
): number | undefined {
  if (carriesConstant(opcode)) return size + builtInConstantSize(name);
  let bytes = 0;
  for (const { kind, value } of operands) {
    if (kind !== 'immediate' && kind !== 'global' && kind !== 'symbol') continue;
    // Modifiers are operands too, but are small enough to pass for inline constants.
    const constant = kind === 'immediate' ? { value, float: false } : 'forced';
    const needed = literalSize(name, 0, constant, size > 4, chip);
    if (needed === undefined) return undefined;
    bytes = Math.max(bytes, needed);
  }
  return size + bytes;
}

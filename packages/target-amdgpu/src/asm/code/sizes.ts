import type { Chip } from '../../isa/chips.js';
import { encodingOf, isAlwaysOneWord, type Encoding } from '../../isa/encodings.js';
import { opcodeInfo } from '../../isa/opcodes/index.js';
import { builtInConstantSize, literalSize } from '../../isa/literals.js';
import type { Decoded } from '../syntax/operands.js';
import type { AsmOperand } from '../types.js';
import type { CodeInstruction } from './instruction.js';

const DPP = /^(?:quad_perm|row_\w+|wave_\w+|dpp8|bank_mask|bound_ctrl)$/;
const SDWA = /^(?:dst_sel|dst_unused|src[01]_sel)$/;

/** The bytes that an instruction takes, as LLVM would encode it; undefined if that can't be told. */
export function sizeOf(instruction: CodeInstruction, chip: Chip | undefined): number | undefined {
  if (instruction.encoded !== undefined) return instruction.encoded.size;
  const { opcode } = instruction;
  if (chip === undefined) return isAlwaysOneWord(opcode) ? 4 : undefined;
  const encoding = encodingOf(opcode, chip);
  if (encoding.fixedSize !== undefined) return encoding.fixedSize;
  switch (encoding.family) {
    case 'scalar':
      return withLiteral(4, instruction.decoded, encoding, chip);
    case 'scalar-memory': {
      const offset = instruction.operands.at(-1);
      return offset?.kind === 'immediate' && offset.value > 255 ? 8 : 4;
    }
    case 'vector':
    case 'interpolation':
      return vectorSize(instruction.decoded, encoding, chip);
    case 'vector-memory': {
      const addresses = instruction.operands.find((operand) => operand.kind === 'list')?.registers;
      return 8 + 4 * Math.ceil(((addresses?.length ?? 1) - 1) / 4);
    }
    case 'other':
      return undefined;
  }
}

function vectorSize(decoded: Decoded, encoding: Encoding, chip: Chip): number | undefined {
  const { modifiers, wrapped } = decoded;
  const { forced } = encoding;
  if (forced === 'sdwa' || modifiers.some((m) => SDWA.test(m.name))) return 8;
  if (modifiers.some((m) => DPP.test(m.name))) {
    return !chip.hasLongDpp || fitsOneWord(decoded, encoding) ? 8 : 12;
  }
  if (decoded.dual !== undefined) {
    return chip.hasLongDual ? undefined : withLiteral(8, decoded, encoding, chip);
  }
  if (encoding.family === 'interpolation') {
    return encoding.hasShortForm && forced !== 'long' && !wrapped && modifiers.length === 0 ? 4 : 8;
  }
  const short =
    forced === 'short' || encoding.hasConstant || (!wrapped && fitsOneWord(decoded, encoding));
  return withLiteral(short ? 4 : 8, decoded, encoding, chip);
}

function fitsOneWord({ opcode, operands, modifiers }: Decoded, encoding: Encoding): boolean {
  if (!encoding.hasShortForm || encoding.forced === 'long') return false;
  if (modifiers.some((m) => !DPP.test(m.name) && m.name !== 'fi')) return false;
  const kind = opcodeInfo(opcode).class;
  if (kind === 'read-lane' || kind === 'write-lane') return true;
  const rest = kind === 'compare' ? [...operands] : operands.slice(1);
  // The short forms can name no mask but vcc, and may leave it out.
  if (rest.length > 2 && isMask(rest[0])) rest.shift();
  if (rest.length > 2 && isMask(rest[2])) rest.pop();
  if (encoding.hasNarrowRegisters && operands.some(isHighRegister)) return false;
  return (
    rest.length < 2 || (rest.length === 2 && rest[1].kind === 'register' && rest[1].file === 'v')
  );
}

function isMask(operand: AsmOperand): boolean {
  return operand.kind === 'special' && (operand.name === 'vcc' || operand.name === 'vcc_lo');
}

function isHighRegister(operand: AsmOperand): boolean {
  return operand.kind === 'register' && operand.file === 'v' && operand.first >= 128;
}

function withLiteral(
  size: number,
  decoded: Decoded,
  encoding: Encoding,
  chip: Chip,
): number | undefined {
  const { opcode, dual, literal } = decoded;
  if (encoding.hasConstant || (dual && encodingOf(dual.opcode, chip).hasConstant)) {
    return size + builtInConstantSize(opcode);
  }
  if (size === 8 && !chip.longFormTakesLiteral) return size;
  // An instruction has one literal, which its sources share.
  let bytes = 0;
  for (const operation of dual === undefined ? [decoded] : [decoded, dual]) {
    const { operands } = operation;
    for (let at = 0; at < operands.length; at++) {
      const operand = operands[at];
      if (operand.kind !== 'immediate' && operand.kind !== 'symbol') continue;
      const constant = literal || operand.kind === 'symbol' ? 'forced' : operand;
      const needed = literalSize(
        operation.opcode,
        operands.length - at,
        constant,
        size === 8,
        chip,
      );
      if (needed === undefined || (needed > 0 && bytes > 0 && needed !== bytes)) return undefined;
      bytes ||= needed;
    }
  }
  return size + bytes;
}

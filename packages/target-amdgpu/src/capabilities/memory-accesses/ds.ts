import { registerRange, type MergeForm, type MirInstruction } from '@gpuc/ir';
import type { Chip } from '../../isa/chips.js';
import { execRange, M0 } from '../../isa/registers.js';
import { bankOf, commonBank, define, emitLoad, reuse, spellMerged, vectorClass } from './emit.js';
import { misalignment, type Reading, type ShapedAccess, type ShapeFinder } from './shape.js';

const OPCODE =
  /^DS_(READ|WRITE)(2|2ST64)?_[BUI](8|16|32|64|96|128)(?:_D16(?:_HI)?)?(_gfx9|_agpr|_t16)?$/;
/** The largest value of a pair's offset field. */
const MAX_FIELD = 255;

/** Two fields that count `stride` elements each, from the address plus `rebase` bytes. */
interface Encoding {
  readonly stride: 1 | 64;
  readonly rebase: number;
  readonly fields: readonly number[];
}

export function dsShapes(chip: Chip): ShapeFinder {
  return (opcode) => {
    const match = OPCODE.exec(opcode);
    if (match === null) return undefined;
    const [, verb, pair = '', bits, suffix = ''] = match;
    const size = Number(bits) / 8;
    const dataCount = verb === 'READ' ? 0 : pair === '' ? 1 : 2;
    const merges = pair === '' && (size === 4 || size === 8) && suffix !== '_agpr';

    const form = merges ? pairForm(chip, verb, size, suffix) : undefined;
    return {
      addressing: 'ds',
      dataIndex: dataCount === 0 ? -1 : 1,
      addressCount: 1,
      offsetIndex: 1 + dataCount,
      settingCount: pair === '' ? 1 : 2,
      dwords: Math.ceil(size / 4),
      merging: form && {
        class: 'ds',
        form,
        alignment: chip.dsPairsNeedAlignment ? size : undefined,
      },
      read: (values) => readOffsets(values, size, pair),
    };
  };
}

function readOffsets(values: readonly number[], size: number, pair: string): Reading {
  // MIR prints a field with its top bit set as a negative number.
  const [first, second] = values.map((value) => value & (pair === '' ? 0xffff : 0xff));
  if (values[pair === '' ? 1 : 2] !== 0) {
    return { offset: first, size, objection: 'it works on GDS', isOpaque: true };
  }
  if (pair === '') return { offset: first, size, objection: misalignment(first, size) };
  const unit = pair === '2' ? size : 64 * size;
  return { offset: Math.min(first, second) * unit, size: Math.abs(second - first) * unit + size };
}

function pairForm(chip: Chip, verb: string, size: number, suffix: string): MergeForm {
  return {
    allowsGaps: true,
    maxParts: 2,
    maxSize: 2 * size,
    dependsOn: suffix === '' ? [execRange(64), registerRange(M0, 1)] : [execRange(64)],
    refusal: (parts) => (encode(parts, size) ? undefined : 'their offsets are too far apart'),
    emit(parts: readonly ShapedAccess[], at) {
      const encoding = encode(parts, size);
      if (encoding === undefined) throw new Error('these offsets have no encoding');
      const stem = `DS_${verb}2${encoding.stride === 64 ? 'ST64' : ''}_B${8 * size}`;
      const address = rebased(chip, reuse(parts[0].sources[0]), encoding.rebase, at);
      const settings = [...encoding.fields.map(String), '0'];
      const memory = parts.map((part) => part.instruction.memoryOperands[0]);
      const common = { model: parts[0].instruction, memory };
      const bank = commonBank(parts);
      if (verb === 'READ') {
        const merged = { ...common, opcode: stem + suffix, sources: [address, ...settings] };
        return emitLoad(parts, at, vectorClass(chip, bank, size / 2), merged);
      }
      // Both data operands must come from one file, which the opcode names.
      const isAgpr = bank === 'areg' && suffix !== '';
      const data = parts.map((part) => (isAgpr ? reuse(part.data) : inVgprs(chip, part, at)));
      const opcode = stem + (isAgpr ? '_agpr' : suffix);
      const merged = { ...common, opcode, sources: [address, ...data, ...settings] };
      at.block.function.insertBefore(at, spellMerged(merged, at));
    },
  };
}

function encode(parts: readonly { offset: number }[], size: number): Encoding | undefined {
  const low = parts[0].offset / size;
  const high = parts[1].offset / size;
  const from = (base: number, stride: 1 | 64): Encoding => ({
    stride,
    rebase: base * size,
    fields: [(low - base) / stride, (high - base) / stride],
  });
  const isStrided = (high - low) % 64 === 0;
  if (isStrided && low % 64 === 0 && high / 64 <= MAX_FIELD) return from(0, 64);
  if (high <= MAX_FIELD) return from(0, 1);
  if (isStrided && (high - low) / 64 <= MAX_FIELD) {
    const rows = roundestBetween(Math.floor(high / 64) - MAX_FIELD, Math.floor(low / 64));
    return from(64 * rows + (low % 64), 64);
  }
  return high - low <= MAX_FIELD ? from(roundestBetween(high - MAX_FIELD, low), 1) : undefined;
}

/** The number with the most trailing zeros, so that neighbouring pairs come to one new base. */
function roundestBetween(low: number, high: number): number {
  let value = high;
  while (value > 0 && (value & (value - 1)) >= low) value &= value - 1;
  return value;
}

function rebased(chip: Chip, address: string, bytes: number, at: MirInstruction): string {
  if (bytes === 0) return address;
  const operands = `killed ${define(at, 'sreg_32', `S_MOV_B32 ${bytes}`)}, ${address}, 0, implicit $exec`;
  if (chip.hasCarrylessAdd) return define(at, 'vgpr_32', `V_ADD_U32_e64 ${operands}`);
  const func = at.block.function;
  const sum = func.createVirtualRegister('vgpr_32').ref;
  const carry = func.createVirtualRegister('sreg_64_xexec').ref;
  func.insertBefore(
    at,
    `${sum}:vgpr_32, dead ${carry}:sreg_64_xexec = V_ADD_CO_U32_e64 ${operands}`,
  );
  return sum;
}

function inVgprs(chip: Chip, { data, shape }: ShapedAccess, at: MirInstruction): string {
  if (bankOf(data, at) === 'vreg') return reuse(data);
  return `killed ${define(at, vectorClass(chip, 'vreg', shape.dwords), `COPY ${reuse(data)}`)}`;
}

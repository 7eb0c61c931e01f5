import type { Instruction, LdsAccess, ValueTerm } from '@gpuc/ir';
import { isAsmInstruction } from '../../asm/types.js';
import { bankingOf, dmaShapeOf, dsShapeOf } from '../../isa/lds.js';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import { isVectorRegister, M0 } from '../../isa/registers.js';
import {
  add,
  and,
  LANE,
  multiply,
  registerTerm,
  shiftRight,
  UNKNOWN,
} from '../../isa/values/terms.js';
import { maySkip } from '../../machine/describe/modes.js';
import type { AmdgpuSubtarget } from '../../machine/subtarget.js';
import type { Assignments } from './assignments.js';
import { wordsOf, type Operand } from './operands.js';

type Place = Pick<LdsAccess, 'address' | 'offsets' | 'size' | 'data' | 'banking'>;

const ANYWHERE: Place = { address: UNKNOWN, offsets: [0], size: 1, data: [], banking: undefined };
const RESOURCE_WORDS = 4;

export function ldsAccessOf(
  subtarget: AmdgpuSubtarget,
  assignments: Assignments,
  instruction: Instruction,
): LdsAccess | undefined {
  const { info, memory } = subtarget.instructions.describe(instruction);
  if (memory === undefined || !memory.spaces.includes('local')) return undefined;
  const place = info.ldsDma
    ? dmaPlace(subtarget, assignments, instruction, info)
    : info.unit === 'ds'
      ? dsPlace(subtarget, instruction, info, assignments.operandsOf(instruction))
      : undefined;
  // A DMA that loads from memory writes LDS.
  const writes = info.ldsDma ? info.operation === 'load' : info.stores;
  return {
    kind: info.operation === 'atomic' ? 'atomic' : writes ? 'write' : 'read',
    isDma: info.ldsDma,
    mayMissLds: info.unit === 'flat',
    mayBeSkipped: maySkip(subtarget.instructions.modes.before(instruction)),
    ...(place ?? ANYWHERE),
  };
}

function dsPlace(
  { chip, waveSize }: AmdgpuSubtarget,
  instruction: Instruction,
  info: OpcodeInfo,
  operands: readonly Operand[],
): Place | undefined {
  const shape = dsShapeOf(info);
  if (shape === undefined) return undefined;
  const { size, pairStride, addsLane, storesHighHalf } = shape;
  const inputs = operands.slice(Number(info.returns));
  const fields = pairStride === undefined ? ['offset'] : ['offset0', 'offset1'];
  const constants = inputs.flatMap(({ words: [low] }) => (typeof low === 'number' ? low : []));
  const offsets = fields.map(
    (field, at) => modifierOr(instruction, field, constants[at]) * (pairStride ?? 1),
  );
  const address = addsLane
    ? add(and(registerTerm(M0), 0xffff), multiply(LANE, 4))
    : inputs.at(0)?.words[0];
  if (address === undefined || offsets.some(Number.isNaN)) return undefined;
  const stored = inputs.slice(Number(!addsLane)).filter(({ register }) => register !== undefined);
  const data = info.operation === 'store' ? stored.flatMap(wordsOf) : [];
  return {
    address,
    offsets,
    size,
    data:
      data.length !== offsets.length * Math.ceil(size / 4)
        ? []
        : storesHighHalf
          ? [shiftRight(data[0], 16)]
          : data,
    banking: bankingOf(info, shape, chip, waveSize),
  };
}

function dmaPlace(
  { chip }: AmdgpuSubtarget,
  assignments: Assignments,
  instruction: Instruction,
  info: OpcodeInfo,
): Place | undefined {
  const shape = dmaShapeOf(info, chip);
  if (shape === undefined) return undefined;
  const { size, laneStride, m0Mask } = shape;
  const operands = assignments.operandsOf(instruction);
  const offset = modifierOr(instruction, 'offset', mirOffset(info, operands));
  const address: ValueTerm | undefined =
    laneStride === undefined
      ? operands.find(({ register, count }) => count === 1 && isVectorRegister(register ?? 0))
          ?.words[0]
      : add(and(registerTerm(M0), m0Mask), multiply(LANE, laneStride));
  // MIR puts an asynchronous load's operands in another order.
  if (
    address === undefined ||
    Number.isNaN(offset) ||
    (info.async && !isAsmInstruction(instruction))
  )
    return undefined;
  const data = Array.from({ length: Math.ceil(size / 4) }, (_, word) =>
    assignments.loaded(instruction, word),
  );
  return { address, offsets: [offset], size, data, banking: undefined };
}

/** A buffer's offset follows its resource and its scalar offset; any other is the first constant. */
function mirOffset({ unit }: OpcodeInfo, operands: readonly Operand[]): number | undefined {
  const from =
    unit === 'buffer' ? operands.findIndex(({ count }) => count === RESOURCE_WORDS) + 2 : 0;
  return operands
    .slice(from)
    .map(({ words }) => words[0])
    .find((word) => typeof word === 'number');
}

/** NaN if its value is not known. */
function modifierOr(instruction: Instruction, name: string, inMir: number | undefined): number {
  if (!isAsmInstruction(instruction)) return inMir ?? NaN;
  const modifier = instruction.modifier(name);
  return modifier === undefined ? 0 : (modifier.value ?? NaN);
}

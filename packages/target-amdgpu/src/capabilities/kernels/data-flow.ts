/** Where the values that an instruction reads end up. */
import { firstRegister, rangesOverlap, registerCount, registerRange } from '@gpuc/ir';
import type { ObservedInput, RegisterRange } from '@gpuc/ir';
import type { AsmInstruction, AsmOperation } from '../../asm/types.js';
import {
  cancelsItself,
  inputReachOf,
  isZeroedByZero,
  replacesUsedBits,
} from '../../isa/input-reach.js';
import { opcodeInfo, type OpcodeInfo } from '../../isa/opcodes/index.js';
import { EXEC_LO, isVectorRegister, MODE, SGPR_COUNT } from '../../isa/registers.js';
import { rangeOfRegister } from '../../machine/describe/assembly.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { constantOf } from '../../machine/operands.js';

type Ranges = readonly RegisterRange[];

const EXEC = registerRange(EXEC_LO, 2);
/** No operand is wider, so a wider range is what an index may reach. */
const WIDEST_OPERAND = 32;

export function operandRanges({ operands }: AsmOperation): RegisterRange[] {
  return operands.flatMap((operand) => {
    if (operand.kind === 'list') return operand.registers.map(rangeOfRegister);
    return operand.kind === 'register' ? [rangeOfRegister(operand)] : [];
  });
}

export function observedInputs({ info, reads, memory, flow }: AmdgpuDescription): ObservedInput[] {
  if (flow === 'branch' || flow === 'indirect' || flow === 'call') {
    return reads.map((registers) => ({ registers, reaches: 'branch' }));
  }
  if (memory === undefined && info.operation !== 'export') return [];
  // An image's address may be padded to a width that the encoding has.
  const isPadded = (range: RegisterRange): boolean =>
    info.unit === 'image' && isVectorRegister(firstRegister(range)) && registerCount(range) > 4;
  const data = storedRanges(info, reads);
  // With a scalar base the vector offset is one register, though old source names a pair.
  const hasBase =
    info.unit === 'global' && reads.some((range) => firstRegister(range) < SGPR_COUNT);
  const used = (range: RegisterRange): RegisterRange =>
    hasBase && isVectorRegister(firstRegister(range))
      ? registerRange(firstRegister(range), 1)
      : range;
  return reads
    .filter((range) => !isPadded(range))
    .map((range) =>
      data.includes(range)
        ? { registers: range, reaches: 'memory' }
        : { registers: used(range), reaches: 'address' },
    );
}

function storedRanges(info: OpcodeInfo, reads: Ranges): Ranges {
  const { unit, stores, ldsDma, operation } = info;
  if (operation === 'export') return reads;
  if (!stores || ldsDma) return [];
  if (unit === 'buffer' || unit === 'image' || unit === 'smem') return reads.slice(0, 1);
  const vectors = reads.filter((range) => isVectorRegister(firstRegister(range)));
  return vectors.length > 1 ? vectors.slice(1) : vectors;
}

export function spoilers(
  instruction: AsmInstruction,
  { info, reads, writes, memory }: AmdgpuDescription,
  result: number,
): Ranges[] {
  if (memory !== undefined || reads.some((range) => registerCount(range) > WIDEST_OPERAND))
    return [];
  const written = writes.find((range) => rangesOverlap(range, registerRange(result, 1))) ?? 0;
  const word = result - firstRegister(written);
  const { dual } = instruction;
  if (dual === undefined) {
    // A scalar instruction may use exec as a mask; for a vector one it is no input.
    const isInput = (range: RegisterRange): boolean =>
      firstRegister(range) !== MODE && (info.unit === 'salu' || !rangesOverlap(range, EXEC));
    const inputs = replacesUsedBits(info) ? operandRanges(instruction) : reads.filter(isInput);
    return groupsOf(instruction, info, inputs, word);
  }
  const half = written === writes[0] ? instruction : dual;
  const inputs = operandRanges(half).slice(1);
  const isAsNamed = inputs.every((range) => reads.includes(range));
  return isAsNamed ? groupsOf(half, opcodeInfo(half.opcode), inputs, word) : [];
}

function groupsOf(
  { operands }: AsmOperation,
  info: OpcodeInfo,
  inputs: Ranges,
  word: number,
): Ranges[] {
  if (inputs.length === 0) return [];
  if (inputs[0] === inputs[1] && cancelsItself(info)) return [];
  const constants = operands.filter(({ kind }) => kind === 'immediate');
  if (constants.some((operand) => constantOf(operand) === 0) && isZeroedByZero(info)) return [];
  const wordsOf = (range: RegisterRange): Ranges[] =>
    Array.from({ length: registerCount(range) }, (_, at) => [
      registerRange(firstRegister(range) + at, 1),
    ]);
  switch (inputReachOf(info)) {
    case 'every-word':
      return inputs.flatMap(wordsOf);
    case 'same-word':
      return inputs.flatMap((range) => wordsOf(range).slice(word, word + 1));
    case 'lower-words':
      return inputs.flatMap((range) => wordsOf(range).slice(0, word + 1));
    case 'some-word':
      return inputs.map((range) => [range]);
    case 'some-input':
      return [inputs];
  }
}

// Operands whose width the modifiers decide: an image's data and address, an `f8f6f4` matrix.
import {
  addressListLimit,
  addressWidthsWithoutDimension,
  dimensionOf,
  matrixFormatOf,
} from '../../isa/assembler/limits.js';
import { dppSourceWidths } from '../../isa/assembler/written-operands.js';
import type { Chip } from '../../isa/chips.js';
import { dataWidth, matrixWidth, rayParts, tracesRays } from '../../isa/decode/widths.js';
import type { Form, Operand } from '../../isa/table/index.js';
import type { AsmModifier, AsmOperation, AsmRegisterList } from '../types.js';

/** The widths that a tuple may have here, the usual one first. Undefined if any will do. */
export function widthsOf(
  form: Form,
  operand: Operand,
  { modifiers }: AsmOperation,
  chip: Chip,
): readonly number[] | undefined {
  const { registers, widthVaries, role } = operand;
  const width = registers?.width ?? 1;
  if (!widthVaries) return dppSourceWidths(form, operand, chip) ?? [width];
  const find = (...names: string[]): AsmModifier | undefined =>
    modifiers.find(({ name }) => names.includes(name));
  if (form.encoding !== 'image') {
    const format = role === 'src0' ? find('cbsz', 'matrix_a_fmt') : find('blgp', 'matrix_b_fmt');
    return [matrixWidth(width, format ? (format.value ?? matrixFormatOf(format.argument)) : 0)];
  }
  if (role !== 'vaddr') {
    if (tracesRays(form) || registers?.alignment.v === undefined) return [width];
    const names = modifiers.map(({ name }) => name);
    return [dataWidth(form, find('dmask')?.value ?? 0, names, chip)];
  }
  const isShort = find('a16') !== undefined;
  if (tracesRays(form)) return [rayParts(form.mnemonic, isShort).reduce((sum, part) => sum + part)];
  if (form.addressWidths === undefined) return addressWidthsWithoutDimension(form, width);
  const dimension = dimensionOf(find('dim')?.argument ?? '');
  const total = dimension < 0 ? undefined : form.addressWidths[dimension + (isShort ? 8 : 0)];
  if (total === undefined) return undefined;
  // Older assemblers had no tuples of 5 to 7 registers, and none has any of 13 to 15.
  return total > 12 ? [16, total] : total >= 5 && total <= 7 ? [total, 8] : [total];
}

/** Whether an image's address in brackets has the parts that the encoding has room for. */
export function isAddressList(
  form: Form,
  { registers }: AsmRegisterList,
  operation: AsmOperation,
  widths: readonly number[] | undefined,
  chip: Chip,
): boolean {
  if (registers.some(({ file }) => file !== 'v')) return false;
  const counts = registers.map(({ count }) => count);
  const total = counts.reduce((sum, count) => sum + count);
  if (tracesRays(form) && chip.generation > 10) {
    const isShort = operation.modifiers.some(({ name }) => name === 'a16');
    return counts.join() === rayParts(form.mnemonic, isShort).join();
  }
  const isRun = registers.every(({ first, count }, at) => {
    return count === 1 && first === registers[0].first + at;
  });
  if (widths !== undefined && !widths.includes(total)) return false;
  if (isRun && chip.generation < 12) return true;
  if (chip.generation < 10) return false;
  const { parts, endsInTuple } = addressListLimit(form, chip);
  const mayBeTuple = (at: number): boolean => endsInTuple && at === parts - 1;
  return counts.length <= parts && counts.every((count, at) => count === 1 || mayBeTuple(at));
}

import * as facts from '../../isa/assembler/registers.js';
import type { Chip } from '../../isa/chips.js';
import { hasVgprBanks } from '../../isa/modes.js';
import type { AsmOperand } from '../types.js';
import { spell } from './wording.js';

/** Why no instruction of the chip can have this operand, if none can. */
export function registerFault(operand: AsmOperand, chip: Chip | undefined): string | undefined {
  if (operand.kind === 'list') {
    return operand.registers.map((each) => registerFault(each, chip)).find(Boolean);
  }
  const missing = (): string => `${chip?.name ?? 'AMDGPU'} has no register '${spell(operand)}'`;
  if (operand.kind === 'special') {
    if (facts.hasNamedRegister(operand.name, chip)) return undefined;
    // The parser keeps a register that no chip has by its name.
    const file = /^(?:[vsa]|ttmp)(?=[\d[])/.exec(operand.name)?.[0] as facts.FileName | undefined;
    return missing() + (file === undefined ? '' : extentOf(file, chip));
  }
  if (operand.kind !== 'register') return undefined;
  const { file, first, count } = operand;
  // With banks, a tuple may run on into the next one.
  const last = file === 'v' && hasVgprBanks(chip) ? first : first + count - 1;
  if (last >= facts.fileSize(file, chip)) return missing() + extentOf(file, chip);
  if (!facts.isTupleWidth(count)) return `${missing()}: a tuple has up to 12 registers, 16 or 32`;
  const alignment = file === 's' || file === 'ttmp' ? facts.scalarAlignment(count) : 1;
  if (first % alignment === 0) return undefined;
  return `'${spell(operand)}' must start at a multiple of ${alignment}`;
}

function extentOf(file: facts.FileName, chip: Chip | undefined): string {
  const size = facts.fileSize(file, chip);
  return size === 0 ? '' : `: they run from ${file}0 to ${file}${size - 1}`;
}

import { chips, type Chip } from './chips.js';
import { instructionTable } from './table/index.js';

/** gfx12 put `WAVE_` into most names, and LLVM takes them with or without. */
const plain = (name: string | undefined): string | undefined => name?.replace('_WAVE_', '_');

/** The number of a register such as `HW_REG_TRAPSTS`. gfx6 and gfx7 number theirs as gfx8 does. */
export function hardwareRegisterId(name: string, chip: Chip): number | undefined {
  const tabled = chip.hasDisassembler ? chip : chips.find((other) => other.hasDisassembler);
  const names = tabled && instructionTable(tabled)?.symbols('hardwareRegisters');
  const id = names?.findIndex((known) => plain(known) === plain(`hwreg(${name})`)) ?? -1;
  return id < 0 ? undefined : id;
}

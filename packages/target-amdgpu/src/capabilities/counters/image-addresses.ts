import { firstRegister, registerRange, type Instruction, type RegisterAccesses } from '@gpuc/ir';
import { CodeInstruction } from '../../asm/code/instruction.js';
import type { Chip } from '../../isa/chips.js';
import { widestImageAddress } from '../../isa/image-addresses.js';
import { rangeOfRegister } from '../../machine/describe/assembly.js';
import type { AmdgpuDescription } from '../../machine/describe/index.js';
import { Rules } from './rules.js';

/** Source states an address's width. Decoded words may show only its least. */
export function withDoubtfulAddress(
  instruction: Instruction,
  description: AmdgpuDescription,
  chip: Chip,
): RegisterAccesses {
  if (!(instruction instanceof CodeInstruction) || !instruction.encoded) return description;
  const address = instruction.operands.at(1);
  const isArray = instruction.modifier('da') !== undefined;
  const widest = widestImageAddress(description.info, chip, isArray) ?? 0;
  if (address?.kind !== 'register' || widest <= address.count) return description;
  const next = firstRegister(rangeOfRegister(address)) + address.count;
  const range = registerRange(next, widest - address.count);
  const { reads, writes } = description;
  return { reads, writes, doubtfulReads: { range, rule: Rules.imageAddress } };
}

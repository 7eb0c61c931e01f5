import type { Instruction, InstructionDescription, Instructions } from '@gpuc/ir';
import type { OpcodeInfo } from '../opcodes/index.js';

export interface AmdgpuDescription extends InstructionDescription {
  /** The opcode's facts, with `returns`, `ldsDma`, `gds` and `crossLane` as the operands set them. */
  readonly info: OpcodeInfo;
}

export interface AmdgpuInstructions extends Instructions {
  describe(instruction: Instruction): AmdgpuDescription;
}

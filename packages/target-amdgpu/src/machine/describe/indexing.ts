import { solveDataflow, type Instruction } from '@gpuc/ir';
import type { AsmBlock, AsmFunction, AsmInstruction } from '../../asm/types.js';

// Bits 0 to 2 say which inputs `s_set_gpr_idx_on` has m0 added to.
export const INDEXES_RESULT = 8;
const EVERY_OPERAND = 15;
const ON = 16;

const OPERAND_NAMES = ['SRC0', 'SRC1', 'SRC2', 'DST'];

function requestedOperands(instruction: AsmInstruction): number {
  const names = instruction.modifier('gpr_idx')?.argument;
  if (names !== undefined) {
    return OPERAND_NAMES.reduce(
      (bits, name, bit) => bits | (Number(names.includes(name)) << bit),
      0,
    );
  }
  const last = instruction.operands.at(-1);
  return last?.kind === 'immediate' ? last.value & EVERY_OPERAND : EVERY_OPERAND;
}

function stateAfter(instruction: AsmInstruction, state: number): number {
  const { opcode } = instruction;
  if (opcode === 's_set_gpr_idx_on') return ON | requestedOperands(instruction);
  if (opcode === 's_set_gpr_idx_off' || state === 0) return 0;
  if (opcode === 's_set_gpr_idx_mode') return ON | requestedOperands(instruction);
  // The choice of operands lives in m0.
  const first = instruction.operands.at(0);
  return first?.kind === 'special' && first.name === 'm0' ? ON | EVERY_OPERAND : state;
}

/** The instructions that may run with indexing on, each with the operands that it may index. */
export function findIndexedInstructions(func: AsmFunction): Map<Instruction, number> {
  const indexed = new Map<Instruction, number>();
  const walk = (block: AsmBlock, entry: number): number => {
    let state = entry;
    for (let at = block.first; at !== undefined; at = at.next) {
      if (state !== 0) indexed.set(at, state & EVERY_OPERAND);
      state = stateAfter(at, state);
    }
    return state;
  };
  // States only rise, so the last walk of each block records the final ones.
  solveDataflow<number>(func.graph, {
    direction: 'forward',
    seeds: new Map(func.entries.map(({ block }) => [block.index, 0])),
    transfer: (node, state) => walk(func.blocks[node], state),
    join: (current, incoming) => current | incoming,
  });
  return indexed;
}

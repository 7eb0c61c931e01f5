import { NO_LABELS } from '../syntax/operands.js';
import type { LlvmValue } from '../types.js';
import { BlockNode } from './block.js';
import type { BodyRecord } from './body-record.js';
import type { FunctionNode } from './function.js';
import { InstructionNode } from './instruction.js';

/** The objects for what the source has. Edits change them, but not these lists. */
export interface BodyNodes {
  readonly blocks: readonly BlockNode[];
  readonly instructions: readonly InstructionNode[];
}

export function createNodes(func: FunctionNode, record: BodyRecord): BodyNodes {
  const blocks = record.blocks.map(({ key, start, index, labelEnd }) => {
    const block = new BlockNode(func, key, start);
    block.index = index;
    block.labelEnd = labelEnd;
    return block;
  });
  for (let index = 1; index < blocks.length; index++) blocks[index - 1].following = blocks[index];
  const instructions = createInstructions(record, blocks);
  connectOperands(record, [...func.arguments, ...instructions], instructions);
  return { blocks, instructions };
}

function createInstructions(record: BodyRecord, blocks: readonly BlockNode[]): InstructionNode[] {
  const { patterns, keys, spans, blockStarts } = record;
  const targets = record.labels.map(({ index }) => blocks[index]);
  let nextLabel = 0;
  let index = 0;
  return patterns.map((pattern, id) => {
    const { values, labelCount } = pattern;
    const row = blockStarts[0] + id;
    if (row === blockStarts[index + 1]) index++;
    const block = blocks[index];
    const labels = labelCount > 0 ? targets.slice(nextLabel, nextLabel + labelCount) : NO_LABELS;
    nextLabel += labelCount;
    const start = spans[2 * id];
    const end = spans[2 * id + 1];
    const instruction = new InstructionNode(pattern, values.slice(), labels, block, start, end);
    instruction.id = id;
    instruction.valueId = row;
    instruction.key = keys[id];
    block.link(instruction);
    return instruction;
  });
}

function connectOperands(
  { operandStarts, operands: rows }: BodyRecord,
  locals: readonly LlvmValue[],
  instructions: readonly InstructionNode[],
): void {
  for (let id = 0; id < instructions.length; id++) {
    const { operands, valueId } = instructions[id];
    const first = operandStarts[valueId];
    for (let index = 0; index < operands.length; index++) {
      if (rows[first + index] >= 0) operands[index] = locals[rows[first + index]];
    }
  }
}

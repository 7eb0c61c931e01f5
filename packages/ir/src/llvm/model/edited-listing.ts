import type { LlvmBlock, LlvmFunction, LlvmInstruction, LlvmListing } from '../types.js';

/** Lists a function from its objects. An operand that has been erased has no row. */
export class EditedListing implements LlvmListing {
  readonly size: number;
  readonly blockStarts: number[];
  readonly operandStarts: number[];
  readonly operands: number[] = [];
  readonly blocks: readonly LlvmBlock[];
  readonly instructions: LlvmInstruction[] = [];

  constructor(func: LlvmFunction) {
    const rows = new Int32Array(func.valueIdLimit).fill(-1);
    let size = 0;
    for (const { valueId } of func.arguments) rows[valueId] = size++;
    this.blocks = func.blocks;
    this.blockStarts = [size];
    for (const block of this.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) {
        rows[at.valueId] = size++;
        this.instructions.push(at);
      }
      this.blockStarts.push(size);
    }
    this.size = size;
    this.operandStarts = new Array<number>(func.arguments.length + 1).fill(0);
    for (const { operands } of this.instructions) {
      for (const { valueId } of operands) this.operands.push(valueId < 0 ? -1 : rows[valueId]);
      this.operandStarts.push(this.operands.length);
    }
  }

  sketch(row: number): LlvmInstruction {
    return this.instructions[row - this.blockStarts[0]];
  }
}

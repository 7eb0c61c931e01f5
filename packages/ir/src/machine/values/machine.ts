import {
  firstRegister,
  rangesOverlap,
  registerCount,
  type Instructions,
} from '../../capabilities/instructions.js';
import type { FunctionValues, WorkGroup } from '../../capabilities/values.js';
import { solveDataflow } from '../../graph/dataflow.js';
import type { Func, Instruction } from '../../model/model.js';

/** A kernel, and what its target says of it. */
export class Machine {
  /** One register for each 32 lanes. */
  readonly execRegisters: readonly number[];
  private masked: Uint8Array | undefined;

  constructor(
    readonly func: Func,
    readonly instructions: Instructions,
    readonly values: FunctionValues,
    readonly workGroup: WorkGroup,
  ) {
    const { exec } = instructions;
    this.execRegisters = Array.from(
      { length: registerCount(exec) },
      (_, word) => firstRegister(exec) + word,
    );
  }

  /** False if every lane that has a work-item runs the instruction, on any path. */
  mayBeMasked({ id }: Instruction): boolean {
    return (this.masked ??= this.findMasked())[id] === 1;
  }

  private findMasked(): Uint8Array {
    const { func, instructions } = this;
    const masked = new Uint8Array(func.instructionIdLimit);
    solveDataflow<boolean>(func.graph, {
      direction: 'forward',
      seeds: new Map([[0, false]]),
      transfer: (node, atStart) => {
        let isMasked = atStart;
        for (let at = func.blocks[node].first; at !== undefined; at = at.next) {
          masked[at.id] = Number(isMasked);
          const { writes } = instructions.describe(at);
          for (let i = 0; i < writes.length; i++)
            if (rangesOverlap(writes[i], instructions.exec)) isMasked = !this.enablesAllLanes(at);
        }
        return isMasked;
      },
      join: (current, incoming) => current || incoming,
    });
    return masked;
  }

  private enablesAllLanes(instruction: Instruction): boolean {
    const assignments = this.values.assignments(instruction);
    return this.execRegisters.every((exec) =>
      assignments.some(({ register, value }) => register === exec && value === -1),
    );
  }
}

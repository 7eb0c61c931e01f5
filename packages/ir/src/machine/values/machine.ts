import {
  firstRegister,
  rangesOverlap,
  registerCount,
  type Instructions,
  type RegisterRange,
} from '../../capabilities/instructions.js';
import type {
  Assignment,
  BranchCondition,
  FunctionValues,
  LdsAccess,
  ValueTerm,
  WorkGroup,
} from '../../capabilities/values.js';
import { findCycles, type CycleForest } from '../../graph/cycles.js';
import { solveDataflow } from '../../graph/dataflow.js';
import type { Block, Func, Instruction } from '../../model/model.js';
import { Slots } from './register-map.js';

/** What every slice needs to know of an instruction. */
export interface Statement {
  readonly instruction: Instruction;
  readonly writes: readonly RegisterRange[];
  /** A call or unknown code, which may write any register. */
  readonly clobbersAll: boolean;
  readonly writesExec: boolean;
  readonly access: LdsAccess | undefined;
  readonly barrier: ReturnType<FunctionValues['barrier']>;
  /** False if every lane that has a work-item runs it, on any path. */
  mayBeMasked: boolean;
  /** Asked for only once a slice holds it. */
  assignments: readonly Assignment[] | undefined;
}

/** A kernel, and what its target says of it. The target is asked each thing once. */
export class Machine {
  /** One register for each 32 lanes. */
  readonly execRegisters: readonly number[];
  /** These two are by block. */
  readonly statements: readonly (readonly Statement[])[];
  readonly conditions: readonly (BranchCondition | undefined)[];
  readonly cycles: CycleForest;
  readonly slots = new Slots();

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
    this.statements = func.blocks.map((block) => this.statementsOf(block));
    this.conditions = func.blocks.map((block) => values.condition(block));
    this.cycles = findCycles(func.graph, func.graph.successors.keys());
    this.markMasked();
  }

  assignmentsOf(statement: Statement): readonly Assignment[] {
    return (statement.assignments ??= this.values.assignments(statement.instruction));
  }

  /** Whether a lane that is off ahead of it may run after it. */
  mayEnableLanes(statement: Statement): boolean {
    return statement.writesExec && !this.setsExec(statement, isWithinRegister);
  }

  private statementsOf(block: Block): Statement[] {
    const { instructions, values } = this;
    const statements: Statement[] = [];
    for (let at = block.first; at !== undefined; at = at.next) {
      const { known, flow, writes } = instructions.describe(at);
      const clobbersAll = !known || flow === 'call' || flow === 'indirect' || flow === 'return';
      let writesExec = false;
      for (let i = 0; i < writes.length; i++)
        writesExec ||= rangesOverlap(writes[i], instructions.exec);
      statements.push({
        instruction: at,
        writes,
        clobbersAll,
        writesExec,
        access: clobbersAll ? undefined : values.ldsAccess(at),
        barrier: values.barrier(at),
        mayBeMasked: false,
        assignments: undefined,
      });
    }
    return statements;
  }

  private markMasked(): void {
    solveDataflow<boolean>(this.func.graph, {
      direction: 'forward',
      seeds: new Map([[0, false]]),
      cycles: this.cycles,
      transfer: (node, atStart) => {
        const statements = this.statements[node];
        let isMasked = atStart;
        for (let at = 0; at < statements.length; at++) {
          const statement = statements[at];
          statement.mayBeMasked = isMasked;
          if (statement.clobbersAll) isMasked = true;
          else if (statement.writesExec) isMasked = !this.setsExec(statement, isAllOnes);
        }
        return isMasked;
      },
      join: (current, incoming) => current || incoming,
    });
  }

  /** Whether each word of exec gets a value that passes the test. */
  private setsExec(
    statement: Statement,
    test: (value: ValueTerm, register: number) => boolean,
  ): boolean {
    const assignments = this.assignmentsOf(statement);
    return this.execRegisters.every((exec) => {
      const found = assignments.findLast(({ register }) => register === exec);
      return found !== undefined && test(found.value, exec);
    });
  }
}

function isAllOnes(term: ValueTerm): boolean {
  return term === -1;
}

/** Whether a mask has no bit that this word of exec lacks. */
function isWithinRegister(term: ValueTerm, exec: number): boolean {
  if (typeof term === 'number') return term === 0;
  if (term.kind === 'register') return term.register === exec;
  if (term.kind !== 'binary' || term.operator !== 'and') return term.kind === 'ballot';
  return isWithinRegister(term.left, exec) || isWithinRegister(term.right, exec);
}

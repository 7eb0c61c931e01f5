// Finds the integers that are computed from ids, but have lost all that differs within a wave:
//
//     %base = shl i32 %group, 8
//     %global = add i32 %base, %id
//     %wave = lshr i32 %global, 6        ; uniform if %group is
//
// Such a value is a function of the wave's place in its group and of its *inputs*, here %group. An
// input's definition dominates each step, so it can't have run again since: the value is uniform
// wherever its inputs are, and the analysis need only look at those. Phis are not looked through.
import {
  reversePostorder,
  type FinerRules,
  type LaneId,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
} from '@gpuc/ir';
import { bitsAfter, lowBits, upTo, type Bits, type Operation } from './bits.js';
import { bitsOfTable, tableAfter, type Table } from './tables.js';

/** These two keep the work for each function linear, and its memory under 20 MB. */
const MOST_INPUTS = 8;
const MOST_TABLES = 2000;

const WIDEST = 64;

/** What holds of an integer, provided that its inputs are uniform. */
interface Known extends Bits {
  readonly inputs: readonly LlvmValue[];
  readonly table?: Table;
}

export class IdArithmetic {
  /** The instructions that drop every varying bit, each with its inputs. */
  readonly uniformGiven = new Map<LlvmInstruction, readonly LlvmValue[]>();
  private readonly known = new Map<LlvmValue, Known>();
  private tables = 0;

  /** `span` work-items in a row count as one wave. */
  constructor(
    func: LlvmFunction,
    private readonly rules: FinerRules,
    private readonly span = rules.waveSize,
  ) {
    for (const index of reversePostorder(func.graph)) {
      for (const instruction of func.blocks[index].instructions) {
        if (isInteger(instruction)) this.visit(instruction);
      }
    }
  }

  private visit(instruction: LlvmInstruction): void {
    const id = instruction.opcode === 'call' ? this.rules.idFrom(instruction) : undefined;
    const known = id ? this.ofId(id) : this.ofOperation(instruction);
    if (known === undefined) return;
    const isVarying = (operand: LlvmValue): boolean => Boolean(this.known.get(operand)?.varying);
    if (known.varying === 0n && (id !== undefined || instruction.operands.some(isVarying))) {
      this.uniformGiven.set(instruction, known.inputs);
    }
    const standsForItself =
      known.table === undefined && (known.varying === 0n || known.inputs.length > MOST_INPUTS);
    this.known.set(
      instruction,
      standsForItself ? { possible: known.possible, varying: 0n, inputs: [instruction] } : known,
    );
  }

  private ofId({ largest, byWorkItem }: LaneId): Known {
    if (byWorkItem !== undefined && this.tables < MOST_TABLES) {
      return this.ofTable(BigUint64Array.from(byWorkItem, BigInt));
    }
    const possible = upTo(BigInt(largest));
    return { possible, varying: possible, inputs: [] };
  }

  private ofTable(table: Table): Known {
    this.tables++;
    return { ...bitsOfTable(table, this.span), inputs: [], table };
  }

  private ofOperation(instruction: LlvmInstruction): Known | undefined {
    const { opcode, operands, type } = instruction;
    if (opcode === 'phi' || operands.length === 0 || !operands.every(isInteger)) return undefined;
    const { flags, predicate } = instruction;
    // Most lanes would get poison, and a compiler may then give them the dropped bits back.
    if (flags.includes('exact')) return undefined;
    const operation: Operation = {
      // A compiler may compute this as either, and the sum has the more varying bits.
      opcode: flags.includes('disjoint') ? 'add' : opcode,
      predicate,
      width: operands[0].type.bits,
      resultWidth: type.bits,
    };
    const given = operands.map((operand) => this.of(operand));
    const exact = given.flatMap<Table | bigint>(({ table, constant }) => table ?? constant ?? []);
    const isExact = exact.length === given.length && this.tables < MOST_TABLES;
    const table = isExact ? tableAfter(operation, exact) : undefined;
    if (table !== undefined) return this.ofTable(table);
    const bits = bitsAfter(operation, given);
    return bits && { ...bits, inputs: [...new Set(given.flatMap(({ inputs }) => inputs))] };
  }

  private of(value: LlvmValue): Known {
    const all = lowBits(value.type.bits);
    if (value.kind === 'constant' && value.integer !== undefined) {
      const constant = value.integer & all;
      return { possible: constant, varying: 0n, constant, inputs: [] };
    }
    return this.known.get(value) ?? { possible: all, varying: 0n, inputs: [value] };
  }
}

function isInteger({ type }: LlvmValue): boolean {
  return type.kind === 'integer' && type.bits <= WIDEST;
}

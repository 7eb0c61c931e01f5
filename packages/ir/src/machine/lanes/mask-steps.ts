// What scalar code does to one lane's bit of exec, and of the registers that exec is made from.
import type { BitwiseOperation, ScalarInput } from '../../capabilities/exec-effects.js';
import { firstRegister, registerCount } from '../../capabilities/instructions.js';
import type { RegisterRange } from '../../capabilities/instructions.js';
import { solveDataflow } from '../../graph/dataflow.js';
import type { Instruction } from '../../model/model.js';
import { scalarLimitOf } from '../facts.js';
import type { LaneFacts, Segments } from './segments.js';

/** A register's number, or one of the three below. */
export type BitSource = number;
export const [ZERO, ONE, ANY_BIT] = [-1, -2, -3];

/** `target` gets a function of two bits: that of one of `tables`, read as a `BitwiseOperation`'s. */
export interface BitAssignment {
  readonly target: number;
  readonly tables: readonly number[];
  readonly left: BitSource;
  readonly right: BitSource;
}

/** The assignments of one instruction, which happen at once. */
export type MaskStep = readonly BitAssignment[];

export interface MaskSteps {
  /** The register of exec that has the lane's bit. */
  readonly exec: number;
  /** By segment: the steps that bear on exec, and the registers that do at its start. */
  readonly steps: readonly (readonly MaskStep[])[];
  readonly needed: readonly bigint[];
}

const [LEFT, RIGHT, AND] = [[0b1010], [0b1100], [0b1000]];
const EITHER = [...LEFT, ...RIGHT];

export function bitOf(register: number): bigint {
  return 1n << BigInt(register);
}

/** One for each word of exec, but for a word that is treated just as the first is. */
export function maskStepsOf(segments: Segments, facts: LaneFacts): MaskSteps[] {
  const { exec } = facts.instructions;
  const writers = segments.list.map(({ code }) =>
    segments.changesExec ? scalarWritersIn(code, facts) : [],
  );
  const [first, ...others] = Array.from({ length: registerCount(exec) }, (_, word) =>
    new MaskSlicer(facts, word).slice(segments, writers),
  );
  return [first, ...others.filter((other) => !isShifted(first, other))];
}

interface ScalarWriter {
  readonly at: Instruction;
  readonly written: bigint;
}

function scalarWritersIn(code: readonly Instruction[], facts: LaneFacts): ScalarWriter[] {
  const { instructions, effects } = facts;
  const writers: ScalarWriter[] = [];
  for (const at of code) {
    const { known, clobbers } = instructions.describe(at);
    const { writes } = effects.registers(at);
    let written = known ? 0n : -1n;
    for (const range of clobbers.length > 0 ? [...writes, ...clobbers] : writes) {
      if (instructions.isVectorRegister(firstRegister(range))) continue;
      written |= (bitOf(registerCount(range)) - 1n) << BigInt(firstRegister(range));
    }
    if (written !== 0n) writers.push({ at, written });
  }
  return writers;
}

/** Keeps, going backward from each use of exec, just the assignments that lead to it. */
class MaskSlicer {
  private readonly exec: number;
  private readonly scalarLimit: number;

  constructor(
    private readonly facts: LaneFacts,
    private readonly word: number,
  ) {
    this.exec = firstRegister(facts.instructions.exec) + word;
    this.scalarLimit = scalarLimitOf(facts.instructions);
  }

  slice({ list, graph }: Segments, writers: readonly ScalarWriter[][]): MaskSteps {
    const { exec } = this;
    const steps: MaskStep[][] = list.map(() => []);
    const needed = list.map(() => bitOf(exec));
    if (writers.every(({ length }) => length === 0)) return { exec, steps, needed };
    solveDataflow<bigint>(graph, {
      direction: 'backward',
      seeds: new Map(needed.entries()),
      transfer: (segment, after) => {
        steps[segment] = [];
        return (needed[segment] = this.walk(writers[segment], after, steps[segment]));
      },
      join: (current, incoming) => current | incoming,
    });
    return { exec, steps, needed };
  }

  private walk(writers: readonly ScalarWriter[], after: bigint, steps: MaskStep[]): bigint {
    let needed = after;
    for (let index = writers.length - 1; index >= 0; index--) {
      const { at, written } = writers[index];
      if ((written & needed) === 0n) continue;
      const step = this.registersIn(written & needed).map((target) => this.assign(at, target));
      needed = (needed & ~written) | bitOf(this.exec);
      for (const { left, right } of step) {
        for (const source of [left, right]) if (source >= 0) needed |= bitOf(source);
      }
      steps.push(step);
    }
    steps.reverse();
    return needed;
  }

  private registersIn(set: bigint): number[] {
    const digits = BigInt.asUintN(this.scalarLimit, set).toString(2);
    const registers: number[] = [];
    for (let at = digits.indexOf('1'); at >= 0; at = digits.indexOf('1', at + 1))
      registers.push(digits.length - 1 - at);
    return registers;
  }

  private assign(instruction: Instruction, target: number): BitAssignment {
    const { instructions, effects } = this.facts;
    const unknown = { target, tables: LEFT, left: ANY_BIT, right: ANY_BIT };
    const { writes, partialWrites } = effects.registers(instruction);
    if (!instructions.describe(instruction).known || partialWrites.length > 0) return unknown;
    const { clearsIdleLanes, mayBeBitwise } = effects.lanes(instruction);
    if (clearsIdleLanes && writes.some((range) => firstRegister(range) + this.word === target))
      return { target, tables: AND, left: ANY_BIT, right: this.exec };
    const operation = mayBeBitwise ? effects.bitwise(instruction) : undefined;
    return (operation && bitwiseAssignment(operation, target)) ?? unknown;
  }
}

function bitwiseAssignment(
  { table, left, right, results, saved }: BitwiseOperation,
  target: number,
): BitAssignment | undefined {
  const holds = (range: RegisterRange | undefined): range is RegisterRange =>
    range !== undefined &&
    target >= firstRegister(range) &&
    target < firstRegister(range) + registerCount(range);
  const result = results.find(holds);
  if (holds(saved)) {
    if (result !== undefined) return undefined;
    const source = sourceOf(right, target - firstRegister(saved));
    return { target, tables: LEFT, left: source, right: source };
  }
  if (result === undefined) return undefined;
  const word = target - firstRegister(result);
  const tables = table === 'select' ? EITHER : [table];
  return { target, tables, left: sourceOf(left, word), right: sourceOf(right, word) };
}

function sourceOf({ register, constant }: ScalarInput, word: number): BitSource {
  if (register !== undefined)
    return word < registerCount(register) ? firstRegister(register) + word : ANY_BIT;
  return constant === 0 ? ZERO : constant === -1 ? ONE : ANY_BIT;
}

/** Whether `other` does to the later registers of pairs just what `first` does to the earlier. */
function isShifted(first: MaskSteps, other: MaskSteps): boolean {
  const shift = other.exec - first.exec;
  const follows = (own: BitSource, base: BitSource): boolean =>
    own === (base < 0 ? base : base + shift);
  return first.steps.every((steps, segment) => {
    const [own, others] = [steps.flat(), other.steps[segment].flat()];
    return (
      steps.length === other.steps[segment].length &&
      own.length === others.length &&
      own.every(({ target, tables, left, right }, at) => {
        const twin = others[at];
        const isAlike = twin.tables.length === tables.length && twin.tables[0] === tables[0];
        return (
          isAlike &&
          follows(twin.target, target) &&
          follows(twin.left, left) &&
          follows(twin.right, right)
        );
      })
    );
  });
}

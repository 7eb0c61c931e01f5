import type { LlvmBlock, LlvmFunction, LlvmInstruction, LlvmValue } from '@gpuc/ir';
import { createRandom, type Random } from '../random.js';
import { fitTo } from './casts.js';
import { constantValue, evaluateScalar, type LaneValue } from './evaluate.js';
import { nestOf, type Loop } from './nest.js';

export interface LaneOptions {
  /** Decides the arguments, what calls and loads return, and each irreducible cycle's header. */
  readonly seed: number;
  /** 8 by default. */
  readonly lanes?: number;
  /** A lane stops after running this many blocks; 60 by default. */
  readonly blockLimit?: number;
}

/** Where lanes that were together held different values. */
export interface Disagreements {
  /** The instructions whose results differed. */
  readonly results: ReadonlySet<LlvmInstruction>;
  /** For each instruction but a phi, the indices of the operands that differed. */
  readonly operands: ReadonlyMap<LlvmInstruction, ReadonlySet<number>>;
}

const SAME_FOR_THE_WAVE = /^llvm\.amdgcn\.(s\.(memtime|memrealtime|getreg)|workgroup\.id)/;

/**
 * Runs each lane of a kernel alone, and compares the lanes that reach an instruction on the same
 * trip of every enclosing cycle. `workitem.id.x` gives the lane's number. Reads of the wave's clock
 * and registers give lanes that are together one random value, and any other call gives each lane
 * its own. Memory holds a random value at each address, and stores are ignored.
 */
export function findDisagreements(func: LlvmFunction, options: LaneOptions): Disagreements {
  const wave = new Wave(func, createRandom(options.seed));
  for (let lane = 0; lane < (options.lanes ?? 8); lane++) wave.run(lane, options.blockLimit ?? 60);
  return wave;
}

/** What the first lane to get there saw at an instruction. */
interface Sighting {
  readonly inputs: readonly LaneValue[];
  readonly result: LaneValue;
}

class Wave implements Disagreements {
  readonly results = new Set<LlvmInstruction>();
  readonly operands = new Map<LlvmInstruction, Set<number>>();
  private readonly nest: Loop[][];
  private readonly arguments: LaneValue[];
  private readonly memory = new Map<LaneValue, LaneValue>();
  /** By block and trips, then by instruction. */
  private readonly sightings = new Map<string, Map<LlvmInstruction, Sighting>>();

  constructor(
    private readonly func: LlvmFunction,
    private readonly random: Random,
  ) {
    this.nest = nestOf(func.graph, (entries) => random.pick(entries));
    this.arguments = func.arguments.map((argument) => this.anyValue(argument));
  }

  run(lane: number, blockLimit: number): void {
    const values = [...this.arguments];
    let trips = new Map<Loop, number>();
    let [previous, block]: (LlvmBlock | undefined)[] = [undefined, this.func.blocks[0]];
    for (let count = 0; block !== undefined && count < blockLimit; count++) {
      const { index }: LlvmBlock = block;
      trips = new Map(
        this.nest[index].map((loop) => [
          loop,
          (trips.get(loop) ?? 0) + Number(loop.header === index),
        ]),
      );
      const moment = [index, ...trips.values()].join();
      const seen = this.sightings.get(moment) ?? new Map<LlvmInstruction, Sighting>();
      this.sightings.set(moment, seen);
      [previous, block] = [block, this.runBlock(block, previous, lane, values, seen)];
    }
  }

  /** Returns the block that the lane goes to. */
  private runBlock(
    block: LlvmBlock,
    previous: LlvmBlock | undefined,
    lane: number,
    values: LaneValue[],
    seen: Map<LlvmInstruction, Sighting>,
  ): LlvmBlock | undefined {
    const onEntry = [...values];
    for (const instruction of block.instructions) {
      const { opcode, operands, labels, callee, valueId } = instruction;
      const read = opcode === 'phi' ? [] : callee ? instruction.arguments : operands;
      const inputs = read.map((operand) => valueOf(operand, values));
      const first = seen.get(instruction);
      const result =
        opcode === 'phi'
          ? valueOf(operands[labels.findIndex((label) => label === previous)], onEntry)
          : this.compute(instruction, inputs, lane, first);
      if (first === undefined) seen.set(instruction, { inputs, result });
      else this.compare(instruction, first, { inputs, result });
      if (instruction.isTerminator) return targetOf(instruction, inputs);
      if (valueId >= 0) values[valueId] = result;
    }
    return undefined;
  }

  private compute(
    instruction: LlvmInstruction,
    inputs: readonly LaneValue[],
    lane: number,
    first: Sighting | undefined,
  ): LaneValue {
    const { opcode, calleeName = '', operands } = instruction;
    if (instruction.isTerminator || instruction.type.kind === 'void') return undefined;
    if (calleeName === 'llvm.amdgcn.workitem.id.x') return BigInt(lane);
    if (SAME_FOR_THE_WAVE.test(calleeName)) return first?.result ?? this.anyValue(instruction);
    if (opcode === 'call') return this.anyValue(instruction);
    if (opcode !== 'load') return evaluateScalar(instruction, inputs);
    if ([0, 5].includes(operands[0].type.addressSpace)) return this.anyValue(instruction);
    const stored = this.memory.get(inputs[0]) ?? this.anyValue(instruction);
    this.memory.set(inputs[0], stored);
    return stored;
  }

  private compare(instruction: LlvmInstruction, first: Sighting, now: Sighting): void {
    if (differ(first.result, now.result)) this.results.add(instruction);
    now.inputs.forEach((input, index) => {
      if (!differ(first.inputs[index], input)) return;
      this.operands.set(
        instruction,
        (this.operands.get(instruction) ?? new Set<number>()).add(index),
      );
    });
  }

  private anyValue({ type }: LlvmValue): LaneValue {
    const bits = this.random.integer(0, 2 ** 32 - 1);
    if (type.kind === 'float') return fitTo(type, bits / 2 ** 24);
    return type.kind === 'integer' || type.kind === 'pointer'
      ? fitTo(type, BigInt(bits))
      : undefined;
  }
}

function valueOf(value: LlvmValue, values: readonly LaneValue[]): LaneValue {
  return value.valueId >= 0 ? values[value.valueId] : constantValue(value);
}

function targetOf(
  { opcode, labels }: LlvmInstruction,
  [condition, ...cases]: readonly LaneValue[],
): LlvmBlock | undefined {
  if (labels.length < 2) return labels.at(0);
  if (condition === undefined) return undefined;
  return labels[opcode === 'switch' ? cases.indexOf(condition) + 1 : Number(condition === 0n)];
}

/** An undefined value may be anything, so it differs from nothing. */
function differ(a: LaneValue, b: LaneValue): boolean {
  if (typeof a === 'object' && typeof b === 'object')
    return a.some((part, at) => differ(part, b[at]));
  return a !== undefined && b !== undefined && !Object.is(a, b);
}

import {
  findCycles,
  type CycleForest,
  type LlvmBlock,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
} from '@gpuc/ir';
import { constantValue, evaluateScalar, type LaneValue } from '../lanes/evaluate.js';
import { LaneMemory, scalarOperands, show } from './memory.js';

export interface LlvmWaveOptions {
  /** The numbers of the lanes that start. One lane alone shows what that lane should get. */
  readonly lanes: readonly number[];
  readonly argument: (index: number, lane: number) => LaneValue;
}

export interface LlvmWaveRun {
  /** For each lane: its stores, atomics and volatile reads in order, and then what it returns. */
  readonly effects: readonly (readonly string[])[];
  /** Each access that ran with lanes that disagreed on its resource. */
  readonly nonUniformAccesses: readonly LlvmInstruction[];
}

interface Lane {
  readonly number: number;
  readonly values: LaneValue[];
  readonly memory: LaneMemory;
  /** Undefined once it has returned. */
  block: LlvmBlock | undefined;
  previous: LlvmBlock | undefined;
  /** The lanes of the lowest rank run next. */
  rank: number;
}

const MOST_BLOCKS = 200_000;

/**
 * Runs a function as a wave does, its lanes in step. Lanes that part wait for each other as early
 * as they can, and those that leave a loop wait until all have left it.
 */
export function runLlvmWave(func: LlvmFunction, options: LlvmWaveOptions): LlvmWaveRun {
  return new Wave(func, options).run();
}

class Wave {
  private readonly lanes: Lane[];
  private readonly cycles: CycleForest;
  private readonly nonUniform = new Set<LlvmInstruction>();

  constructor(func: LlvmFunction, { lanes, argument }: LlvmWaveOptions) {
    this.cycles = findCycles(func.graph);
    this.lanes = lanes.map((number) => ({
      number,
      values: func.arguments.map((_, index) => argument(index, number)),
      memory: new LaneMemory(),
      block: func.blocks[0],
      previous: undefined,
      rank: 0,
    }));
  }

  run(): LlvmWaveRun {
    for (let count = 0; count < MOST_BLOCKS; count++) {
      const rank = Math.min(...this.lanes.map((lane) => lane.rank));
      const active = this.lanes.filter((lane) => lane.rank === rank);
      const { block } = active[0];
      if (block === undefined) {
        const effects = this.lanes.map(({ memory }) => memory.effects);
        return { effects, nonUniformAccesses: [...this.nonUniform] };
      }
      this.runBlock(block, active);
    }
    throw new Error(`the wave is still running after ${MOST_BLOCKS} blocks`);
  }

  private runBlock(block: LlvmBlock, active: readonly Lane[]): void {
    const phis = block.instructions.filter(({ opcode }) => opcode === 'phi');
    for (const lane of active) {
      const incoming = phis.map(({ operands, labels }) =>
        read(lane, operands[labels.findIndex((label) => label === lane.previous)]),
      );
      phis.forEach(({ valueId }, at) => (lane.values[valueId] = incoming[at]));
    }
    for (const instruction of block.instructions.slice(phis.length)) {
      const operands = instruction.callee ? instruction.arguments : instruction.operands;
      const inputs = active.map((lane) => operands.map((operand) => read(lane, operand)));
      if (instruction.isTerminator)
        active.forEach((lane, at) => this.leave(lane, instruction, inputs[at]));
      else {
        const results = this.execute(instruction, active, inputs);
        active.forEach((lane, at) => (lane.values[instruction.valueId] = results[at]));
      }
    }
  }

  private execute(
    instruction: LlvmInstruction,
    active: readonly Lane[],
    inputs: LaneValue[][],
  ): LaneValue[] {
    const { opcode } = instruction;
    const scalars = opcode === 'call' ? scalarOperands(instruction) : undefined;
    const differs = (index: number): boolean =>
      inputs.some((values) => show(values[index]) !== show(inputs[0][index]));
    if (scalars?.some(differs)) this.nonUniform.add(instruction);
    if (scalars !== undefined || opcode === 'load' || opcode === 'store') {
      return active.map(({ memory }, at) => memory.access(instruction, inputs[at]));
    }
    if (opcode === 'call') return callAcrossLanes(instruction, active, inputs);
    return inputs.map((values) => evaluateScalar(instruction, values));
  }

  private leave(lane: Lane, terminator: LlvmInstruction, values: readonly LaneValue[]): void {
    const { block: from, opcode } = terminator;
    if (opcode === 'ret') {
      lane.memory.effects.push(`ret ${values.map(show).join()}`);
      lane.block = undefined;
      lane.rank = Infinity;
      return;
    }
    const to = destination(terminator, values);
    const { position } = this.cycles;
    const cycle =
      position[to.index] <= position[from.index] ? this.cycles.innermost(to.index) : undefined;
    lane.previous = from;
    lane.block = to;
    // A lane that goes round again waits at the loop's end, inner loops coming before outer ones.
    lane.rank = cycle === undefined ? position[to.index] : cycle.end - 1 + 1 / (cycle.depth + 1);
  }
}

function read(lane: Lane, value: LlvmValue): LaneValue {
  return value.valueId >= 0 ? lane.values[value.valueId] : constantValue(value);
}

function destination(
  { opcode, labels, text }: LlvmInstruction,
  values: readonly LaneValue[],
): LlvmBlock {
  if (values.includes(undefined)) throw new Error(`'${text}' branches on an undefined value`);
  if (opcode === 'br') return labels[values[0] === 0n ? 1 : 0];
  if (opcode === 'switch') return labels[Math.max(values.indexOf(values[0], 1), 0)];
  throw new Error(`a lane reached '${text}'`);
}

function callAcrossLanes(
  call: LlvmInstruction,
  active: readonly Lane[],
  inputs: LaneValue[][],
): LaneValue[] {
  const { callee, calleeName = '' } = call;
  if (callee?.kind === 'asm' && callee.assembly === '') return inputs.map(([value]) => value);
  switch (/^llvm\.(?:genx\.GenISA|amdgcn)\.(workitem\.id\.x|\w+)/.exec(calleeName)?.[1]) {
    case 'simdLaneId':
    case 'workitem.id.x':
      return active.map(({ number }) => BigInt(number));
    case 'WaveBallot': {
      const bits = active.map(({ number }, at) =>
        inputs[at][0] === 1n ? 1n << BigInt(number) : 0n,
      );
      const mask = bits.reduce((all, bit) => all | bit);
      return active.map(() => mask);
    }
    case 'firstbitLo':
      return inputs.map(([mask]) => lowestBit(mask));
    case 'WaveShuffleIndex':
      return inputs.map(
        ([, from]) => inputs[active.findIndex(({ number }) => number === Number(from))]?.[0],
      );
    case 'readfirstlane':
      return active.map(() => inputs[0][0]);
    default:
      throw new Error(`the wave interpreter cannot run '${call.text}'`);
  }
}

function lowestBit(mask: LaneValue): LaneValue {
  if (typeof mask !== 'bigint') return undefined;
  return mask === 0n ? 0xffffffffn : BigInt((mask & -mask).toString(2).length - 1);
}

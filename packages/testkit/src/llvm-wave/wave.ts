import {
  findCycles,
  type CycleForest,
  type LlvmBlock,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
} from '@gpuc/ir';
import { crossLaneSemantics } from '../lanes/cross-lane.js';
import { constantValue, evaluateScalar, type LaneValue } from '../lanes/evaluate.js';
import { calledFunction, idOf, type WavePlace } from '../lanes/launch.js';
import { LaneMemory, scalarOperands, show } from './memory.js';

export interface LlvmWaveOptions extends WavePlace {
  /** The numbers of the lanes that start. One lane alone shows what that lane should get. */
  readonly lanes: readonly number[];
  readonly argument: (index: number, lane: number) => LaneValue;
  /** 64 by default. */
  readonly waveSize?: number;
  /** A lane stops after running this many blocks. By default, a wave that runs on is an error. */
  readonly blockLimit?: number;
}

export interface LlvmWaveRun {
  /** For each lane: its stores, atomics and volatile reads in order, and then what it returns. */
  readonly effects: readonly (readonly string[])[];
  /** Each access that ran with lanes that disagreed on its resource. */
  readonly nonUniformAccesses: readonly LlvmInstruction[];
}

/** What a lane keeps across calls. */
interface WorkItem {
  readonly number: number;
  readonly memory: LaneMemory;
  blocksLeft: number;
}

/** A lane in one call of a function. */
interface Lane {
  readonly item: WorkItem;
  readonly values: LaneValue[];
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
  const { lanes, argument, blockLimit = Infinity } = options;
  const items = lanes.map((number) => ({
    number,
    memory: new LaneMemory(),
    blocksLeft: blockLimit,
  }));
  const given = lanes.map((number) => func.arguments.map((_, index) => argument(index, number)));
  const nonUniform = new Set<LlvmInstruction>();
  new Wave(func, items, given, options, nonUniform).run();
  const effects = items.map(({ memory }) => memory.effects);
  return { effects, nonUniformAccesses: [...nonUniform] };
}

class Wave {
  private readonly lanes: Lane[];
  private readonly cycles: CycleForest;

  constructor(
    func: LlvmFunction,
    items: readonly WorkItem[],
    given: readonly LaneValue[][],
    private readonly options: LlvmWaveOptions,
    private readonly nonUniform: Set<LlvmInstruction>,
  ) {
    this.cycles = findCycles(func.graph);
    this.lanes = items.map((item, at) => ({
      item,
      values: [...given[at]],
      block: func.blocks[0],
      previous: undefined,
      rank: 0,
    }));
  }

  run(): void {
    for (let count = 0; count < MOST_BLOCKS; count++) {
      for (const lane of this.lanes) if (lane.item.blocksLeft <= 0) stop(lane);
      const rank = Math.min(...this.lanes.map((lane) => lane.rank));
      const active = this.lanes.filter((lane) => lane.rank === rank);
      const { block } = active[0];
      if (block === undefined) return;
      for (const { item } of active) item.blocksLeft--;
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
      return active.map(({ item }, at) => item.memory.access(instruction, inputs[at]));
    }
    if (opcode === 'call') return this.call(instruction, active, inputs);
    return inputs.map((values) => evaluateScalar(instruction, values));
  }

  /** Lanes that call different functions are served in turns. What those return is not passed on. */
  private call(call: LlvmInstruction, active: readonly Lane[], inputs: LaneValue[][]): LaneValue[] {
    const callees = active.map((lane) => calledFunction(call, (value) => read(lane, value)));
    const items = active.map(({ item }) => item);
    if (callees[0] === undefined) return callAcrossLanes(call, items, inputs, this.options);
    for (const callee of new Set(callees)) {
      const callers = <Each>(list: Each[]): Each[] =>
        list.filter((_, at) => callees[at] === callee);
      if (callee)
        new Wave(callee, callers(items), callers(inputs), this.options, this.nonUniform).run();
    }
    return [];
  }

  private leave(lane: Lane, terminator: LlvmInstruction, values: readonly LaneValue[]): void {
    const { block: from, opcode } = terminator;
    if (opcode === 'ret') {
      lane.item.memory.effects.push(`ret ${values.map(show).join()}`);
      return stop(lane);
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

function stop(lane: Lane): void {
  lane.block = undefined;
  lane.rank = Infinity;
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
  active: readonly WorkItem[],
  inputs: LaneValue[][],
  options: LlvmWaveOptions,
): LaneValue[] {
  const { callee, calleeName = '' } = call;
  const { waveSize = 64 } = options;
  const ids = active.map(({ number }, at) =>
    idOf(calleeName, inputs[at], number, waveSize, options),
  );
  if (ids[0] !== undefined) return ids;
  const semantics = crossLaneSemantics(calleeName);
  if (semantics !== undefined) {
    const byLane = new Map(active.map(({ number }, at) => [number, inputs[at]]));
    const wave = { waveSize, active: byLane, stale: () => undefined };
    return active.map(({ number }, at) => semantics({ ...wave, lane: number, inputs: inputs[at] }));
  }
  if (callee?.kind === 'asm' && callee.assembly === '') return inputs.map(([value]) => value);
  switch (/^llvm\.genx\.GenISA\.(\w+)/.exec(calleeName)?.[1]) {
    case 'simdLaneId':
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
    default:
      throw new Error(`the wave interpreter cannot run '${call.text}'`);
  }
}

function lowestBit(mask: LaneValue): LaneValue {
  if (typeof mask !== 'bigint') return undefined;
  return mask === 0n ? 0xffffffffn : BigInt((mask & -mask).toString(2).length - 1);
}

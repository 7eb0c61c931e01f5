import { isDeepStrictEqual } from 'node:util';
import type { LlvmBlock, LlvmFunction, LlvmInstruction, LlvmValue } from '@gpuc/ir';
import { createRandom, type Random } from '../random.js';
import { fitTo } from './casts.js';
import {
  bufferAddress,
  crossLaneSemantics,
  valueInInactiveLanes,
  type LaneCall,
} from './cross-lane.js';
import { constantValue, evaluateScalar, type LaneValue } from './evaluate.js';
import { calledFunction, idOf, type WavePlace } from './launch.js';
import { nestOf, type Loop } from './nest.js';

export interface LaneOptions extends WavePlace {
  /** Decides the arguments, what calls and loads return, and each irreducible cycle's header. */
  readonly seed: number;
  /** 8 by default. */
  readonly lanes?: number;
  /** How many of those lanes are on, or which; the others are off throughout. All, by default. */
  readonly activeLanes?: number | readonly number[];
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
 * trip of every enclosing cycle, and through the same calls. Ids follow from the wave's place. Reads
 * of its clock and registers give lanes that are together one random value, and any other call of a
 * function without a body gives each lane its own. Memory holds a random value at each address, and stores are ignored.
 *
 * Calls that work across lanes see the lanes that are together as on, and random values in the
 * others. They take the other lanes' inputs from the round before, so all lanes are run again until
 * those inputs settle.
 */
export function findDisagreements(func: LlvmFunction, options: LaneOptions): Disagreements {
  const { seed, lanes = 8, activeLanes = lanes, blockLimit = 60 } = options;
  const wave = new Wave(func, createRandom(seed), lanes, options);
  const active = typeof activeLanes === 'number' ? [...Array(activeLanes).keys()] : activeLanes;
  do {
    wave.startRound();
    for (const lane of active) wave.run(lane, blockLimit);
  } while (!wave.hasSettled());
  return wave;
}

/** What the first lane to get there saw at an instruction. */
interface Sighting {
  readonly inputs: readonly LaneValue[];
  readonly result: LaneValue;
}

/** By execution of a call that works across lanes: each running lane's inputs. */
type Exchanges = Map<string, Map<number, readonly LaneValue[]>>;

class Wave implements Disagreements {
  readonly results = new Set<LlvmInstruction>();
  readonly operands = new Map<LlvmInstruction, Set<number>>();
  private readonly nests = new Map<LlvmFunction, Loop[][]>();
  private readonly arguments: LaneValue[];
  /** Random values by what they stand for, so that each round gets the same. */
  private readonly drawn = new Map<LaneValue | string, LaneValue>();
  private exchanges: Exchanges = new Map();
  private earlierExchanges: Exchanges = new Map();
  /** By block and trips, then by instruction. */
  private readonly sightings = new Map<string, Map<LlvmInstruction, Sighting>>();
  /** How many more blocks the running lane may enter. */
  private blocksLeft = 0;

  constructor(
    private readonly func: LlvmFunction,
    private readonly random: Random,
    private readonly waveSize: number,
    private readonly place: WavePlace,
  ) {
    this.nestOf(func);
    this.arguments = func.arguments.map((argument) => this.anyValue(argument));
  }

  startRound(): void {
    [this.earlierExchanges, this.exchanges] = [this.exchanges, new Map() as Exchanges];
    this.results.clear();
    this.operands.clear();
    this.sightings.clear();
  }

  hasSettled(): boolean {
    return isDeepStrictEqual(this.exchanges, this.earlierExchanges);
  }

  run(lane: number, blockLimit: number): void {
    this.blocksLeft = blockLimit;
    this.call(this.func, this.arguments, lane, '');
  }

  private nestOf(func: LlvmFunction): Loop[][] {
    const nest = this.nests.get(func) ?? nestOf(func.graph, (entries) => this.random.pick(entries));
    this.nests.set(func, nest);
    return nest;
  }

  /** `path` tells this call of the function from the others that the wave makes. */
  private call(func: LlvmFunction, given: readonly LaneValue[], lane: number, path: string): void {
    const nest = this.nestOf(func);
    const values = [...given];
    let trips = new Map<Loop, number>();
    let [previous, block]: (LlvmBlock | undefined)[] = [undefined, func.blocks[0]];
    while (block !== undefined && this.blocksLeft-- > 0) {
      const { index }: LlvmBlock = block;
      trips = new Map(
        nest[index].map((loop) => [loop, (trips.get(loop) ?? 0) + Number(loop.header === index)]),
      );
      const moment = [path, index, ...trips.values()].join();
      const seen = this.sightings.get(moment) ?? new Map<LlvmInstruction, Sighting>();
      this.sightings.set(moment, seen);
      [previous, block] = [block, this.runBlock(block, previous, lane, values, moment, seen)];
    }
  }

  /** Returns the block that the lane goes to. */
  private runBlock(
    block: LlvmBlock,
    previous: LlvmBlock | undefined,
    lane: number,
    values: LaneValue[],
    moment: string,
    seen: Map<LlvmInstruction, Sighting>,
  ): LlvmBlock | undefined {
    const onEntry = [...values];
    for (const instruction of block.instructions) {
      const { opcode, operands, labels, callee, valueId } = instruction;
      const read = opcode === 'phi' ? [] : callee ? instruction.arguments : operands;
      const inputs = read.map((operand) => valueOf(operand, values));
      const execution = `${moment} ${instruction.id}`;
      const called = callee && calledFunction(instruction, (value) => valueOf(value, values));
      if (called) this.call(called, inputs, lane, `${execution} ${called.name}`);
      const first = seen.get(instruction);
      let result: LaneValue;
      if (opcode !== 'phi') result = this.compute(instruction, inputs, lane, execution);
      else if (!isWaveRegister(instruction)) {
        result = valueOf(operands[labels.findIndex((label) => label === previous)], onEntry);
      }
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
    execution: string,
  ): LaneValue {
    const { opcode, calleeName = '', operands } = instruction;
    if (instruction.isTerminator || instruction.type.kind === 'void') return undefined;
    const id = idOf(calleeName, inputs, lane, this.waveSize, this.place);
    if (id !== undefined) return id;
    if (SAME_FOR_THE_WAVE.test(calleeName)) return this.draw(execution, instruction);
    const own = `${execution} ${lane}`;
    if (opcode === 'load') {
      const isPrivate = [0, 5].includes(operands[0].type.addressSpace);
      return this.draw(isPrivate ? own : inputs[0], instruction);
    }
    if (opcode !== 'call') return evaluateScalar(instruction, inputs);
    const semantics = crossLaneSemantics(calleeName);
    if (semantics === undefined)
      return this.draw(bufferAddress(calleeName, inputs, lane) ?? own, instruction);
    const call = this.exchange(instruction, inputs, lane, execution);
    const computed = semantics(call);
    const result = typeof computed === 'bigint' ? fitTo(instruction.type, computed) : computed;
    if (differ(result, valueInInactiveLanes(calleeName, call))) this.results.add(instruction);
    return result;
  }

  /** Offers the lane's inputs to the others in the next round, and takes theirs from the last. */
  private exchange(
    instruction: LlvmInstruction,
    inputs: readonly LaneValue[],
    lane: number,
    execution: string,
  ): LaneCall {
    const offered = this.exchanges.get(execution) ?? new Map<number, readonly LaneValue[]>();
    this.exchanges.set(execution, offered.set(lane, inputs));
    const active = new Map(this.earlierExchanges.get(execution)).set(lane, inputs);
    return {
      lane,
      inputs,
      waveSize: this.waveSize,
      active: new Map([...active].sort(([a], [b]) => a - b)),
      stale: (other) => this.draw(`${execution} ${other}`, instruction),
    };
  }

  private draw(key: LaneValue | string, instruction: LlvmInstruction): LaneValue {
    const value = this.drawn.get(key) ?? this.anyValue(instruction);
    this.drawn.set(key, value);
    return value;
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

/** A mask that only turns lanes back on is one register of the wave's; no lane has a copy. */
function isWaveRegister({ users }: LlvmInstruction): boolean {
  return (
    users.length > 0 && users.every((user) => user.calleeName?.startsWith('llvm.amdgcn.end.cf'))
  );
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

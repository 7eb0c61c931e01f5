import type {
  ControlFlow,
  CounterEffects,
  Instruction,
  InstructionDescription,
  Instructions,
  MemoryEffect,
  RegisterRange,
  RegisterUse,
} from '@gpuc/ir';
import type { OpcodeInfo } from '../../isa/opcodes/index.js';
import type { Modes, ModeTracker } from './modes.js';

export type Ranges = readonly RegisterRange[];

export const NONE: Ranges = [];

/** Gathers ranges into lists of their exact size; an array that has grown by pushes is far larger. */
export class RangeList {
  private readonly ranges: RegisterRange[] = [];
  private count = 0;
  private readonly singles = new Map<RegisterRange, Ranges>();

  push(range: RegisterRange): void {
    this.ranges[this.count++] = range;
  }

  /** The ranges so far. The list starts again. */
  take(): Ranges {
    const { ranges, count } = this;
    this.count = 0;
    if (count === 0) return NONE;
    if (count === 1) return this.singles.get(ranges[0]) ?? this.addSingle(ranges[0]);
    return count === 2 ? [ranges[0], ranges[1]] : ranges.slice(0, count);
  }

  private addSingle(range: RegisterRange): Ranges {
    const list = [range];
    this.singles.set(range, list);
    return list;
  }
}

/** Equal instructions of assembly or of code objects may share one. */
export interface AmdgpuDescription extends InstructionDescription {
  /** The opcode's facts, with `returns`, `ldsDma`, `gds` and `crossLane` as the operands set them. */
  readonly info: OpcodeInfo;
  /**
   * The registers without LLVM's marks: where it splits a copy of a tuple, it names the whole tuple
   * on each part, to keep it alive. Undefined if there are no marks.
   */
  readonly unmarked: RegisterUse | undefined;
  /** Where the `counters` capability keeps its effects, and what else it found them from. */
  effects: CounterEffects | undefined;
  effectsBasis: object | undefined;
}

export interface AmdgpuInstructions extends Instructions {
  readonly modes: ModeTracker;
  describe(instruction: Instruction): AmdgpuDescription;
}

/** An opcode's facts in the form that descriptions share. */
export interface Kind {
  readonly info: OpcodeInfo;
  readonly memory: MemoryEffect | undefined;
}

export function kindOf(info: OpcodeInfo): Kind {
  const { loads, stores, spaces } = info;
  return { info, memory: loads || stores ? { loads, stores, spaces } : undefined };
}

export function gdsKind({ info }: Kind): Kind {
  return kindOf({ ...info, gds: true, spaces: ['region'] });
}

export class Description implements AmdgpuDescription {
  known: boolean;
  problem: string | undefined = undefined;
  indexing: string | undefined = undefined;
  readonly meta: boolean;
  partialWrites = NONE;
  clobbers = NONE;
  unmarked: RegisterUse | undefined = undefined;
  flow: ControlFlow;
  readonly memory: MemoryEffect | undefined;
  sideEffects: boolean;
  readonly info: OpcodeInfo;
  /** The instruction's list of operands at the time; if it is shared, its describer. */
  madeFrom: unknown = undefined;
  effects: CounterEffects | undefined = undefined;
  effectsBasis: object | undefined = undefined;

  constructor(
    { info, memory }: Kind,
    readonly reads: Ranges,
    readonly writes: Ranges,
  ) {
    this.known = info.known;
    this.meta = info.unit === 'meta';
    this.flow = info.flow;
    this.memory = memory;
    this.sideEffects = info.sideEffects;
    this.info = info;
  }

  /** An instruction that may be skipped may leave each register that it writes as it was. */
  mayBeSkipped(): this {
    const { unmarked } = this;
    this.partialWrites = this.writes;
    this.unmarked = unmarked && { ...unmarked, partialWrites: unmarked.writes };
    return this;
  }

  unknownBecause(problem: string): this {
    this.known = false;
    this.sideEffects = true;
    this.problem = problem;
    return this;
  }
}

/** Describes the instructions of one format, without caching them. */
export interface Describer<I extends Instruction> {
  describe(instruction: I, modes: Modes): Description;
}

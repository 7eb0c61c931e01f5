import { instructionsCapability } from '../../capabilities/instructions.js';
import { valuesCapability, type ValueTerm, type WorkGroup } from '../../capabilities/values.js';
import type { Func, Instruction } from '../../model/model.js';
import type { Analysis, AnalysisContext } from '../../plugin/pass.js';
import { valueIn, type Column } from './column.js';
import { Machine, type Statement } from './machine.js';
import type { Observation } from './phase.js';
import { baseOf, boundsOf, offsetOf, wordsOf, type Value } from './value.js';
import { ALL_ONES, hasLane, wordAt, type LaneMask } from './words.js';
import { solveWorkGroup } from './work-group.js';

/** What the running lanes of one wave hold. Words are unsigned. */
export type LaneValues =
  | { readonly kind: 'known'; readonly lanes: readonly number[] }
  /** Each lane holds its word plus one unknown, which is the same in all of them. */
  | { readonly kind: 'offset'; readonly lanes: readonly number[] }
  | { readonly kind: 'range'; readonly min: number; readonly max: number }
  | { readonly kind: 'unknown' };

/** One of the states in which a wave may reach an instruction. */
export interface WaveState {
  readonly wave: number;
  /** The lanes that may run. */
  readonly lanes: readonly number[];
  readonly values: readonly LaneValues[];
}

export interface RegisterValues {
  readonly workGroup: WorkGroup;
  /**
   * What these registers hold ahead of each of these instructions; no states if it is never reached.
   * Each call evaluates all that they depend on, so ask for everything at once.
   */
  before(registers: ReadonlyMap<Instruction, readonly number[]>): Map<Instruction, WaveState[]>;
}

/** Undefined unless the function is a kernel, and its target has the `values` capability. */
export const registerValues: Analysis<RegisterValues | undefined> = {
  name: 'register-values',
  compute(func, context) {
    const machine = machineOf(func, context);
    return (
      machine && { workGroup: machine.workGroup, before: (asked) => valuesBefore(machine, asked) }
    );
  },
};

export function machineOf(func: Func, context: AnalysisContext): Machine | undefined {
  const values = context
    .optionalCapability(valuesCapability)
    ?.of(func, context.targetSpec.workGroupSize);
  if (values?.workGroup === undefined) return undefined;
  return new Machine(func, context.capability(instructionsCapability), values, values.workGroup);
}

function valuesBefore(
  machine: Machine,
  asked: ReadonlyMap<Instruction, readonly number[]>,
): Map<Instruction, WaveState[]> {
  const wanted = ({ instruction }: Statement): ValueTerm[] | undefined =>
    asked.get(instruction)?.map((register) => ({ kind: 'register', register }));
  const states = new Map([...asked.keys()].map((instruction) => [instruction, [] as WaveState[]]));
  for (const { visits } of solveWorkGroup(machine, wanted).phases) {
    for (const observation of visits.flatMap(({ observations }) => observations))
      states.get(observation.action.instruction)?.push(...waveStatesOf(observation));
  }
  return states;
}

export function waveStatesOf({ waves, values, exec }: Observation): WaveState[] {
  return waves.map((wave) => {
    const mask = possibleLanes(exec, wave);
    const all = Array.from({ length: 32 * mask.length }, (_, lane) => lane);
    return {
      wave,
      lanes: all.filter((lane) => hasLane(mask, lane)),
      values: values.map((column) => laneValuesOf(valueIn(column, wave), all)),
    };
  });
}

export function possibleLanes(exec: readonly Column[], wave: number): LaneMask {
  return exec.map((word) => boundsOf(valueIn(word, wave)).bits);
}

function laneValuesOf(value: Value, all: readonly number[]): LaneValues {
  const base = baseOf(value);
  if (base === undefined || base.isUniform) {
    const words = wordsOf(offsetOf(value));
    return { kind: base ? 'offset' : 'known', lanes: all.map((lane) => wordAt(words, lane) >>> 0) };
  }
  const { min, max } = boundsOf(value);
  return max - min > ALL_ONES / 2 ? { kind: 'unknown' } : { kind: 'range', min, max };
}

/**
 * Looks for witnesses by running the work-group with made-up arguments. So each witness lies on a
 * path that the kernel can take. An access counts only if neither its address nor its lanes depend
 * on what was made up, since real arguments and data may obey rules that these break.
 */
import type { Instruction } from '../../model/model.js';
import { Launch } from '../values/launch.js';
import type { Machine } from '../values/machine.js';
import { sliceOf, type Segment } from '../values/slice.js';
import type { WorkGroupValues } from '../values/work-group.js';
import { Collisions, distinct, type LdsWitness } from './collisions.js';
import type { Doubt, PairKey } from './doubts.js';
import { ENDLESS, Inventor, type Arguments } from './made-up.js';
import { overrunsIn, type Overrun } from './overruns.js';
import { pollsIn } from './polls.js';
import type { Schedules } from './schedule.js';
import { LDS_LIMIT } from './touches.js';
import { TrialAddresses } from './trial-addresses.js';
import {
  runTrial,
  type SkippedBarrier,
  type Trace,
  type TracedPhase,
  type TrialSetting,
} from './trial-run.js';

const MIXED = [0, 1, 2, 5, 64, 96, 256, 2048];
const SMALL: Arguments = () => 3;
/** Large values pass checks of bounds, and small ones end loops. */
const ARGUMENTS: readonly Arguments[] = [
  () => 1024,
  () => 128,
  SMALL,
  ENDLESS,
  (hash) => MIXED[hash % MIXED.length],
  // A length is often the difference of two offsets, of which the larger is loaded later.
  (_, earlier) => 192 * (earlier + 1),
];
/** A tiled loop that is unrolled leaves by another exit for each of these. */
const TRIP_COUNTS: readonly Arguments[] = [256, 384, 512, 640, 768].map((value) => () => value);
/** Where the size is only a bound, most launches have no more. One run has all that it allows. */
const LIKELY_WAVES = 4;

/** Each run is made when a question first needs it, and serves all later questions. */
export class Trials {
  private readonly setting: TrialSetting;
  /** The slice for all addresses. */
  private readonly segments: readonly Segment[];
  private readonly capacity: number;
  private readonly traces = new Map<Arguments, Trace>();

  constructor(
    machine: Machine,
    { segments, layout, evaluator }: WorkGroupValues,
    schedules: Schedules,
    baseOf: TrialSetting['baseOf'],
  ) {
    const { size, source, ldsCapacity = LDS_LIMIT } = machine.workGroup;
    this.capacity = ldsCapacity;
    const { waveSize } = machine.instructions;
    // If no size is stated, assume no more than a second wave.
    const launch = new Launch(source === 'default' ? [2 * waveSize, 1, 1] : size, waveSize);
    const lengths = segments.map(({ actions }) => actions.length + 1);
    this.segments = segments;
    const addresses = new TrialAddresses(evaluator.algebra);
    const polls = pollsIn(segments);
    this.setting = { machine, launch, layout, addresses, schedules, polls, lengths, baseOf };
  }

  /** Witnesses to some of the doubts, under the same keys. */
  unfinished(doubts: ReadonlyMap<PairKey, Doubt>): ReadonlyMap<PairKey, LdsWitness> {
    const pairs = new Set(doubts.keys());
    const places = new Set([...doubts.values()].map(({ at }) => at));
    const examine = (collisions: Collisions, phase: TracedPhase): void => {
      collisions.findAcrossBarrier(phase, pairs);
      for (const execution of phase.executions)
        if (places.has(execution.instruction)) collisions.findOvertaking(execution, pairs);
    };
    const found = this.search(ARGUMENTS, pairs.size, examine);
    // Where one doubt is real, the others often are too.
    if (found.size === 0) return found;
    for (const key of found.keys()) pairs.delete(key);
    return pairs.size === 0
      ? found
      : new Map([...found, ...this.search(TRIP_COUNTS, pairs.size, examine)]);
  }

  races(accesses: ReadonlySet<Instruction>): LdsWitness[] {
    const found = this.search(ARGUMENTS, Infinity, (collisions, phase) =>
      collisions.findRaces(phase, accesses),
    );
    return [...found.values()];
  }

  skippedBarriers(): SkippedBarrier[] {
    const found = new Map<Instruction, SkippedBarrier>();
    for (const skipped of ARGUMENTS.flatMap((each) => this.traceOf(each).skippedBarriers))
      if (!found.has(skipped.barrier)) found.set(skipped.barrier, skipped);
    return [...found.values()];
  }

  /**
   * A large argument takes any loop that it bounds past the end of an array. So an access whose
   * addresses are not all known is judged by small ones alone.
   */
  overruns(accesses: ReadonlyMap<Instruction, { isKnown: boolean }>, ldsSize: number): Overrun[] {
    const hasKnown = [...accesses.values()].some(({ isKnown }) => isKnown);
    const executions = (hasKnown ? ARGUMENTS : [SMALL]).flatMap((each) =>
      this.traceOf(each).phases.flatMap((phase) =>
        phase.executions.filter(({ instruction }) =>
          each === SMALL ? accesses.has(instruction) : accesses.get(instruction)?.isKnown,
        ),
      ),
    );
    return overrunsIn(distinct(executions), ldsSize, this.capacity);
  }

  /**
   * Examines the phases of each run, until there are `enough` witnesses. What a write stores depends
   * on most of a kernel, so runs follow that only if writes collide, and only for those writes.
   */
  private search(
    launches: readonly Arguments[],
    enough: number,
    examine: (collisions: Collisions, phase: TracedPhase) => void,
  ): ReadonlyMap<PairKey, LdsWitness> {
    const collisions = new Collisions(this.capacity);
    const isDone = (): boolean => collisions.witnesses.size >= enough;
    const seen = new Set<number>();
    const examineAll = ({ phases }: Trace): void => {
      for (const phase of phases) {
        if (!isDone() && !seen.has(phase.hash)) examine(collisions, phase);
        seen.add(phase.hash);
      }
    };
    const repeats = launches.filter((argumentAt) => {
      const { postponed } = collisions;
      if (!isDone()) examineAll(this.traceOf(argumentAt));
      return collisions.postponed > postponed;
    });
    if (repeats.length > 0 && !isDone()) {
      const segments = sliceWithData(this.setting.machine, collisions.lackData);
      for (const argumentAt of repeats) if (!isDone()) examineAll(this.run(segments, argumentAt));
    }
    return collisions.witnesses;
  }

  private traceOf(argumentAt: Arguments): Trace {
    const trace = this.traces.get(argumentAt) ?? this.run(this.segments, argumentAt);
    this.traces.set(argumentAt, trace);
    return trace;
  }

  private run(segments: readonly Segment[], argumentAt: Arguments): Trace {
    const { launch, machine } = this.setting;
    const lanes = launch.id('lane', 0);
    const followsData = segments !== this.segments;
    const runsAll = machine.workGroup.source === 'exact' || argumentAt === ARGUMENTS[0];
    const waves = runsAll ? launch.waves : Math.min(launch.waves, LIKELY_WAVES);
    return runTrial(this.setting, segments, new Inventor(argumentAt, followsData, lanes), waves);
  }
}

/** All addresses, and what these writes store. */
function sliceWithData(machine: Machine, writes: ReadonlySet<Instruction>): Segment[] {
  return sliceOf(
    machine,
    ({ instruction, access }) =>
      access && (writes.has(instruction) ? [access.address, ...access.data] : [access.address]),
    true,
  );
}

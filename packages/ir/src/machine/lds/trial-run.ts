/** Runs a work-group once with made-up arguments, and records its LDS accesses. */
import type { LdsAccess } from '../../capabilities/values.js';
import type { Instruction } from '../../model/model.js';
import type { Launch } from '../values/launch.js';
import type { Layout } from '../values/layout.js';
import type { Machine } from '../values/machine.js';
import type { Action, Segment } from '../values/slice.js';
import { idOf, tagOf, wordsOf } from '../values/value.js';
import { hashOfWords, mixHash, wordAt, type LaneMask, type Words } from '../values/words.js';
import { MADE_UP, Source, type Inventor } from './made-up.js';
import type { Schedules } from './schedule.js';
import type { TrialAddresses } from './trial-addresses.js';
import { TrialWave } from './trial-wave.js';
import { Unfinished } from './unfinished.js';

export interface SkippedBarrier {
  readonly barrier: Instruction;
  readonly waitingWave: number;
  readonly endedWave: number;
}

/** One execution of an LDS access by one wave. */
export interface Execution {
  readonly instruction: Instruction;
  readonly access: LdsAccess;
  readonly wave: number;
  /** Roughly how much its wave had run since the last barrier. */
  readonly order: number;
  readonly exec: LaneMask;
  readonly addresses: Words;
  /** What it stores; empty unless the slice follows that. */
  readonly data: readonly Words[];
  /** The unknown from which its addresses count; only those with the same one are compared. */
  readonly base: object | undefined;
  /** Of its instruction, wave, lanes, addresses and data. */
  readonly hash: number;
  /** The DMAs of its wave that were unfinished when it started. */
  readonly overtakes: readonly Execution[];
  /** In a later phase: the last barrier, at which it was unfinished. */
  readonly barrier: Instruction | undefined;
  /** Its wave may have waited for another since the last barrier, by this access or an earlier one. */
  readonly hasPolled: boolean;
}

/** What the waves did between two barriers. */
export interface TracedPhase {
  readonly executions: readonly Execution[];
  /** Operations of earlier phases that were unfinished at its start. */
  readonly carried: readonly Execution[];
  readonly hash: number;
}

export interface Trace {
  /** Without those that only repeat an earlier one, as most trips of a loop do. */
  readonly phases: readonly TracedPhase[];
  readonly skippedBarriers: readonly SkippedBarrier[];
}

/** What all runs of a kernel have in common. */
export interface TrialSetting {
  readonly machine: Machine;
  readonly launch: Launch;
  readonly layout: Layout;
  readonly addresses: TrialAddresses;
  readonly schedules: Schedules;
  readonly polls: ReadonlySet<Instruction>;
  /** By segment, roughly how long it takes. */
  readonly lengths: readonly number[];
  /** If the access's addresses are known but for one unknown term, that term; null for none. */
  baseOf(instruction: Instruction): object | null | undefined;
}

/** A wave, and where it is. */
interface Runner {
  readonly wave: TrialWave;
  unfinished: Unfinished<Execution>;
  /** Undefined once it has ended. */
  segment: Segment | undefined;
  barrier: Instruction | undefined;
  /** The actions that it may still run. */
  left: number;
  /** A hash of the branches on made-up values that it has taken since the last barrier. */
  choices: number;
  /** Since the last barrier it may have waited for another wave, by polling LDS. */
  hasPolled: boolean;
}

const NONE: readonly never[] = [];
/** Past the order of any execution within one phase. */
const LATER = 2 ** 30;

/** A wave runs this many times the size of the slice, and its share of some more actions. */
const ROUNDS = 3;
const FREE_ACTIONS = 8000;

export function runTrial(
  setting: TrialSetting,
  segments: readonly Segment[],
  inventor: Inventor,
  waves: number,
): Trace {
  const run = new TrialRun(setting, segments);
  run.start(inventor, waves);
  return run;
}

class TrialRun implements Trace {
  readonly phases: TracedPhase[] = [];
  readonly skippedBarriers: SkippedBarrier[] = [];
  private readonly seen = new Set<number>();
  private executions: Execution[] = [];

  constructor(
    private readonly setting: TrialSetting,
    private readonly segments: readonly Segment[],
  ) {}

  /** Runs the first `waves` of the launch. */
  start(inventor: Inventor, waves: number): void {
    const { segments } = this;
    const { machine, launch, schedules } = this.setting;
    const left = segments.reduce(
      (sum, { actions }) => sum + ROUNDS * (actions.length + 1),
      Math.floor(FREE_ACTIONS / Math.max(8, launch.waves)),
    );
    let running = Array.from({ length: waves }, (_, index): Runner => ({
      wave: new TrialWave(machine, launch, index, inventor),
      unfinished: new Unfinished(schedules.counters),
      segment: segments[0],
      barrier: undefined,
      left,
      choices: 0,
      hasPolled: false,
    }));
    let previous: { executions: Execution[]; carried: Carried[] } | undefined;
    while (running.length > 0) {
      const carried = running.map(carriedBy);
      this.executions = [];
      const isComplete = running.map((runner) => this.runPhase(runner)).every(Boolean);
      const { executions } = this;
      // What runs inside a barrier in two halves also meets the phase ahead of that.
      const early = executions
        .filter(({ instruction }) => machine.values.isInsideBarrier?.(instruction))
        .map((execution) => ({ ...execution, order: execution.order + LATER }));
      if (previous && early.length > 0)
        this.record([...previous.executions, ...early], previous.carried);
      previous = { executions, carried };
      const isNew = this.record(executions, carried);
      if (!isComplete || (!isNew && inventor.isEndless) || !this.release(running)) return;
      running = running.filter(({ segment }) => segment !== undefined);
    }
  }

  /** False if the phase only repeats an earlier one. */
  private record(executions: readonly Execution[], carried: readonly Carried[]): boolean {
    let hash = executions.reduce(addToHash, 0);
    for (const { barrier, operations } of carried)
      hash = operations.reduce(addToHash, mixHash(hash, barrier?.id ?? -1));
    if (executions.length === 0 || this.seen.has(hash)) return executions.length === 0;
    this.seen.add(hash);
    this.phases.push({
      hash,
      executions,
      carried: carried.flatMap(({ barrier, operations }) =>
        operations.map((operation) => ({ ...operation, barrier })),
      ),
    });
    return true;
  }

  /** False if made-up values have sent the waves to different barriers. */
  private release(runners: readonly Runner[]): boolean {
    const [first] = runners;
    if (
      runners.some(({ barrier, choices }) => barrier !== first.barrier && choices !== first.choices)
    )
      return false;
    const ended = runners.find(({ barrier }) => barrier === undefined);
    const waiting = runners.find(({ barrier }) => barrier !== undefined);
    if (ended && waiting?.barrier) {
      const [waitingWave, endedWave] = [waiting.wave.index, ended.wave.index];
      this.skippedBarriers.push({ barrier: waiting.barrier, waitingWave, endedWave });
    }
    return true;
  }

  /** Runs a wave to its next barrier or its end. False if it has to be given up. */
  private runPhase(runner: Runner): boolean {
    const { wave } = runner;
    runner.barrier = undefined;
    runner.choices = 0;
    runner.hasPolled = false;
    wave.barriers++;
    for (let order = 0; runner.segment !== undefined && runner.barrier === undefined;) {
      const { index, actions, barrier, successors, condition } = runner.segment;
      runner.left -= actions.length + 1;
      if (runner.left < 0 || !this.runSegment(runner, runner.segment, order)) return false;
      order += this.setting.lengths[index];
      if (condition === undefined && successors.length > 1) return false;
      wave.sources = 0;
      const way = condition === undefined || wordAt(wave.evaluate(condition), 0) !== 0 ? 0 : 1;
      if ((wave.sources & Source.guess) !== 0) {
        if (!this.passOver(runner, runner.segment)) return false;
        continue;
      }
      if ((wave.sources & MADE_UP) !== 0) runner.choices = mixHash(runner.choices, way + 1);
      runner.segment = successors.at(way);
      runner.barrier = barrier;
    }
    return true;
  }

  /**
   * A branch on a guess may go a way that no launch takes. So the wave goes on where the ways meet,
   * and trusts nothing that either may change. False if they don't meet ahead of a barrier.
   */
  private passOver(runner: Runner, branch: Segment): boolean {
    const meeting = this.setting.layout.meetingPlaceOf(branch);
    if (meeting < 0) return false;
    const between = new Set(branch.successors.filter(({ index }) => index !== meeting));
    for (const { actions, successors } of between) {
      runner.left -= actions.length + 1;
      if (actions.some(({ isOpaque }) => isOpaque)) return false;
      for (const action of actions) runner.wave.distrust(action);
      runner.hasPolled ||= actions.some(({ instruction }) => this.setting.polls.has(instruction));
      for (const next of successors) if (next.index !== meeting) between.add(next);
    }
    // A wait on the way may have ended any of them.
    runner.unfinished = new Unfinished(this.setting.schedules.counters);
    runner.segment = this.segments[meeting];
    return true;
  }

  private runSegment(runner: Runner, segment: Segment, firstOrder: number): boolean {
    const { wave, unfinished } = runner;
    const steps = this.setting.schedules.of(segment);
    let order = firstOrder;
    for (let at = 0; at < steps.length; at++) {
      const { action, effects } = steps[at];
      if (action?.isOpaque) return false;
      if (effects !== undefined) unfinished.wait(effects);
      if (action?.access) runner.hasPolled ||= this.setting.polls.has(action.instruction);
      const execution = action?.access && this.executionOf(runner, action, action.access, order++);
      if (execution !== undefined) this.executions.push(execution);
      if (action !== undefined) wave.run(action);
      if (effects !== undefined) unfinished.issue(effects, execution);
    }
    return true;
  }

  private executionOf(
    { wave, unfinished, hasPolled }: Runner,
    { instruction, wanted }: Action,
    access: LdsAccess,
    order: number,
  ): Execution | undefined {
    if (access.mayMissLds || access.mayBeSkipped || wave.isExecMadeUp) return undefined;
    wave.sources = 0;
    const addresses = this.setting.addresses.of(access.address, wave);
    const base = (wave.sources & MADE_UP) !== 0 ? this.setting.baseOf(instruction) : null;
    if (base === undefined) return undefined;
    const data = wanted.length > 1 ? wanted.slice(1).map((term) => wave.evaluate(term)) : NONE;
    const { index, exec } = wave;
    let hash = mixHash(mixHash((instruction.id << 5) | index, tagOf(addresses)), idOf(addresses));
    for (let word = 0; word < exec.length; word++) hash = mixHash(hash, exec[word]);
    for (let word = 0; word < data.length; word++) hash = mixHash(hash, hashOfWords(data[word]));
    return {
      instruction,
      access,
      wave: index,
      order,
      exec,
      addresses: wordsOf(addresses),
      data,
      base: base ?? undefined,
      hash,
      overtakes: access.isDma ? NONE : unfinished.dmas(),
      barrier: undefined,
      hasPolled,
    };
  }
}

/** What a wave leaves unfinished at its barrier. */
interface Carried {
  readonly barrier: Instruction | undefined;
  readonly operations: readonly Execution[];
}

function carriedBy({ barrier, unfinished }: Runner): Carried {
  return { barrier, operations: unfinished.all() };
}

function addToHash(hash: number, execution: Execution): number {
  return mixHash(hash, execution.hash);
}

/**
 * Looks for witnesses by running the work-group with made-up arguments. So each witness lies on a
 * path that the kernel can take. An access counts only if neither its address nor its lanes depend
 * on what was made up, since real arguments and data may obey rules that these break.
 */
import type { Instruction } from '../../model/model.js';
import { Launch } from '../values/launch.js';
import type { Machine } from '../values/machine.js';
import { sliceOf, type Action, type Segment } from '../values/slice.js';
import { mixHash, wordAt } from '../values/words.js';
import {
  findCollisions,
  PieceIndex,
  piecesOf,
  witnessOf,
  type Execution,
  type LaneAccess,
  type LdsWitness,
} from './collisions.js';
import { pairKey } from './doubts.js';
import { TrialWave, type Arguments } from './trial-wave.js';
import { Unfinished, type CounterSteps } from './unfinished.js';

export interface SkippedBarrier {
  readonly barrier: Instruction;
  readonly waitingWave: number;
  readonly endedWave: number;
}

export interface Overrun extends LaneAccess {
  /** The last byte that the lane touches. */
  readonly byte: number;
}

/** What the proof left open. Nothing else is looked for. */
export interface Questions {
  /** The accesses whose bytes are compared between waves. */
  readonly accesses: ReadonlySet<Instruction>;
  /** By `pairKey`: an operation, and a place where it may be unfinished. */
  readonly pairs: ReadonlySet<string>;
  readonly mayOverrun: ReadonlySet<Instruction>;
  /** For accesses whose addresses are known but for one unknown term, that term; null for none. */
  readonly bases: ReadonlyMap<Instruction, object | null>;
}

const MIXED = [0, 1, 2, 5, 64, 96, 256, 2048];
/** Large values pass checks of bounds, and small ones end loops. */
const ARGUMENTS: readonly Arguments[] = [
  () => 1024,
  () => 128,
  () => 3,
  (hash) => MIXED[hash % MIXED.length],
];
/** A wave runs this many times the size of the slice, and some more. */
const ROUNDS = 3;
const FREE_ACTIONS = 1500;

/** A wave, and where it is. */
interface Runner {
  readonly wave: TrialWave;
  readonly unfinished: Unfinished<Execution>;
  /** Undefined once it has ended. */
  segment: Segment | undefined;
  barrier: Instruction | undefined;
  actionsLeft: number;
  /** A hash of the branches on made-up values that it has taken since the last barrier. */
  choices: number;
}

export class Trials {
  /** By `pairKey` of the operation and the place where it is unfinished. */
  readonly unfinished = new Map<string, LdsWitness>();
  /** By `pairKey` of the two accesses. */
  readonly races = new Map<string, LdsWitness>();
  readonly skippedBarriers = new Map<Instruction, SkippedBarrier>();
  readonly overruns = new Map<Instruction, Overrun>();
  private readonly launch: Launch;
  private readonly segments: readonly Segment[];
  private readonly schedules = new Map<Segment, Map<Instruction, Action>>();
  private readonly dmaIndexes = new WeakMap<Execution, PieceIndex>();
  private executions: Execution[] = [];
  private order = 0;

  constructor(
    private readonly machine: Machine,
    private readonly steps: CounterSteps,
    private readonly questions: Questions,
  ) {
    const { size, source } = machine.workGroup;
    const { waveSize } = machine.instructions;
    // If no size is stated, assume no more than a second wave.
    this.launch = new Launch(source === 'default' ? [2 * waveSize, 1, 1] : size, waveSize);
    this.segments = sliceOf(
      machine,
      (instruction, access) =>
        access === undefined
          ? []
          : [access.address, ...(questions.accesses.has(instruction) ? access.data : [])],
      true,
    );
    for (const argumentAt of ARGUMENTS) if (!this.isAnswered()) this.run(argumentAt);
  }

  private isAnswered(): boolean {
    const { pairs } = this.questions;
    return pairs.size > 0 && [...pairs].every((pair) => this.unfinished.has(pair));
  }

  private run(argumentAt: Arguments): void {
    const size = this.segments.reduce((sum, { actions }) => sum + actions.length + 1, 0);
    const runners = Array.from({ length: this.launch.waves }, (_, index): Runner => ({
      wave: new TrialWave(this.machine, this.launch, index, argumentAt),
      unfinished: new Unfinished(this.steps.counters),
      segment: this.segments[0],
      barrier: undefined,
      actionsLeft: FREE_ACTIONS + ROUNDS * size,
      choices: 0,
    }));
    let carried: Execution[] = [];
    for (let running = runners; running.length > 0;) {
      this.executions = [];
      const isComplete = running.map((runner) => this.runPhase(runner)).every(Boolean);
      this.compare(carried);
      if (!isComplete || !this.release(running)) return;
      running = running.filter(({ segment }) => segment !== undefined);
      carried = running.flatMap(({ unfinished, barrier }) => {
        const executions = [...unfinished.snapshot().keys()];
        for (const execution of executions) execution.barrier = barrier;
        return executions.filter(({ instruction }) => this.questions.accesses.has(instruction));
      });
    }
  }

  private compare(carried: readonly Execution[]): void {
    findCollisions(this.executions, carried, (earlier, later) => {
      const { instruction, barrier } = earlier.execution;
      const found = barrier === undefined ? this.races : this.unfinished;
      const key = pairKey(instruction, barrier ?? later.execution.instruction);
      if (!found.has(key)) found.set(key, witnessOf(earlier, later));
    });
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
    const barrier = waiting?.barrier;
    if (ended && waiting && barrier && !this.skippedBarriers.has(barrier)) {
      const [waitingWave, endedWave] = [waiting.wave.index, ended.wave.index];
      this.skippedBarriers.set(barrier, { barrier, waitingWave, endedWave });
    }
    return true;
  }

  /** Runs a wave to its next barrier or its end. False if it has to be given up. */
  private runPhase(runner: Runner): boolean {
    const { wave } = runner;
    [runner.barrier, runner.choices, this.order] = [undefined, 0, 0];
    wave.barriers++;
    while (runner.segment !== undefined && runner.barrier === undefined) {
      const { actions, barrier, successors, condition } = runner.segment;
      runner.actionsLeft -= actions.length + 1;
      if (runner.actionsLeft < 0 || !this.runSegment(runner, runner.segment)) return false;
      if (condition === undefined && successors.length > 1) return false;
      wave.sawMadeUp = false;
      const way = condition === undefined || wordAt(wave.evaluate(condition), 0) !== 0 ? 0 : 1;
      if (wave.sawMadeUp) runner.choices = mixHash(runner.choices, way + 1);
      runner.segment = successors.at(way);
      runner.barrier = barrier;
    }
    return true;
  }

  private runSegment(runner: Runner, segment: Segment): boolean {
    const steps = this.steps.of(segment);
    const actions =
      this.schedules.get(segment) ??
      new Map(segment.actions.map((each) => [each.instruction, each]));
    this.schedules.set(segment, actions);
    let next = 0;
    for (let at = segment.first; at !== undefined && at !== segment.barrier; at = at.next) {
      const action = actions.get(at);
      const effects = steps[next]?.instruction === at ? steps[next++].effects : undefined;
      if (action?.isOpaque) return false;
      if (effects !== undefined) runner.unfinished.wait(effects);
      const execution = action && this.execute(runner, action);
      if (effects !== undefined) runner.unfinished.issue(effects, execution);
    }
    return true;
  }

  private execute({ wave, unfinished }: Runner, action: Action): Execution | undefined {
    const execution = this.executionOf(wave, action);
    this.order++;
    wave.run(action);
    if (execution === undefined) return undefined;
    const { accesses, mayOverrun } = this.questions;
    if (accesses.has(action.instruction)) this.executions.push(execution);
    if (mayOverrun.has(action.instruction)) this.checkRange(execution);
    if (!execution.access.isDma) unfinished.forEach((earlier) => this.checkDma(earlier, execution));
    return execution;
  }

  private executionOf(
    wave: TrialWave,
    { instruction, access, wanted }: Action,
  ): Execution | undefined {
    if (access === undefined || access.mayMissLds || access.mayBeSkipped || wave.isExecMadeUp)
      return undefined;
    wave.sawMadeUp = false;
    const addresses = wave.evaluate(access.address);
    const base = wave.sawMadeUp ? this.questions.bases.get(instruction) : null;
    if (base === undefined) return undefined;
    const data = wanted.slice(1).map((term) => wave.evaluate(term));
    const { index, exec } = wave;
    const { order } = this;
    return {
      instruction,
      access,
      wave: index,
      order,
      exec,
      addresses,
      data,
      base: base ?? undefined,
      barrier: undefined,
    };
  }

  private checkDma(dma: Execution, later: Execution): void {
    if (!dma.access.isDma) return;
    const key = pairKey(dma.instruction, later.instruction);
    if (!this.questions.pairs.has(key) || this.unfinished.has(key)) return;
    const index = this.dmaIndexes.get(dma) ?? new PieceIndex([dma]);
    this.dmaIndexes.set(dma, index);
    index.meet(later, (earlier, own) => {
      if (!this.unfinished.has(key)) this.unfinished.set(key, witnessOf(earlier, own));
    });
  }

  private checkRange(execution: Execution): void {
    const { instruction, access, wave, base } = execution;
    const { ldsSize = Infinity } = this.machine.workGroup;
    if (base !== undefined || this.overruns.has(instruction)) return;
    const piece = piecesOf(execution).find(({ end }) => end > ldsSize);
    if (piece !== undefined)
      this.overruns.set(instruction, {
        instruction,
        kind: access.kind,
        wave,
        lane: piece.lane,
        byte: piece.end - 1,
      });
  }
}

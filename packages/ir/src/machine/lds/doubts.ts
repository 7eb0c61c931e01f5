/** Finds every LDS access that may conflict with another. What it does not list is proved apart. */
import { solveDataflow } from '../../graph/dataflow.js';
import { createGraph } from '../../graph/graph.js';
import type { Instruction } from '../../model/model.js';
import { waveMask } from '../values/column.js';
import type { Machine } from '../values/machine.js';
import type { Visit } from '../values/phase.js';
import type { Phase, WorkGroupValues } from '../values/work-group.js';
import { conflict, Ownership } from './ownership.js';
import type { Schedules } from './schedule.js';
import { basesOf, mayOverlapInWave, Touches, type Touch } from './touches.js';
import { Unfinished, type Aged } from './unfinished.js';

/** An access that is not proved apart from some others. */
export interface Contest {
  readonly operation: Touch;
  /** The accesses that it may conflict with are among these. */
  readonly others: readonly Touch[];
}

/** An operation that may be unfinished at a later instruction, where that may matter. */
export interface Doubt extends Contest {
  /** `dma`: `at` is an access by the same wave. `barrier`: other waves may go on to its bytes. */
  readonly kind: 'dma' | 'barrier';
  readonly at: Instruction;
  /** The loosest count that ends it there. */
  age: number;
}

export interface WaitDoubts {
  readonly doubts: ReadonlyMap<PairKey, Doubt>;
  /** The DMAs that start while an access of their wave to their bytes may be unfinished. */
  readonly overtakingDmas: ReadonlySet<Instruction>;
}

type Ages = ReadonlyMap<Touch, Aged>;

/** Stands for an operation and a later place. */
export type PairKey = number;

export function pairKey(operation: Instruction, at: Instruction): PairKey {
  return operation.id * at.block.function.instructionIdLimit + at.id;
}

export class Doubts {
  readonly touches: readonly Touch[];
  private readonly byVisit = new Map<Visit, Touch[]>();
  private readonly byPhase = new Map<Phase, Touch[]>();
  private readonly ownership: Ownership;

  constructor(
    private readonly group: WorkGroupValues,
    private readonly machine: Machine,
  ) {
    const touches = new Touches();
    const all: Touch[] = [];
    for (const phase of group.phases) {
      const first = all.length;
      for (const visit of phase.visits) {
        const start = all.length;
        for (const observation of visit.observations) all.push(touches.of(observation));
        this.byVisit.set(visit, all.slice(start));
      }
      this.byPhase.set(phase, all.slice(first));
    }
    this.touches = all;
    this.addEarlyTouches();
    this.ownership = new Ownership(all, touches.granuleBits);
  }

  /** An access inside a barrier in two halves belongs to the phase ahead of it as well. */
  private addEarlyTouches(): void {
    const { values } = this.machine;
    const early = new Map<Phase, Touch[]>();
    for (const [phase, touches] of this.byPhase)
      early.set(
        phase,
        touches.filter(({ instruction }) => values.isInsideBarrier?.(instruction)),
      );
    for (const [{ next }, touches] of this.byPhase)
      for (const phase of next) touches.push(...(early.get(phase) ?? []));
  }

  /**
   * The accesses that may meet another wave's between the same two barriers. A read that meets an
   * atomic is among them, since nothing shows whether it is meant as an atomic load.
   */
  contested(): Map<Instruction, Contest> {
    const found = new Map<Instruction, Contest>();
    for (const touches of this.byPhase.values()) {
      if (touches.every(({ access }) => access.kind === 'read')) continue;
      this.ownership.turnTo(touches);
      for (const touch of touches) {
        if (found.has(touch.instruction)) continue;
        if (this.ownership.isContested(touch, touch.observation.waves))
          found.set(touch.instruction, { operation: touch, others: touches });
      }
    }
    return found;
  }

  unfinished(schedules: Schedules): WaitDoubts {
    const overtakingDmas = new Set<Instruction>();
    const doubts = new Map<PairKey, Doubt>();
    const add = (doubt: Doubt): void => {
      const key = pairKey(doubt.operation.instruction, doubt.at);
      const known = doubts.get(key);
      if (known === undefined) doubts.set(key, doubt);
      else known.age = Math.min(known.age, doubt.age);
    };
    const { inputs, outputs } = this.solve(schedules);
    const hasDma = this.touches.some(({ access }) => access.isDma);
    for (const [visit, touches] of hasDma ? this.byVisit : []) {
      if (touches.length === 0) continue;
      this.walk(visit, inputs.get(visit) ?? new Map(), schedules, (touch, unfinished) => {
        if (touch.access.isDma) {
          if (unfinished.all().some((earlier) => mayOvertake(touch, earlier)))
            overtakingDmas.add(touch.instruction);
          return;
        }
        for (const operation of unfinished.dmas()) {
          if (!mayOverlapInWave(operation, touch)) continue;
          const age = unfinished.ageOf(operation);
          add({ kind: 'dma', operation, at: touch.instruction, age, others: [touch] });
        }
      });
    }
    for (const [phase, arrivals] of this.arrivals()) {
      const others = this.byPhase.get(phase) ?? [];
      this.ownership.turnTo(others);
      for (const visit of arrivals) {
        const at = visit.segment.barrier;
        outputs.get(visit)?.forEach(({ age }, operation) => {
          if (at !== undefined && this.mattersAtBarrier(operation, visit, others))
            add({ kind: 'barrier', operation, at, age, others });
        });
      }
    }
    return { doubts, overtakingDmas };
  }

  private mattersAtBarrier(operation: Touch, { waves }: Visit, others: readonly Touch[]): boolean {
    const { access } = operation;
    if (access.kind !== 'read' && !access.mayMissLds && this.group.evaluator.launch.waves > 1) {
      const isPlaced = basesOf(operation).every((base) => base?.isFixed ?? true);
      // Code that states no launch and ends after a store and its barrier is likely an excerpt.
      const isExcerpt =
        !access.isDma && others.length === 0 && this.machine.workGroup.source === 'default';
      if (!isPlaced || isExcerpt) return true;
    }
    return this.ownership.isContested(operation, waves);
  }

  /** For each phase, the visits at whose barriers it may start. */
  private arrivals(): Map<Phase, Visit[]> {
    const { phases, isInStep } = this.group;
    if (!isInStep)
      return new Map([[phases[0], phases[0].visits.filter(({ segment }) => segment.barrier)]]);
    const arrivals = new Map<Phase, Visit[]>(phases.map((phase) => [phase, []]));
    for (const { visits, next } of phases) {
      for (const visit of visits)
        for (const phase of next)
          if (continuations(visit, phase).length > 0) arrivals.get(phase)?.push(visit);
    }
    return arrivals;
  }

  /** What may be unfinished at the start and at the end of each visit. */
  private solve(schedules: Schedules): Record<'inputs' | 'outputs', Map<Visit, Ages>> {
    const visits = [...this.byVisit.keys()];
    const [inputs, outputs] = [new Map<Visit, Ages>(), new Map<Visit, Ages>()];
    const nodes = new Map(visits.map((visit, node) => [visit, node]));
    const edges = this.group.phases.flatMap((phase) =>
      phase.visits.map((visit) =>
        [...visit.successors, ...phase.next.flatMap((next) => continuations(visit, next))].map(
          (to) => nodes.get(to) ?? 0,
        ),
      ),
    );
    solveDataflow<Ages>(createGraph(edges), {
      direction: 'forward',
      seeds: new Map([[0, new Map()]]),
      transfer: (node, input) => {
        const output = this.walk(visits[node], input, schedules);
        inputs.set(visits[node], input);
        outputs.set(visits[node], output);
        return output;
      },
      alongEdge: (from, to, ages) => {
        const { waves } = visits[to];
        if (ages.size === 0 || waveMask(waves) === waveMask(visits[from].waves)) return ages;
        const isOwn = ([{ footprints }]: readonly [Touch, Aged]): boolean =>
          waves.some((wave) => footprints[wave] !== undefined);
        return new Map([...ages].filter(isOwn));
      },
      join: joinAges,
    });
    return { inputs, outputs };
  }

  private walk(
    visit: Visit,
    input: Ages,
    schedules: Schedules,
    onAccess?: (touch: Touch, unfinished: Unfinished<Touch>) => void,
  ): Ages {
    const steps = schedules.of(visit.segment);
    const touches = this.byVisit.get(visit) ?? [];
    const isIdle = input.size === 0 ? touches.length === 0 : steps.every(({ effects }) => !effects);
    if (isIdle) return input;
    const unfinished = new Unfinished(schedules.counters, input);
    let next = 0;
    for (let at = 0; at < steps.length; at++) {
      const { instruction, effects } = steps[at];
      const isTouch = next < touches.length && touches[next].instruction === instruction;
      const touch = isTouch ? touches[next++] : undefined;
      if (effects === undefined) continue;
      unfinished.wait(effects);
      if (touch !== undefined) onAccess?.(touch, unfinished);
      const isFollowed = touch?.observation.action.access && touch.footprints.some(Boolean);
      unfinished.issue(effects, isFollowed ? touch : undefined);
    }
    return unfinished.snapshot();
  }
}

/** DMAs that go the same way finish in order. Nothing is documented of a DMA and anything else. */
function mayOvertake(dma: Touch, earlier: Touch): boolean {
  const { kind, isDma } = earlier.access;
  if (isDma && kind === dma.access.kind) return false;
  return conflict(kind, dma.access.kind, true) && mayOverlapInWave(earlier, dma);
}

/** The first visits of a phase that go on from the barrier of this visit. */
function continuations({ segment, waves }: Visit, { starts }: Phase): Visit[] {
  if (segment.barrier === undefined) return [];
  return starts.filter(
    (start) =>
      start.segment === segment.successors[0] && start.waves.some((wave) => waves.includes(wave)),
  );
}

function joinAges(current: Ages, incoming: Ages): Ages {
  let joined: Map<Touch, Aged> | undefined;
  incoming.forEach((aged, touch) => {
    if (aged.age < (current.get(touch)?.age ?? Infinity))
      (joined ??= new Map(current)).set(touch, aged);
  });
  return joined ?? current;
}

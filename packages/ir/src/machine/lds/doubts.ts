/** Finds every LDS access that may conflict with another. What it does not list is proved apart. */
import type { WorkGroup } from '../../capabilities/values.js';
import { solveDataflow } from '../../graph/dataflow.js';
import { createGraph } from '../../graph/graph.js';
import type { Instruction } from '../../model/model.js';
import { waveMask } from '../values/column.js';
import type { Visit } from '../values/phase.js';
import type { Phase, WorkGroupValues } from '../values/work-group.js';
import { Ownership } from './ownership.js';
import type { Schedules } from './schedule.js';
import { basesOf, mayOverlapInWave, Touches, type Touch } from './touches.js';
import { Unfinished, type Aged } from './unfinished.js';

/** An operation that may be unfinished at a later instruction, where that may matter. */
export interface Doubt {
  /** `dma`: `at` is an access by the same wave. `barrier`: other waves may go on to its bytes. */
  readonly kind: 'dma' | 'barrier';
  readonly operation: Touch;
  readonly at: Instruction;
  /** The loosest count that ends it there. */
  age: number;
  /** The accesses that it may conflict with are among these. */
  readonly others: readonly Touch[];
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
    private readonly workGroup: WorkGroup,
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
    this.ownership = new Ownership(all, touches.granuleBits);
  }

  /** The accesses that may race with another wave's between the same two barriers. */
  contested(): Set<Instruction> {
    const found = new Set<Instruction>();
    for (const touches of this.byPhase.values()) {
      if (touches.every(({ access }) => access.kind !== 'write')) continue;
      this.ownership.turnTo(touches);
      for (const touch of touches) {
        if (found.has(touch.instruction)) continue;
        if (this.ownership.isContested(touch, touch.observation.waves, false))
          found.add(touch.instruction);
      }
    }
    return found;
  }

  unfinished(schedules: Schedules): Map<PairKey, Doubt> {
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
    return doubts;
  }

  private mattersAtBarrier(operation: Touch, { waves }: Visit, others: readonly Touch[]): boolean {
    const { access } = operation;
    if (access.kind !== 'read' && this.group.evaluator.launch.waves > 1) {
      const isPlaced = basesOf(operation).every((base) => base?.isFixed ?? true);
      // Code that states no launch and ends after a store and its barrier is likely an excerpt.
      const isExcerpt = !access.isDma && others.length === 0 && this.workGroup.source === 'default';
      if (!isPlaced || isExcerpt) return true;
    }
    return this.ownership.isContested(operation, waves, true);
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
      if (touch?.access.isDma === false) onAccess?.(touch, unfinished);
      // The first operation of a flat access is not the one on LDS.
      const isFollowed = touch?.access.mayMissLds === false && touch.footprints.some(Boolean);
      unfinished.issue(effects, isFollowed ? touch : undefined);
    }
    return unfinished.snapshot();
  }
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

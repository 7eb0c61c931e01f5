/** Finds every LDS access that may conflict with another. What it does not list is proved apart. */
import type { WorkGroup } from '../../capabilities/values.js';
import { solveDataflow } from '../../graph/dataflow.js';
import { createGraph } from '../../graph/graph.js';
import type { Instruction } from '../../model/model.js';
import type { Visit } from '../values/phase.js';
import { baseOf } from '../values/value.js';
import type { Phase, WorkGroupValues } from '../values/work-group.js';
import { Ownership } from './ownership.js';
import { mayOverlapInWave, Touches, type Touch } from './touches.js';
import { Unfinished, type Aged, type CounterSteps } from './unfinished.js';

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

export function pairKey(operation: Instruction, at: Instruction): string {
  return `${operation.id} ${at.id}`;
}

export class Doubts {
  readonly touches: readonly Touch[];
  private readonly byVisit = new Map<Visit, Touch[]>();
  private readonly ownership: Ownership;
  /** The phase that `ownership` holds; if the waves are not in step, the first stands for all. */
  private recorded: Phase | undefined;

  constructor(
    private readonly group: WorkGroupValues,
    private readonly workGroup: WorkGroup,
  ) {
    const touches = new Touches();
    for (const { visits } of group.phases)
      for (const visit of visits)
        this.byVisit.set(
          visit,
          visit.observations.map((each) => touches.of(each)),
        );
    this.touches = [...this.byVisit.values()].flat();
    this.ownership = new Ownership(this.touches, touches.granuleBits);
  }

  /** The accesses that may race with another wave's between the same two barriers. */
  contested(): Set<Instruction> {
    const found = new Set<Instruction>();
    for (const phase of this.group.phases) {
      const touches = this.touchesOf(phase);
      if (this.group.isInStep && touches.every(({ access }) => access.kind !== 'write')) continue;
      this.turnTo(phase);
      for (const touch of touches) {
        if (found.has(touch.instruction)) continue;
        if (this.ownership.isContested(touch, touch.observation.waves, false))
          found.add(touch.instruction);
      }
    }
    return found;
  }

  /** By `pairKey`. */
  unfinished(steps: CounterSteps): Map<string, Doubt> {
    const visits = [...this.byVisit.keys()];
    const inputs = this.solve(visits, steps);
    const doubts = new Map<string, Doubt>();
    const add = (doubt: Doubt): void => {
      const key = pairKey(doubt.operation.instruction, doubt.at);
      const known = doubts.get(key);
      if (known === undefined) doubts.set(key, doubt);
      else known.age = Math.min(known.age, doubt.age);
    };
    const outputs = new Map<Visit, Ages>();
    visits.forEach((visit, node) => {
      const output = this.walk(visit, inputs[node] ?? new Map(), steps, (touch, unfinished) => {
        unfinished.forEach((operation, _, age) => {
          if (operation.access.isDma && mayOverlapInWave(operation, touch))
            add({ kind: 'dma', operation, at: touch.instruction, age, others: [touch] });
        });
      });
      outputs.set(visit, output);
    });
    for (const [phase, arrivals] of this.arrivals()) {
      const others = this.group.isInStep ? this.touchesOf(phase) : this.touches;
      for (const visit of arrivals) {
        const at = visit.segment.barrier;
        for (const [operation, { age }] of outputs.get(visit) ?? []) {
          this.turnTo(phase);
          if (at !== undefined && this.mattersAtBarrier(operation, visit, others))
            add({ kind: 'barrier', operation, at, age, others });
        }
      }
    }
    return doubts;
  }

  private mattersAtBarrier(operation: Touch, { waves }: Visit, others: readonly Touch[]): boolean {
    const { access, observation } = operation;
    if (access.kind !== 'read' && this.group.evaluator.launch.waves > 1) {
      const isPlaced = observation.values.every(([address]) => baseOf(address)?.isFixed ?? true);
      // Code that states no launch and ends after a store and its barrier is likely an excerpt.
      const isExcerpt = !access.isDma && others.length === 0 && this.workGroup.source === 'default';
      if (!isPlaced || isExcerpt) return true;
    }
    return this.ownership.isContested(operation, waves, true);
  }

  /** For each phase, the visits at whose barriers it may start. */
  private arrivals(): Map<Phase, Visit[]> {
    const arrivals = new Map<Phase, Visit[]>(this.group.phases.map((phase) => [phase, []]));
    for (const { visits, next } of this.group.phases) {
      for (const visit of visits)
        for (const phase of next)
          if (continuations(visit, phase).length > 0) arrivals.get(phase)?.push(visit);
    }
    return arrivals;
  }

  private solve(visits: readonly Visit[], steps: CounterSteps): (Ages | undefined)[] {
    const nodes = new Map(visits.map((visit, node) => [visit, node]));
    const edges = this.group.phases.flatMap((phase) =>
      phase.visits.map((visit) =>
        [...visit.successors, ...phase.next.flatMap((next) => continuations(visit, next))].map(
          (to) => nodes.get(to) ?? 0,
        ),
      ),
    );
    return solveDataflow<Ages>(createGraph(edges), {
      direction: 'forward',
      seeds: new Map([[0, new Map()]]),
      transfer: (node, input) => this.walk(visits[node], input, steps),
      alongEdge: (_, to, ages) => {
        const isOwn = ([{ footprints }]: readonly [Touch, Aged]): boolean =>
          visits[to].waves.some((wave) => footprints[wave] !== undefined);
        return new Map([...ages].filter(isOwn));
      },
      join: joinAges,
    });
  }

  private walk(
    visit: Visit,
    input: Ages,
    steps: CounterSteps,
    onAccess?: (touch: Touch, unfinished: Unfinished<Touch>) => void,
  ): Ages {
    const unfinished = new Unfinished(steps.counters, input);
    const touches = new Map(this.byVisit.get(visit)?.map((touch) => [touch.instruction, touch]));
    for (const { instruction, effects } of steps.of(visit.segment)) {
      const touch = touches.get(instruction);
      unfinished.wait(effects);
      if (touch?.access.isDma === false) onAccess?.(touch, unfinished);
      // The first operation of a flat access is not the one on LDS.
      unfinished.issue(effects, touch?.access.mayMissLds === false ? touch : undefined);
    }
    return unfinished.snapshot();
  }

  private touchesOf({ visits }: Phase): Touch[] {
    return visits.flatMap((visit) => this.byVisit.get(visit) ?? []);
  }

  private turnTo(phase: Phase): void {
    const { isInStep, phases } = this.group;
    const wanted = isInStep ? phase : phases[0];
    if (this.recorded !== wanted)
      this.ownership.record(isInStep ? this.touchesOf(phase) : this.touches);
    this.recorded = wanted;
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
  for (const [touch, aged] of incoming) {
    if (aged.age < (current.get(touch)?.age ?? Infinity))
      (joined ??= new Map(current)).set(touch, aged);
  }
  return joined ?? current;
}

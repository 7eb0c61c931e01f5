import {
  NO_WAIT,
  solveDataflow,
  type CounterEffects,
  type CounterEvent,
  type Func,
  type FunctionCounters,
  type Instruction,
  type Instructions,
  type Mark,
} from '@gpuc/ir';

// A state has a bit for each counter that may have an operation pending, and above those a bit for
// each on which something may yet wait for one.
const AWAITED = 15;
const COUNTERS = (1 << AWAITED) - 1;
/** For conditions that no counter counts. */
const UNCOUNTED = 1 << (AWAITED - 1);

/** The counters on which skipped code waits, and on which it issues operations. */
export interface Bypassed {
  waits: number;
  issues: number;
}

/**
 * Says whether a new edge keeps the function's waits right. Code after the edge may rely on a
 * bypassed wait, or count on bypassed operations, as `vmcnt(2)` counts on two younger loads. Neither
 * matters on a counter that has nothing pending where the edge starts.
 */
export class PendingOperations {
  private readonly states = new Map<Instruction, number>();
  private readonly neededMarks = new Set<Mark>();

  constructor(
    func: Func,
    private readonly counters: FunctionCounters,
    private readonly instructions: Instructions,
    starts: ReadonlySet<Instruction>,
  ) {
    for (const block of func.blocks) block.instructions.forEach((at) => this.noteNeeds(at));
    const onEntry = (events: readonly CounterEvent[]): number =>
      events.reduce((state, event) => state | this.bitsOf(event, false), 0);
    solveDataflow<number>(func.graph, {
      direction: 'forward',
      seeds: new Map(counters.entries.map(({ block, events }) => [block.index, onEntry(events)])),
      join: (current, incoming) => current | incoming,
      transfer: (node, entry) => {
        let state = entry;
        for (let at = func.blocks[node].first; at !== undefined; at = at.next) {
          state = this.after(at, state);
          if (starts.has(at)) this.states.set(at, state);
        }
        return state;
      },
    });
  }

  /** The name of a counter that makes an edge from just behind `start` unsafe, if there is one. */
  conflict(start: Instruction, { waits, issues }: Bypassed): string | undefined {
    const state = this.states.get(start) ?? -1;
    const conflicts = ((state & waits) | ((state >> AWAITED) & issues)) & COUNTERS;
    if (conflicts === 0) return undefined;
    return this.counters.counters.at(31 - Math.clz32(conflicts))?.name ?? 'the wave';
  }

  private noteNeeds(instruction: Instruction): void {
    const { needs, needsAfter, fixups } = this.counters.effects(instruction);
    for (const { marks } of [...needs, ...needsAfter])
      marks.forEach((m) => this.neededMarks.add(m));
    for (const { mark, rule } of fixups) if (rule !== undefined) this.neededMarks.add(mark);
  }

  private after(instruction: Instruction, before: number): number {
    const { wait, events, problem } = this.counters.effects(instruction);
    if (problem !== undefined) return COUNTERS | (COUNTERS << AWAITED);
    let state = before;
    wait?.forEach((count, counter) => {
      if (count === 0) state &= ~((1 | (1 << AWAITED)) << counter);
    });
    if (events.length === 0) return state;
    const loads = this.instructions.describe(instruction).memory?.loads === true;
    return events.reduce((all, event) => all | this.bitsOf(event, loads), state);
  }

  private bitsOf(event: CounterEvent, loads: boolean): number {
    const { writes, holds, marks } = event;
    const awaited =
      loads || writes.length + holds.length > 0 || marks.some((mark) => this.neededMarks.has(mark));
    return countersOf(event) * (awaited ? 1 | (1 << AWAITED) : 1);
  }
}

function countersOf({ kind }: CounterEvent): number {
  return (
    (kind.counter < 0 ? UNCOUNTED : 1 << kind.counter) |
    (kind.impliedBy < 0 ? 0 : 1 << kind.impliedBy)
  );
}

export function bypass(bypassed: Bypassed, effects: CounterEffects): void {
  effects.wait?.forEach((count, counter) => {
    if (count !== NO_WAIT) bypassed.waits |= 1 << counter;
  });
  for (const event of effects.events) bypassed.issues |= countersOf(event);
  if (effects.clears !== undefined) bypassed.issues |= UNCOUNTED;
  for (const { counter } of effects.finishes)
    bypassed.waits |= counter < 0 ? UNCOUNTED : 1 << counter;
}

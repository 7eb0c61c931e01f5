import type { CounterEffects, FunctionCounters } from '../../capabilities/counters.js';
import type { Instruction } from '../../model/model.js';
import type { Action, Segment } from '../values/slice.js';

/** An instruction that is in a slice, or waits, or starts an operation. */
export interface ScheduledStep {
  readonly instruction: Instruction;
  readonly action: Action | undefined;
  readonly effects: CounterEffects | undefined;
}

/** Puts the actions of segments in order with what happens to the counters. */
export class Schedules {
  private readonly bySegment = new Map<Segment, ScheduledStep[]>();
  /** By instruction id; null if it does nothing to the counters. */
  private readonly effects: (CounterEffects | null | undefined)[];

  constructor(
    readonly counters: FunctionCounters,
    instructionIdLimit: number,
  ) {
    this.effects = new Array<undefined>(instructionIdLimit).fill(undefined);
  }

  of(segment: Segment): readonly ScheduledStep[] {
    let steps = this.bySegment.get(segment);
    if (steps === undefined) this.bySegment.set(segment, (steps = this.stepsOf(segment)));
    return steps;
  }

  private stepsOf({ first, barrier, actions }: Segment): ScheduledStep[] {
    const steps: ScheduledStep[] = [];
    let next = 0;
    for (let at = first; at !== undefined && at !== barrier; at = at.next) {
      const isAction = next < actions.length && actions[next].instruction === at;
      const action = isAction ? actions[next++] : undefined;
      const effects = this.effectsOf(at);
      if (isAction || effects !== undefined) steps.push({ instruction: at, action, effects });
    }
    return steps;
  }

  private effectsOf(instruction: Instruction): CounterEffects | undefined {
    let known = this.effects[instruction.id];
    if (known === undefined) {
      const effects = this.counters.effects(instruction);
      // A soft wait may yet be removed.
      known = effects.isPlain || effects.role === 'soft-wait' ? null : effects;
      this.effects[instruction.id] = known;
    }
    return known ?? undefined;
  }
}

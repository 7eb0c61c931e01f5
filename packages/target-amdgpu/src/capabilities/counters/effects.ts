import type {
  CounterEffects,
  CounterEvent,
  CounterRole,
  EventKind,
  Mark,
  RegisterRange,
} from '@gpuc/ir';

export const NONE: readonly never[] = [];

/** Every field is set here, in one order, so that all results share one shape. */
export function effectsWith(parts: Partial<CounterEffects>, isPlain = false): CounterEffects {
  return {
    role: parts.role ?? 'code',
    isPlain,
    wait: parts.wait,
    needs: parts.needs ?? NONE,
    follows: parts.follows ?? NONE,
    fixups: parts.fixups ?? NONE,
    finishes: parts.finishes ?? NONE,
    clears: parts.clears,
    events: parts.events ?? NONE,
    needsAfter: parts.needsAfter ?? NONE,
    hidesResults: parts.hidesResults ?? false,
    problem: parts.problem,
  };
}

export function event(
  kind: EventKind,
  marks: readonly Mark[],
  writes: readonly RegisterRange[] = NONE,
  holds: readonly RegisterRange[] = NONE,
): CounterEvent {
  return { kind, writes, holds, marks };
}

export function plainEffects(role: CounterRole): CounterEffects {
  return effectsWith({ role }, true);
}

import type { LdsEvent } from './run.js';

/**
 * - `race`: two waves touch a byte between the same two barriers, and one plainly writes it.
 * - `barrier`: the same, but `earlier` started before the barrier at line `at`, and was unfinished.
 * - `dma`: a wave's access overtakes its own DMA.
 */
export interface LdsConflict {
  readonly kind: 'race' | 'barrier' | 'dma';
  /** Lines. For a race their order means nothing. */
  readonly earlier: number;
  readonly at: number;
  /** False if the two only ever store the same value. */
  readonly isHarmful: boolean;
}

/** Compares every pair of accesses byte by byte. Each pair of lines is listed once for each kind. */
export function ldsConflictsIn(events: readonly LdsEvent[]): LdsConflict[] {
  const found = new Map<string, LdsConflict>();
  const compare = (kind: LdsConflict['kind'], a: LdsEvent, b: LdsEvent, at: number): void => {
    if (a.span && b.span && (a.span[1] < b.span[0] || b.span[1] < a.span[0])) return;
    const key = `${kind} ${a.line} ${at}`;
    if (found.get(key)?.isHarmful) return;
    for (const [byte, value] of a.bytes) {
      if (!b.bytes.has(byte)) continue;
      const isHarmful = a.kind !== 'write' || b.kind !== 'write' || value !== b.bytes.get(byte);
      found.set(key, { kind, earlier: a.line, at, isHarmful });
      if (isHarmful) return;
    }
  };
  for (const later of events) {
    for (const dma of later.overtakes) compare('dma', dma, later, later.line);
    for (const earlier of events) {
      if (earlier.wave === later.wave) continue;
      const hasWrite = earlier.kind === 'write' || later.kind === 'write';
      const barriers = later.phase - earlier.phase;
      if (barriers === 0 && hasWrite) compare('race', earlier, later, later.line);
      if (
        barriers > 0 &&
        barriers <= earlier.barriers.length &&
        (hasWrite || earlier.kind !== later.kind)
      )
        compare('barrier', earlier, later, earlier.barriers[barriers - 1]);
    }
  }
  return [...found.values()];
}

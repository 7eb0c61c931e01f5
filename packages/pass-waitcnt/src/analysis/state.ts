/**
 * What may be unfinished at one place, over all paths to it. An entry says that an operation of some
 * kind may still own a resource: a register that it will write, one that it will read, or a mark.
 * Its age is the number of younger operations in its queue, the least over all paths, which is the
 * count that a wait for it must ask for. Only the youngest operation matters, so the size of a state
 * is bounded by the resources, and ages can only fall to zero: every loop settles.
 */
export interface State {
  /** `ENTRY` numbers each, sorted by key. */
  readonly entries: readonly number[];
  /**
   * For each counter, the most operations that may be on it, up to the table's `depthLimit`. Kinds
   * that a wait on another counter ends are counted apart, each in a place after those.
   */
  readonly depths: readonly number[];
}

export const ENTRY = 4;
export const AGE = 1;
/** Its age if every access with two routes is known to take this one; `NO_WAIT` if that ends it. */
export const LIKELY_AGE = 2;
export const PRODUCER = 3;
export const KIND_BITS = 6;

/** The producer of what was pending before the function began. */
export const CALLER = -1;

export function resourceOf(key: number): number {
  return key >> KIND_BITS;
}

/** The age and the producer that a state has for a key, if it has the key. */
export function entryIn(
  { entries }: State,
  key: number,
): { age: number; producer: number } | undefined {
  for (let at = 0; at < entries.length && entries[at] <= key; at += ENTRY) {
    if (entries[at] === key) return { age: entries[at + AGE], producer: entries[at + PRODUCER] };
  }
  return undefined;
}

/** Returns `current` itself if `incoming` adds nothing to it. */
export function joinStates(current: State, incoming: State): State {
  if (current === incoming) return current;
  const entries = joinEntries(current.entries, incoming.entries);
  const deeper = incoming.depths.some((depth, counter) => depth > current.depths[counter]);
  if (!deeper) return entries === current.entries ? current : { entries, depths: current.depths };
  return { entries, depths: current.depths.map((depth, i) => Math.max(depth, incoming.depths[i])) };
}

export function sameStates(a: State, b: State): boolean {
  return a === b || (sameNumbers(a.entries, b.entries) && sameNumbers(a.depths, b.depths));
}

export function sameNumbers(a: readonly number[], b: readonly number[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function joinEntries(a: readonly number[], b: readonly number[]): readonly number[] {
  if (b.length === 0 || a === b) return a;
  const joined: number[] = [];
  let changed = false;
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const order = i === a.length ? 1 : j === b.length ? -1 : a[i] - b[j];
    if (order < 0) joined.push(a[i], a[i + AGE], a[i + LIKELY_AGE], a[i + PRODUCER]);
    else if (order > 0) joined.push(b[j], b[j + AGE], b[j + LIKELY_AGE], b[j + PRODUCER]);
    else {
      const younger = b[j + AGE] < a[i + AGE];
      const likelyYounger = b[j + LIKELY_AGE] < a[i + LIKELY_AGE];
      const replaces = younger || (likelyYounger && b[j + AGE] === a[i + AGE]);
      joined.push(
        a[i],
        younger ? b[j + AGE] : a[i + AGE],
        likelyYounger ? b[j + LIKELY_AGE] : a[i + LIKELY_AGE],
        replaces ? b[j + PRODUCER] : a[i + PRODUCER],
      );
      changed ||= younger || likelyYounger;
    }
    changed ||= order > 0;
    if (order <= 0) i += ENTRY;
    if (order >= 0) j += ENTRY;
  }
  return changed ? joined : a;
}

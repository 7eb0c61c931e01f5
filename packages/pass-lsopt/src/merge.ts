// Plans merges on the timeline alone; the block is edited once, afterwards.
import type { MemoryAccess, MergeClass, MergeForm } from '@gpuc/ir';
import type { Motion } from './motion.js';
import { endOf, Pool, startOf } from './pool.js';
import type { Group, Timeline } from './timeline.js';

/** A merge can clear the way for another, so the search is repeated, but not without end. */
const MAX_ROUNDS = 8;
/** How many other extents are tried as the next part, where parts may lie apart. */
const REACH = 16;

export interface Family {
  readonly form: MergeForm;
  readonly groups: Group[];
}

/** Sorts groups by form and by a key, in order of first appearance; those without a key drop out. */
export function familiesOf(
  groups: readonly (Group | undefined)[],
  keyOf: (group: Group) => string | undefined,
): Family[] {
  const byKey = new Map<string, Family[]>();
  const families: Family[] = [];
  for (const group of groups) {
    const form = group?.parts[0].candidate?.form;
    const key = group && form && hasRoom(form, group.parts) ? keyOf(group) : undefined;
    if (group === undefined || form === undefined || key === undefined) continue;
    const known = byKey.get(key) ?? [];
    const family = known.find((other) => other.form === form);
    if (family !== undefined) family.groups.push(group);
    else byKey.set(key, [...known, families[families.push({ form, groups: [group] }) - 1]]);
  }
  return families.filter((family) => family.groups.length > 1);
}

export function sizeOf(parts: readonly MemoryAccess[]): number {
  return parts.reduce((sum, part) => sum + part.size, 0);
}

function hasRoom(form: MergeForm, parts: readonly MemoryAccess[]): boolean {
  return parts.length < form.maxParts && sizeOf(parts) < form.maxSize;
}

export function planMerges(
  timeline: Timeline,
  motion: Motion,
  isEnabled: (mergeClass: MergeClass) => boolean,
): void {
  const keyOf = ({ parts, barrier, clobber }: Group): string | undefined => {
    const [{ instruction, address, candidate }] = parts;
    if (candidate === undefined || candidate.objection !== undefined) return undefined;
    if (barrier?.instruction === instruction || !isEnabled(candidate.class)) return undefined;
    return `${barrier?.instruction.id} ${clobber?.instruction.id} ${address} ${candidate.settings}`;
  };
  let families = familiesOf(timeline.groups, keyOf);
  for (let round = 0; round < MAX_ROUNDS && families.length > 0; round++) {
    const before = countGroups(families);
    const after = families.map((family) => new FamilyMerger(timeline, motion, family).run());
    if (countGroups(after) === before) return;
    families = after.filter((family) => family.groups.length > 1);
  }
}

function countGroups(families: readonly Family[]): number {
  return families.reduce((sum, family) => sum + family.groups.length, 0);
}

/** One sweep over a family, from the lowest offset up. */
class FamilyMerger {
  private readonly pool: Pool;
  private readonly form: MergeForm;

  constructor(
    private readonly timeline: Timeline,
    private readonly motion: Motion,
    family: Family,
  ) {
    this.pool = new Pool(family.groups);
    this.form = family.form;
  }

  /** Returns the groups that may still grow. */
  run(): Family {
    const { pool, form } = this;
    const groups: Group[] = [];
    for (let at = pool.atOrAfter(0); at < pool.groups.length; at = pool.atOrAfter(at)) {
      const chain = this.longestChain(at);
      for (const index of chain) pool.take(index);
      const group = this.unite(chain.map((index) => pool.groups[index]));
      if (hasRoom(form, group.parts)) groups.push(group);
    }
    return { form, groups };
  }

  /** The chain may pass through widths that no instruction has, such as three scalar dwords. */
  private longestChain(first: number): number[] {
    const { pool, form } = this;
    const chain = [first];
    const members = [pool.groups[first]];
    let { parts } = members[0];
    let length = 1;
    while (hasRoom(form, parts)) {
      const next = this.nextMember(members, parts);
      if (next === undefined) break;
      chain.push(next);
      members.push(pool.groups[next]);
      parts = [...parts, ...pool.groups[next].parts];
      if (form.refusal(parts) === undefined) length = chain.length;
    }
    return chain.slice(0, length);
  }

  private nextMember(
    members: readonly Group[],
    parts: readonly MemoryAccess[],
  ): number | undefined {
    const { pool, form } = this;
    const end = endOf(members[members.length - 1]);
    let at = pool.atOrAfter(pool.search(end, -Infinity, 0));
    for (let tries = 0; at < pool.groups.length; tries++) {
      const extent = pool.groups[at];
      if (form.allowsGaps ? tries >= REACH : startOf(extent) !== end) break;
      const found = this.nearestWithExtent(extent, members, parts);
      if (found !== undefined) return found;
      at = pool.atOrAfter(pool.search(startOf(extent), endOf(extent), Infinity));
    }
    return undefined;
  }

  /** Of repeats of one extent only the nearest on each side matter: they are the easiest to reach. */
  private nearestWithExtent(
    extent: Group,
    members: readonly Group[],
    parts: readonly MemoryAccess[],
  ): number | undefined {
    const { pool, form, motion } = this;
    const place = pool.search(startOf(extent), endOf(extent), motion.meetingSlot(members));
    return [pool.atOrBefore(place - 1), pool.atOrAfter(place)].find((index) => {
      const group = index < 0 ? undefined : pool.groups.at(index);
      if (!group || startOf(group) !== startOf(extent) || endOf(group) !== endOf(extent))
        return false;
      const joined = [...parts, ...group.parts];
      if (joined.length > form.maxParts || sizeOf(joined) > form.maxSize) return false;
      if (form.allowsGaps && form.refusal(joined) !== undefined) return false;
      return motion.obstacle(members, group) === undefined;
    });
  }

  private unite(members: readonly Group[]): Group {
    if (members.length === 1) return members[0];
    const { groups } = this.timeline;
    const { barrier, clobber } = members[0];
    const slot = this.motion.meetingSlot(members);
    for (const member of members) groups[member.slot] = undefined;
    return (groups[slot] = {
      parts: members.flatMap((member) => member.parts),
      slot,
      barrier,
      clobber,
    });
  }
}

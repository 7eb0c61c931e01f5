// Lets accesses at one base plus different constants share an address register, the anchor.
import type { MirBlock, MirOperand, SplitAddress } from '@gpuc/ir';
import type { StaleKills } from './kills.js';
import { hasRepeat } from './screen.js';
import type { RegisterWrites } from './timeline.js';

/** The accesses through one address register. They move to an anchor together or not at all. */
interface Holder {
  readonly accesses: SplitAddress[];
  readonly constant: number;
  /** Its rank by first use. */
  readonly rank: number;
  /** The least and greatest of its accesses' distances from the base. */
  low: number;
  high: number;
}

/** Returns how many accesses got another address register. */
export function promoteOffsets(
  block: MirBlock,
  splits: readonly SplitAddress[],
  writes: RegisterWrites,
  kills: StaleKills,
): number {
  if (!hasRepeat(splits.map((split) => split.base))) return 0;
  let promoted = 0;
  for (const holders of holdersByBase(block, splits, writes)) {
    holders.sort((a, b) => a.low - b.low || a.rank - b.rank);
    for (let start = 0; start < holders.length - 1;) {
      const anchor = farthestAnchor(holders, start);
      const limit = anchor.constant + anchor.accesses[0].maxImmediate;
      let end = start + 1;
      while (end < holders.length && holders[end].low <= limit) end++;
      const members = holders.slice(start, end).filter((holder) => reaches(anchor, holder));
      if (members.length > 1) promoted += share(members, anchor, kills);
      start = end;
    }
  }
  return promoted;
}

/** Anchors outlive fences, but not a write to exec: lanes that it wakes never computed them. */
function holdersByBase(
  block: MirBlock,
  splits: readonly SplitAddress[],
  writes: RegisterWrites,
): Holder[][] {
  const bases = new Map<string, Map<string, Holder>>();
  let next = 0;
  for (let at = block.first; at !== undefined && next < splits.length; at = at.next) {
    if (at === splits[next].instruction) {
      const access = splits[next++];
      const key = `${access.base} ${writes.latestToExec()?.instruction.id}`;
      const holders = bases.get(key) ?? new Map<string, Holder>();
      bases.set(key, holders);
      addAccess(holders, access);
    }
    writes.note(at);
  }
  return [...bases.values()].map((holders) => [...holders.values()]);
}

function addAccess(holders: Map<string, Holder>, access: SplitAddress): void {
  const { constant, immediate, register } = access;
  const distance = constant + immediate;
  const name = spell(register);
  const holder = holders.get(name) ?? {
    accesses: [],
    constant,
    rank: holders.size,
    low: distance,
    high: distance,
  };
  holders.set(name, holder);
  holder.accesses.push(access);
  holder.low = Math.min(holder.low, distance);
  holder.high = Math.max(holder.high, distance);
}

/** An anchor is always an address that the program uses, so it lies in the right flat aperture. */
function farthestAnchor(holders: readonly Holder[], start: number): Holder {
  const first = holders[start];
  let anchor = first;
  const limit = first.low - first.accesses[0].minImmediate;
  for (let at = start + 1; at < holders.length; at++) {
    const holder = holders[at];
    if (holder.low > limit) break;
    if (holder.constant > anchor.constant && reaches(holder, first)) anchor = holder;
  }
  return anchor;
}

function reaches({ constant, accesses: [access] }: Holder, { low, high }: Holder): boolean {
  return low - constant >= access.minImmediate && high - constant <= access.maxImmediate;
}

function share(members: readonly Holder[], farthest: Holder, kills: StaleKills): number {
  const earliest = members.reduce((a, b) => (a.rank < b.rank ? a : b));
  // The register of the earliest access is there already, so it is the cheapest anchor.
  const anchor = members.every((member) => reaches(earliest, member)) ? earliest : farthest;
  const [model] = anchor.accesses;
  kills.add(anchor === earliest ? [model.register] : model.baseRegisters);
  const register =
    anchor === earliest
      ? spell(model.register)
      : model.materialize(earliest.accesses[0].instruction);
  const moved = members.flatMap((member) =>
    member === earliest && member === anchor ? [] : member.accesses,
  );
  for (const access of moved) {
    access.redirect(register, access.constant + access.immediate - anchor.constant);
  }
  return moved.length;
}

function spell({ name, subregister }: MirOperand): string {
  return subregister === undefined ? `%${name}` : `%${name}.${subregister}`;
}

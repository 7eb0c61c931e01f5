// Most blocks have nothing to merge. These tests say so before much of a block is decoded.
import type { MemoryAccess, MemoryAccesses, MirBlock, MirInstruction } from '@gpuc/ir';

export function accessesIn(block: MirBlock, memory: MemoryAccesses): MirInstruction[] {
  const accesses: MirInstruction[] = [];
  for (let at = block.first; at !== undefined; at = at.next) {
    if (!at.isBundled && memory.roleOf(at) === 'access') accesses.push(at);
  }
  return accesses;
}

export function hasRepeat(items: readonly unknown[]): boolean {
  const present = items.filter((item) => item !== undefined);
  return new Set(present).size < present.length;
}

/** Whether two accesses share an address, and lie end to end if their kind needs that. */
export function hasNeighbours(accesses: readonly MemoryAccess[]): boolean {
  const starts = new Set<string>();
  const ends = new Set<string>();
  for (const { address, offset, size, candidate } of accesses) {
    if (candidate === undefined) continue;
    const { allowsGaps, maxSize } = candidate.form;
    if (size >= maxSize) continue;
    const start = `${address} ${allowsGaps || offset}`;
    const end = `${address} ${allowsGaps || offset + size}`;
    if (ends.has(start) || starts.has(end)) return true;
    starts.add(start);
    ends.add(end);
  }
  return false;
}

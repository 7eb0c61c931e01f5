import type { MemoryAccess, MergeClass, MergeForm, MirInstruction } from '@gpuc/ir';
import { familiesOf, sizeOf } from './merge.js';
import type { Motion } from './motion.js';
import { compareGroups, endOf, startOf } from './pool.js';
import type { Group, Timeline } from './timeline.js';

export interface NearMiss {
  readonly instruction: MirInstruction;
  readonly message: string;
}

/** Says why accesses that are left next to each other in memory, at one address, did not merge. */
export function nearMisses(
  timeline: Timeline,
  motion: Motion,
  isEnabled: (mergeClass: MergeClass) => boolean,
): NearMiss[] {
  const misses: (NearMiss & { slot: number })[] = [];
  for (const { form, groups } of familiesOf(timeline.groups, (group) => group.parts[0].address)) {
    groups.sort(compareGroups);
    let next = 0;
    for (const low of groups) {
      while (next < groups.length && startOf(groups[next]) <= startOf(low)) next++;
      const high = groups.at(next);
      if (high === undefined || !areNeighbours(form, low, high)) continue;
      const reason = reasonFor(form, low, high, motion, isEnabled);
      const [earlier, later] = low.slot < high.slot ? [low, high] : [high, low];
      const { instruction } = timeline.accesses[later.slot];
      const other = describe(timeline.accesses[earlier.slot].instruction);
      misses.push({
        instruction,
        slot: later.slot,
        message: `not merged with ${other}: ${reason}`,
      });
    }
  }
  return misses.sort((a, b) => a.slot - b.slot);
}

function areNeighbours(form: MergeForm, low: Group, high: Group): boolean {
  const parts = [...low.parts, ...high.parts];
  if (parts.length > form.maxParts || sizeOf(parts) > form.maxSize) return false;
  return form.allowsGaps || startOf(high) === endOf(low);
}

function reasonFor(
  form: MergeForm,
  low: Group,
  high: Group,
  motion: Motion,
  isEnabled: (mergeClass: MergeClass) => boolean,
): string {
  const parts = [...low.parts, ...high.parts];
  const stop = motion.obstacle([low], high);
  const stopped = stop && `${describe(stop.instruction)} ${stop.reason}`;
  if (stopped !== undefined && low.barrier !== high.barrier) return stopped;
  const objection = parts.map((part) => objectionTo(part, isEnabled)).find(Boolean);
  if (objection !== undefined) return objection;
  if (low.parts[0].candidate?.settings !== high.parts[0].candidate?.settings) {
    return 'their cache policies, formats or other settings differ';
  }
  if (startOf(high) < endOf(low)) return 'they overlap';
  return form.refusal(parts) ?? stopped ?? 'the search ended before it came back to them';
}

function objectionTo(
  { candidate, instruction }: MemoryAccess,
  isEnabled: (mergeClass: MergeClass) => boolean,
): string | undefined {
  if (candidate === undefined) return undefined;
  if (!isEnabled(candidate.class)) return `the option '${candidate.class}' is off`;
  return (
    candidate.objection &&
    `the one on line ${instruction.location.line} must stay as it is, since ${candidate.objection}`
  );
}

function describe({ opcode, location }: MirInstruction): string {
  return `${opcode} on line ${location.line}`;
}

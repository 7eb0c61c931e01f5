import type { MemoryAccess } from '@gpuc/ir';
import type { AliasAnalysis } from './alias.js';
import type { LatencyHiding } from './latency.js';
import type { Group, Stop, Timeline } from './timeline.js';

/** Decides whether groups can be brought together: loads move up, stores move down. */
export class Motion {
  constructor(
    private readonly timeline: Timeline,
    private readonly aliases: AliasAnalysis,
    private readonly window: number,
    private readonly latency: LatencyHiding | undefined,
  ) {}

  /** Where `members` meet. */
  meetingSlot(members: readonly Group[]): number {
    const pick = members[0].parts[0].stores ? Math.max : Math.min;
    return members.reduce((slot, member) => pick(slot, member.slot), members[0].slot);
  }

  /** What keeps `joiner` from joining `members`, which are known to be able to meet. */
  obstacle(members: readonly Group[], joiner: Group): Stop | undefined {
    const slot = this.meetingSlot(members);
    const later = joiner.slot > members[0].slot ? joiner : members[0];
    if (joiner.barrier !== members[0].barrier) return later.barrier;
    if (joiner.clobber !== members[0].clobber) return later.clobber;
    const isJoinerMoving = joiner.parts[0].stores === joiner.slot < slot;
    const parts = members.flatMap((member) => member.parts);
    const moving = isJoinerMoving ? joiner.parts : parts;
    return (
      this.crossing(moving, Math.min(slot, joiner.slot), Math.max(slot, joiner.slot)) ??
      this.latency?.obstacle(parts, joiner.parts)
    );
  }

  /** The first access between two slots that one of `moving` can't cross. */
  private crossing(moving: readonly MemoryAccess[], low: number, high: number): Stop | undefined {
    const { accesses, groups, writers, writersBefore } = this.timeline;
    // A load need only look at the writers.
    const { stores } = moving[0];
    const start = stores ? low + 1 : writersBefore[low];
    const end = stores ? high : writersBefore[high];
    if (end - start > this.window) {
      const { instruction } = accesses[high];
      return {
        instruction,
        reason: `is more than ${this.window} accesses further on (option 'window')`,
      };
    }
    for (let index = start; index < end; index++) {
      const group = groups[stores ? index : writers[index]];
      if (group === undefined) continue;
      for (const other of group.parts) {
        for (const part of moving) {
          if (!this.aliases.conflict(part, other)) continue;
          const reason = other.stores ? 'may write the same memory' : 'may read the same memory';
          return { instruction: other.instruction, reason };
        }
      }
    }
    return undefined;
  }
}

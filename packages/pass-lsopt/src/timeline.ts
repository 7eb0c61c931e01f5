import {
  firstRegister,
  registerCount,
  type Instructions,
  type MemoryAccess,
  type MemoryAccesses,
  type MirBlock,
  type MirInstruction,
  type RegisterRange,
} from '@gpuc/ir';

/** An instruction that no access, or none that depends on a register, may cross. */
export interface Stop {
  readonly instruction: MirInstruction;
  readonly reason: string;
}

/** One access, or several that will be emitted as one. */
export interface Group {
  /** In rising order of offset. */
  readonly parts: readonly MemoryAccess[];
  /** The index in the timeline of the access at whose place it stands. */
  readonly slot: number;
  /** The end of the section before its own. Groups of one section have the same. */
  readonly barrier: Stop | undefined;
  /** The last write to a physical register that it depends on. */
  readonly clobber: Stop | undefined;
}

/** A block's accesses in order. A merged group takes one of its parts' slots and empties the rest. */
export interface Timeline {
  readonly accesses: readonly MemoryAccess[];
  readonly groups: (Group | undefined)[];
  /** The slots of the accesses that write, and for each slot how many of those come before it. */
  readonly writers: readonly number[];
  readonly writersBefore: readonly number[];
}

/** Remembers the last write to each physical register that accesses depend on. */
export class RegisterWrites {
  private readonly last = new Map<number, Stop & { readonly time: number }>();
  private time = 0;

  constructor(
    private readonly memory: MemoryAccesses,
    private readonly instructions: Instructions,
  ) {}

  note(instruction: MirInstruction): void {
    if (!this.memory.mayWriteState(instruction)) return;
    for (const range of this.instructions.describe(instruction).writes) {
      const write = new RegisterWrite(instruction, this.time++, range, this.instructions);
      const first = firstRegister(range);
      for (let unit = first; unit < first + registerCount(range); unit++)
        this.last.set(unit, write);
    }
  }

  latestToExec(): Stop | undefined {
    return this.latest([this.instructions.exec]);
  }

  latest(ranges: readonly RegisterRange[]): Stop | undefined {
    let latest: (Stop & { readonly time: number }) | undefined;
    for (const range of ranges) {
      const first = firstRegister(range);
      for (let unit = first; unit < first + registerCount(range); unit++) {
        const write = this.last.get(unit);
        if (write !== undefined && write.time > (latest?.time ?? -1)) latest = write;
      }
    }
    return latest;
  }
}

class RegisterWrite implements Stop {
  constructor(
    readonly instruction: MirInstruction,
    readonly time: number,
    private readonly range: RegisterRange,
    private readonly instructions: Instructions,
  ) {}

  get reason(): string {
    return `writes ${this.instructions.registerName(this.range)}`;
  }
}

/** `accesses` are all of the block's, in order. */
export function buildTimeline(
  block: MirBlock,
  accesses: readonly MemoryAccess[],
  memory: MemoryAccesses,
  writes: RegisterWrites,
): Timeline {
  const groups: Group[] = [];
  const writers: number[] = [];
  const writersBefore: number[] = [];

  let barrier: Stop | undefined;
  for (let at = block.first; at !== undefined; at = at.next) {
    const role = at.isBundled ? 'barrier' : memory.roleOf(at);
    if (role === 'barrier') barrier = { instruction: at, reason: 'may order memory' };
    if (role === 'access') {
      const slot = groups.length;
      const access = accesses[slot];
      const reason = orderingOf(at);
      if (reason !== undefined) barrier = { instruction: at, reason };
      const clobber = writes.latest(access.candidate?.form.dependsOn ?? []);

      groups.push({ parts: [access], slot, barrier, clobber });
      writersBefore.push(writers.length);
      if (access.stores) writers.push(slot);
      // An ordered access is a section of its own.
      if (reason !== undefined) barrier = { instruction: at, reason };
    }
    writes.note(at);
  }
  return { accesses, groups, writers, writersBefore };
}

function orderingOf({ memoryOperands }: MirInstruction): string | undefined {
  if (memoryOperands.length === 0) return 'has no memory operand, so it may be volatile';
  if (memoryOperands.some((operand) => operand.isVolatile)) return 'is volatile';
  return memoryOperands.some((operand) => operand.ordering) ? 'is atomic' : undefined;
}

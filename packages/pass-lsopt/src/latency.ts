// A software-pipelined loop refills each operand right after its last use:
//
//   loop:  mfma a; mfma a; a = load; mfma b; mfma b; b = load
//
// While `a` is in flight the work on `b` runs, and the other way round. One load for both would
// have one wait, with nothing left to run behind it.
import type { MemoryAccess, MemoryAccesses, MirBlock, MirInstruction } from '@gpuc/ir';
import type { Stop } from './timeline.js';

/** Instructions of every target that only pass values on. */
const FORWARDERS = ['COPY', 'PHI', 'REG_SEQUENCE'];
/** How many of those are followed from an operand back to a load. */
const MAX_DEPTH = 4;

/** Finds the loads of a one-block loop that hide each other's latency. */
export class LatencyHiding {
  /** The block's long-running instructions, in order. */
  private readonly workers: MirInstruction[] = [];
  /** For each access, how many of those come before it. */
  private readonly workersBefore = new Map<MirInstruction, number>();
  /** For each load, those that take its result on the next trip. */
  private readonly fed = new Map<MirInstruction, Set<MirInstruction>>();

  constructor(
    private readonly block: MirBlock,
    memory: MemoryAccesses,
  ) {
    for (let at = block.first; at !== undefined; at = at.next) {
      if (memory.roleOf(at) === 'access') this.workersBefore.set(at, this.workers.length);
      else if (memory.hidesLatency?.(at) === true) this.workers.push(at);
    }
    for (const worker of this.workers) this.noteLoadsFeeding(worker, worker, false, 0);
  }

  /** Why two groups of loads are better apart, if they are. */
  obstacle(one: readonly MemoryAccess[], other: readonly MemoryAccess[]): Stop | undefined {
    const { workers, workersBefore } = this;
    if (this.fed.size < 2) return undefined;
    const [first, second] = [one, other].map((parts) =>
      parts.flatMap(({ instruction }) => this.fed.get(instruction) ?? []),
    );
    const most = [...first, ...second].reduce((sum, fed) => sum + fed.size, 0);
    if (most < workers.length) return undefined;
    const countOf = (sets: Set<MirInstruction>[]): number =>
      new Set(sets.flatMap((fed) => [...fed])).size;
    // Each must have work of its own, and together they must feed all that there is.
    const splitsWork =
      countOf([...first, ...second]) === workers.length &&
      Math.max(countOf(first), countOf(second)) < workers.length;
    const places = [one, other].map(([{ instruction }]) => workersBefore.get(instruction) ?? 0);
    if (!splitsWork || places[0] === places[1]) return undefined;
    return {
      instruction: workers[Math.min(...places)],
      reason:
        "runs while one of them is in flight, and would have to wait for a merged load (option 'hide-latency')",
    };
  }

  private noteLoadsFeeding(
    worker: MirInstruction,
    user: MirInstruction,
    isCarried: boolean,
    depth: number,
  ): void {
    for (const operand of user.operands) {
      if (operand.kind !== 'virtual' || operand.isDef) continue;
      const source = this.block.function.definitionOf(operand);
      if (source?.block !== this.block) continue;
      if (this.workersBefore.has(source)) {
        if (isCarried) this.fed.set(source, (this.fed.get(source) ?? new Set()).add(worker));
      } else if (depth < MAX_DEPTH && FORWARDERS.includes(source.opcode)) {
        this.noteLoadsFeeding(worker, source, isCarried || source.opcode === 'PHI', depth + 1);
      }
    }
  }
}

import { didYouMean, GpucError } from '@gpuc/ir';

/** A place in llc's pipeline: `2n` is just before its pass `n`, and `2n + 1` just after it. */
export type Point = number;

/** Where LLVM IR is, ahead of all of llc's passes. */
export const START: Point = -1;

export const LOAD_STORE_PASS = 'si-load-store-opt';
export const FRAME_PASS = 'prologepilog';
export const FENCE_PASS = 'si-memory-legalizer';
export const WAIT_PASS = 'si-insert-waitcnts';
export const PEEPHOLE_PASS = 'si-pre-emit-peephole';

/** The later places at which llc can be paused, for runs that have no llc to ask. */
export const PASSES_AFTER_WAITS: readonly string[] = [
  'si-mode-register',
  'si-insert-hard-clauses',
  'si-late-branch-lowering',
  'amdgpu-set-wave-priority',
  PEEPHOLE_PASS,
  'post-RA-hazard-rec',
  'amdgpu-wait-sgpr-hazards',
  'amdgpu-lower-vgpr-encoding',
  'amdgpu-insert-delay-alu',
  'branch-relaxation',
];

/**
 * Passes that llc leaves out at -O0, each with the one that it would follow. They keep their places
 * in the order, so that a pass which stands in for one still has somewhere to run.
 */
const OPTIONAL_PASSES = [
  [LOAD_STORE_PASS, 'localstackalloc'],
  [PEEPHOLE_PASS, 'si-late-branch-lowering'],
];

/** Takes what `llc -debug-pass=Arguments` prints. */
export function listedPasses(listing: string): string[] {
  const [, list = ''] = /^Pass Arguments:(.*)/m.exec(listing) ?? [];
  return [...list.matchAll(/ -(\S+)/g)].map(([, name]) => name);
}

/** The passes of the user's llc, in order. A pass that runs again is `NAME,1` the second time. */
export class PassOrder {
  private readonly names: string[];
  private readonly leftOut = new Set<string>();

  constructor(listing: string) {
    const runs = new Map<string, number>();
    this.names = listedPasses(listing).map((name) => {
      const earlier = runs.get(name) ?? 0;
      runs.set(name, earlier + 1);
      return earlier === 0 ? name : `${name},${earlier}`;
    });
    for (const [name, previous] of OPTIONAL_PASSES) {
      if (this.names.includes(name) || !this.names.includes(previous)) continue;
      this.names.splice(this.names.indexOf(previous) + 1, 0, name);
      this.leftOut.add(name);
    }
  }

  runs(name: string): boolean {
    return this.names.includes(name) && !this.leftOut.has(name);
  }

  /** `asker` names whoever wants the pass, for the error if llc has none of that name. */
  before(name: string, asker = 'gpuc'): Point {
    const index = this.names.indexOf(name.replace(/,0$/, ''));
    if (index >= 0) return 2 * index;
    const message = `${asker} needs LLVM's pass '${name}', which this llc does not run`;
    throw new GpucError('placement', message + didYouMean(name, this.names));
  }

  after(name: string, asker?: string): Point {
    return this.before(name, asker) + 1;
  }

  /** As in `before si-insert-waitcnts`. */
  describe(point: Point): string {
    return `${point % 2 === 0 ? 'before' : 'after'} ${this.names[point >> 1]}`;
  }

  flag(verb: 'start' | 'stop', point: Point): string {
    const real = this.leftOut.has(this.names[point >> 1]) ? (point & ~1) - 1 : point;
    return `-${verb}-${this.describe(real).replace(' ', '=')}`;
  }

  passesBetween(from: Point, to: Point): string[] {
    return this.names.slice((from + 1) >> 1, (to + 1) >> 1).filter((name) => this.runs(name));
  }

  /** Whether llc does anything on the way from one point to the other. */
  hasPassBetween(from: Point, to: Point): boolean {
    return this.passesBetween(from, to).length > 0;
  }

  /** Why MIR can't hold all of llc's state at that point; undefined if it can. */
  obstacleAt(point: Point): string | undefined {
    if (point < this.after('finalize-isel')) return 'before instruction selection has finished';
    const allocating = point > this.allocationStart && point < this.after(FRAME_PASS);
    return allocating ? 'between register allocation and frame layout (prologepilog)' : undefined;
  }

  get allocationStart(): Point {
    return this.before(
      this.names.find((name) => /^(?:greedy|regalloc\w+)$/.test(name)) ?? 'greedy',
    );
  }
}

import { dominators, type Cycle, type CycleForest, type DominatorTree, type Graph } from '@gpuc/ir';
import { JoinFinder, type Fork } from './joins.js';
import { acyclicPostDominators } from './nearest.js';
import { RangeMinimum } from './range-minimum.js';
import { Shortcuts } from './shortcuts.js';
import { TripGraph, type ExitEdge, type TripNode } from './trip-graph.js';

/** What follows from divergent branches. `branch` is the block whose branch is to blame. */
export interface ControlEffects {
  /** Lanes that are together in `block` may have come by different edges. */
  join(block: number, branch: number): void;
  /** Lanes may leave the cycle on different trips. */
  exit(cycle: Cycle, branch: number): void;
  /** Which lanes are together in this irreducible cycle depends on the choice of its header. */
  tangle(cycle: Cycle, branch: number): void;
  /** Some lanes may run `block` while others skip it. */
  readonly control: ((block: number, branch: number) => void) | undefined;
}

/**
 * Works out what each divergent branch does to control flow, one level of the trip graph at a time.
 *
 * Lanes are apart from a fork up to its post-dominator at that level. An exit edge in between is
 * *split*: some lanes may take it while others go round again. Its cycle is then a fork at the level
 * around it, where each split edge is a way of its own and the other exits together make one more.
 *
 * **Irreducible cycles.** A block that is strictly dominated from within a cycle can't be a header
 * of that cycle, whichever entries are chosen; call any other block *exposed*. Lanes that part and
 * meet again without passing an exposed block are in step for every choice. A fork that has passed
 * one has an exposed join too, since whatever dominates the last join dominates all before it. So
 * a cycle is *tangled*, and nothing computed in it is trusted, in three cases: it has an exposed
 * join; an exposed cycle in it has a split exit; or lanes enter it by different entries.
 */
export class ControlDivergence {
  /** The cycles with an exit that is split by a fork, and not merely because they are tangled. */
  readonly forkedOutOf = new Set<Cycle>();
  private readonly trips: TripGraph;
  private readonly joins: JoinFinder;
  /** Each node's immediate post-dominator at its level. */
  private readonly meetings: Int32Array;
  /** The nodes that lanes are not yet known to run apart, chained by post-dominance. */
  private readonly united: Shortcuts;
  private readonly uncontrolled: Shortcuts;
  private readonly exitsOf: ExitEdge[][];
  /** The depths of the exits that no fork, or no tangled cycle, has split yet. */
  private readonly unforked: RangeMinimum;
  private readonly untangled: RangeMinimum;
  private readonly split = new Set<ExitEdge>();
  private readonly left = new Set<Cycle>();
  private readonly tangled = new Set<Cycle>();
  /** The cycles with a newly split exit, and the branch to blame. */
  private readonly unsettled = new Map<Cycle, number>();
  private flowDominators: DominatorTree | undefined;

  constructor(
    private readonly flow: Graph,
    private readonly forest: CycleForest,
    private readonly effects: ControlEffects,
  ) {
    this.trips = new TripGraph(flow, forest);
    this.joins = new JoinFinder(this.trips);
    this.meetings = acyclicPostDominators(this.trips.graph);
    this.united = new Shortcuts(this.trips.graph.size);
    this.uncontrolled = new Shortcuts(effects.control ? forest.order.length : 0);
    const depths = Int32Array.from(this.trips.exits, ({ cycle }) => cycle.depth);
    this.unforked = new RangeMinimum(depths);
    this.untangled = new RangeMinimum(depths);
    this.exitsOf = forest.cycles.map(() => []);
    for (const exit of this.trips.exits) this.exitsOf[exit.cycle.index].push(exit);
  }

  /** Takes in that the branch at the end of `block` is divergent. */
  diverge(block: number): void {
    const node = this.trips.blockNode[block];
    if (node < 0) return;
    const apart = this.trips.graph.successors[node];
    this.fork({ node, apart, together: [], end: this.meetings[node] }, block);
  }

  /**
   * Follows split exits outward. Put off, it deals with many exits of one cycle at once. Returns how
   * many exits it looked at.
   */
  settleCycles(): number {
    let work = 0;
    for (const [cycle, branch] of this.unsettled) {
      this.unsettled.delete(cycle);
      const node = this.trips.cycleNode[cycle.index];
      const apart: number[] = [];
      const together: number[] = [];
      for (const exit of this.exitsOf[cycle.index]) {
        (this.split.has(exit) ? apart : together).push(exit.target);
      }
      work += apart.length + together.length;
      this.tangleIfExposed(this.trips.nodes[node], branch);
      this.fork({ node, apart, together, end: this.meetings[node] }, branch);
    }
    return work;
  }

  private fork(fork: Fork, branch: number): void {
    for (const join of this.joins.newJoins(fork)) {
      const node = this.trips.nodes[join];
      if (node.kind === 'cycle' && isIrreducible(node.nested)) this.tangle(node.nested, branch);
      else this.effects.join(node.block, branch);
      this.tangleIfExposed(node, branch);
    }
    if (this.trips.nodes[fork.node].level || this.effects.control) this.separate(fork.node, branch);
  }

  /** Visits what lies between a fork and its post-dominator; each node once over all forks. */
  private separate(fork: number, branch: number): void {
    const { united, trips } = this;
    const pending = [fork];
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      const { level } = trips.nodes[node];
      const [start, end] = this.placesOf(trips.nodes[node]);
      if (level !== undefined) {
        for (const exit of this.takeExits(this.unforked, level, start, end)) {
          this.forkedOutOf.add(exit.cycle);
          this.splitExit(exit, branch);
        }
      }
      if (node !== fork) this.control(start, end, branch);
      const meeting = this.meetings[node];
      for (const successor of trips.graph.successors[node]) {
        for (let at = united.find(successor); at < meeting; at = united.find(at)) {
          united.bypass(at, this.meetings[at]);
          pending.push(at);
        }
      }
    }
  }

  /** Takes from `among` the edges that leave `cycle` from the blocks at those places. */
  private takeExits(among: RangeMinimum, cycle: Cycle, start: number, end: number): ExitEdge[] {
    const { exits, firstExit } = this.trips;
    return among
      .takeBelow(cycle.depth + 1, firstExit[start], firstExit[end])
      .map((at) => exits[at]);
  }

  private splitExit(exit: ExitEdge, branch: number): void {
    const { cycle } = exit;
    if (this.split.has(exit)) return;
    this.split.add(exit);
    if (!this.unsettled.has(cycle)) this.unsettled.set(cycle, branch);
    if (this.left.has(cycle)) return;
    this.left.add(cycle);
    this.effects.exit(cycle, branch);
  }

  private control(start: number, end: number, branch: number): void {
    const { uncontrolled, effects } = this;
    if (effects.control === undefined) return;
    for (let at = uncontrolled.find(start); at < end; at = uncontrolled.find(at)) {
      uncontrolled.bypass(at, at + 1);
      effects.control(this.forest.order[at], branch);
    }
  }

  private tangleIfExposed({ level, block }: TripNode, branch: number): void {
    if (!isIrreducible(level)) return;
    const dominator = (this.flowDominators ??= dominators(this.flow)).parent(block);
    if (!this.forest.contains(level, dominator)) this.tangle(level, branch);
  }

  private tangle(cycle: Cycle, branch: number): void {
    if (this.tangled.has(cycle)) return;
    this.tangled.add(cycle);
    this.effects.tangle(cycle, branch);
    for (const exit of this.takeExits(this.untangled, cycle, cycle.start, cycle.end))
      this.splitExit(exit, branch);
  }

  /** The span of the forest's `order` that a node stands for. */
  private placesOf({ kind, block, nested }: TripNode): [start: number, end: number] {
    if (kind === 'cycle' && nested) return [nested.start, nested.end];
    const place = this.forest.position[block];
    return [place, kind === 'block' ? place + 1 : place];
  }
}

function isIrreducible(cycle: Cycle | undefined): cycle is Cycle {
  return cycle !== undefined && cycle.entries.length > 1;
}

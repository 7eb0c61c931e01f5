import { createGraph, type Cycle, type CycleForest, type Graph } from '@gpuc/ir';

export interface TripNode {
  /**
   * A `cycle` stands for a whole nested cycle, and an `entry` for the arrival at one entry of an
   * irreducible one. A `repeat` ends a trip: the back edges lead to it.
   */
  readonly kind: 'block' | 'cycle' | 'entry' | 'repeat';
  /** The block that lanes run next on coming here; for a `cycle`, its header. */
  readonly block: number;
  /** The cycle of whose trip it is a part; undefined for the function's own level. */
  readonly level: Cycle | undefined;
  /** The nested cycle that a `cycle` or an `entry` stands for. */
  readonly nested: Cycle | undefined;
}

/** An edge that leaves one cycle or more. */
export interface ExitEdge {
  /** The outermost of them. */
  readonly cycle: Cycle;
  /** The node that it leads to, at the level around that cycle. */
  readonly target: number;
}

/**
 * The control flow of single trips: one acyclic graph for the function, and one for each cycle from
 * its header to its back edges, in which each nested cycle is one node. Lanes are together just when
 * they are on the same trip of every enclosing cycle, so they meet only where paths meet here.
 * Nodes are numbered so that every edge leads upward.
 */
export class TripGraph {
  readonly nodes: TripNode[] = [];
  readonly graph: Graph;
  /** How many edges of the control-flow graph each node receives. */
  readonly arrivals: Int32Array;
  /** -1 for an unreachable block. */
  readonly blockNode: Int32Array;
  readonly cycleNode: Int32Array;
  /** In the order of their sources in the forest's `order`. */
  readonly exits: ExitEdge[] = [];
  /** For each place in that order, and its end: the index of the first exit from there on. */
  readonly firstExit: Int32Array;
  private readonly repeatNode: Int32Array;
  private readonly entryNodes = new Map<Cycle, Map<number, number>>();

  constructor(
    flow: Graph,
    private readonly forest: CycleForest,
  ) {
    this.blockNode = new Int32Array(flow.size).fill(-1);
    this.cycleNode = new Int32Array(forest.cycles.length);
    this.repeatNode = new Int32Array(forest.cycles.length);
    this.firstExit = new Int32Array(forest.order.length + 1);
    for (let place = 0; place < forest.order.length; place++) this.addNodes(place);
    this.arrivals = new Int32Array(this.nodes.length);
    this.graph = createGraph(this.connect(flow));
  }

  private add(kind: TripNode['kind'], block: number, level?: Cycle, nested?: Cycle): number {
    return this.nodes.push({ kind, block, level, nested }) - 1;
  }

  private addNodes(place: number): void {
    const block = this.forest.order[place];
    const level = this.forest.innermost(block);
    if (level?.header === block) this.openCycle(level);
    this.blockNode[block] = this.add('block', block, level);
    for (let cycle = level; cycle?.end === place + 1; cycle = cycle.parent) {
      this.repeatNode[cycle.index] = this.add('repeat', cycle.header, cycle);
    }
  }

  private openCycle(cycle: Cycle): void {
    const { entries, header, parent } = cycle;
    if (entries.length > 1) {
      const nodes = entries.map(
        (entry) => [entry, this.add('entry', entry, parent, cycle)] as const,
      );
      this.entryNodes.set(cycle, new Map(nodes));
    }
    this.cycleNode[cycle.index] = this.add('cycle', header, parent, cycle);
  }

  private connect(flow: Graph): number[][] {
    const { forest, exits } = this;
    const edges = this.nodes.map((): number[] => []);
    for (let place = 0; place < forest.order.length; place++) {
      const from = forest.order[place];
      for (const to of flow.successors[from]) {
        let left: Cycle | undefined;
        let level = forest.innermost(from);
        for (; level !== undefined && !forest.contains(level, to); level = level.parent)
          left = level;
        const target = this.arrivalAt(to, level);
        edges[left ? this.cycleNode[left.index] : this.blockNode[from]].push(target);
        this.arrivals[target]++;
        if (left) exits.push({ cycle: left, target });
      }
      this.firstExit[place + 1] = exits.length;
    }
    this.connectEntries(edges);
    return edges;
  }

  /** An entry that is reached only from further out stays unconnected: a level has one root. */
  private connectEntries(edges: number[][]): void {
    for (const [cycle, entries] of this.entryNodes) {
      const target = this.cycleNode[cycle.index];
      for (const entry of entries.values()) {
        if (this.arrivals[entry] === 0) continue;
        edges[entry].push(target);
        this.arrivals[target]++;
      }
    }
  }

  private arrivalAt(block: number, level: Cycle | undefined): number {
    if (level?.header === block) return this.repeatNode[level.index];
    let entered: Cycle | undefined;
    for (let at = this.forest.innermost(block); at && at !== level; at = at.parent) entered = at;
    if (entered === undefined) return this.blockNode[block];
    return this.entryNodes.get(entered)?.get(block) ?? this.cycleNode[entered.index];
  }
}

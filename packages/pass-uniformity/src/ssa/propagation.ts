import { findCycles, type Cycle, type CycleForest } from '@gpuc/ir';
import { ControlDivergence } from '../control/control-divergence.js';
import type { Cause } from '../verdict.js';
import { Escapes } from './escapes.js';
import { Role, type ValueGraph } from './value-graph.js';

/** Shortest chains cost the square of a loop's exits, so they are given up after looking at so many. */
const EXIT_BUDGET = 1_000_000;

export interface PropagationOptions {
  /** The nodes to start from; by default, all of the graph's sources. */
  readonly sources?: readonly number[];
  /** Makes each chain of causes a shortest one, by following each exit as soon as it splits. */
  readonly shortest?: boolean;
}

/** The uses of each node, as linked lists. */
interface UseLists {
  readonly first: Int32Array;
  readonly next: Int32Array;
}

/** Spreads divergence from its sources, breadth first, through data and control flow. */
export class Propagation {
  /** How each node became divergent; undefined if it is uniform. */
  readonly kinds: (Cause['kind'] | undefined)[];
  /** The node before it in its chain. */
  readonly from: Int32Array;
  /** The divergent nodes, each after the one before it in its chain. */
  readonly order: number[] = [];
  /** The cycles that lanes may leave on different trips, each with the branch to blame. */
  readonly left = new Map<Cycle, number>();
  readonly tangled = new Map<Cycle, number>();
  private readonly uses: UseLists;
  /** For each block, the node of its divergent terminator, or -1. */
  private readonly branches: Int32Array;
  private readonly votes = new Map<number, Set<number>>();
  private visited = 0;
  private exitBudget: number;
  private cachedForest: CycleForest | undefined;
  private control: ControlDivergence | undefined;
  private escapes: Escapes | undefined;
  private tangledBlocks: Uint8Array | undefined;

  constructor(
    readonly graph: ValueGraph,
    options: PropagationOptions = {},
  ) {
    this.kinds = new Array<undefined>(graph.size).fill(undefined);
    this.from = new Int32Array(graph.size);
    this.branches = new Int32Array(graph.firstNode.length - 1).fill(-1);
    this.exitBudget = options.shortest ? EXIT_BUDGET : 0;
    this.uses = listUses(graph);
    const sources = options.sources ?? [...graph.sources.keys()];
    for (const node of sources)
      if (!graph.sources.get(node)?.presumed) this.mark(node, 'source', -1);
    this.spread();
    for (const node of sources) {
      this.mark(node, 'source', -1);
      this.spread();
    }
  }

  get forest(): CycleForest {
    return (this.cachedForest ??= findCycles(this.graph.func.graph));
  }

  /** Those of `left` that a divergent branch leads out of; the rest are just tangled. */
  get forkedOutOf(): readonly Cycle[] {
    return [...(this.control?.forkedOutOf ?? [])];
  }

  isDivergent(node: number): boolean {
    return node >= 0 && this.kinds[node] !== undefined;
  }

  hasDivergentBranch(block: number): boolean {
    return this.branches[block] >= 0;
  }

  /** Whether lanes that are together in `block` may see different values of the node. */
  isDivergentIn(node: number, block: number): boolean {
    if (node < 0 || this.isDivergent(node)) return node >= 0;
    const home = this.graph.blockOf[node];
    if (home !== block && this.tangledBlocks?.[home] === 1) return true;
    if (this.left.size === 0) return false;
    const { forest } = this;
    for (let at = forest.innermost(home); at && !forest.contains(at, block); at = at.parent) {
      if (this.left.has(at)) return true;
    }
    return false;
  }

  /** One for each use, in layout order. */
  usersOf(node: number): number[] {
    const { first, next } = this.uses;
    const users: number[] = [];
    for (let use = first[node]; use >= 0; use = next[use]) users.push(this.graph.user[use]);
    return users;
  }

  private spread(): void {
    const { order, uses, graph } = this;
    while (this.visited < order.length) {
      const node = order[this.visited++];
      for (let use = uses.first[node]; use >= 0; use = uses.next[use])
        this.taint(use, 'data', node);
      if (graph.roles[node] === Role.branch) this.diverge(node);
      if (this.exitBudget > 0 || this.visited === order.length) {
        this.exitBudget -= this.control?.settleCycles() ?? 0;
      }
    }
  }

  private mark(node: number, kind: Cause['kind'], from: number): void {
    if (this.kinds[node] !== undefined) return;
    this.kinds[node] = kind;
    this.from[node] = from;
    this.order.push(node);
  }

  private taint(use: number, kind: Cause['kind'], from: number): void {
    const { user, quorums } = this.graph;
    const node = user[use];
    const quorum = quorums.size === 0 ? undefined : quorums.get(node);
    if (quorum !== undefined) {
      const votes = (this.votes.get(node) ?? new Set<number>()).add(use);
      this.votes.set(node, votes);
      if (votes.size < quorum) return;
    }
    this.mark(node, kind, from);
  }

  private diverge(node: number): void {
    const { blockOf, func } = this.graph;
    const block = blockOf[node];
    if (this.branches[block] >= 0) return;
    this.branches[block] = node;
    if (func.graph.successors[block].length > 1)
      (this.control ??= this.startControl()).diverge(block);
  }

  private startControl(): ControlDivergence {
    const { branches, graph } = this;
    const control = (block: number, branch: number): void =>
      graph.writes.get(block)?.forEach((node) => this.mark(node, 'control', branches[branch]));
    return new ControlDivergence(graph.func.graph, this.forest, {
      join: (block, branch) => this.join(block, branches[branch]),
      exit: (cycle, branch) => this.exit(cycle, branches[branch]),
      tangle: (cycle, branch) => this.tangle(cycle, branches[branch]),
      control: graph.writes.size > 0 ? control : undefined,
    });
  }

  private join(block: number, branch: number): void {
    const { firstNode, roles } = this.graph;
    for (let node = firstNode[block]; node < firstNode[block + 1]; node++) {
      if (roles[node] === Role.merge) this.mark(node, 'join', branch);
    }
  }

  /** Each lane takes with it the values of its own last trip. */
  private exit(cycle: Cycle, branch: number): void {
    this.left.set(cycle, branch);
    this.escapes ??= new Escapes(this.graph, this.forest);
    for (const use of this.escapes.take(cycle)) this.taint(use, 'exit', branch);
  }

  private tangle(cycle: Cycle, branch: number): void {
    const { firstNode, roles } = this.graph;
    const tangledBlocks = (this.tangledBlocks ??= new Uint8Array(this.branches.length));
    this.tangled.set(cycle, branch);
    for (let place = cycle.start; place < cycle.end; place++) {
      const block = this.forest.order[place];
      if (tangledBlocks[block] === 1) continue;
      tangledBlocks[block] = 1;
      for (let node = firstNode[block]; node < firstNode[block + 1]; node++) {
        if (roles[node] === Role.pinned) this.taintUsesElsewhere(node, branch);
        else if (roles[node] !== Role.branch) this.mark(node, 'cycle', branch);
      }
    }
  }

  /** Lanes that meet in a later block may have computed even a `readfirstlane` apart. */
  private taintUsesElsewhere(node: number, branch: number): void {
    const { blockOf, user } = this.graph;
    for (let use = this.uses.first[node]; use >= 0; use = this.uses.next[use]) {
      if (blockOf[user[use]] !== blockOf[node]) this.taint(use, 'cycle', branch);
    }
  }
}

function listUses({ size, used }: ValueGraph): UseLists {
  const first = new Int32Array(size).fill(-1);
  const next = new Int32Array(used.length);
  for (let use = used.length - 1; use >= 0; use--) {
    next[use] = first[used[use]];
    first[used[use]] = use;
  }
  return { first, next };
}

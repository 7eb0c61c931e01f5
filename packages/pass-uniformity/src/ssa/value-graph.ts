import type { Block, DivergenceRule, Func, Instruction } from '@gpuc/ir';

export const Role = {
  /** Divergent through its operands. */
  plain: 0,
  /** A phi that may pick different values: divergent at a join, too. */
  merge: 1,
  /** A terminator: if it is divergent, lanes part there. */
  branch: 2,
  /** Never divergent. */
  pinned: 3,
} as const;
export type Role = (typeof Role)[keyof typeof Role];

/** Stands for a value that has no node, since it is defined nowhere or by a later edit. */
export const UNSEEN = -2;

export type SourceRule = Extract<DivergenceRule, { kind: 'source' }>;

/** By node; undefined for an argument. */
type Instructions = readonly (Instruction | undefined)[];

/**
 * All that the analysis sees of a function, whatever its format: a node for each argument, result
 * and terminator, in layout order, and a *use* for each operand that can make its node divergent.
 */
export class ValueGraph {
  readonly roles: Uint8Array;
  readonly blockOf: Int32Array;
  /** 0 for a store, a terminator without a result, and the like. */
  readonly isValue: Uint8Array;
  /** For each use, the node that it reads. */
  readonly used: number[] = [];
  /** For each use, the node that it belongs to. */
  readonly user: number[] = [];
  readonly sources = new Map<number, SourceRule>();
  /** The nodes that stay uniform until this many of their uses are divergent, rather than one. */
  readonly quorums = new Map<number, number>();
  /** For a block, the variables that it writes. */
  readonly writes = new Map<number, number[]>();
  readonly size: number;
  private listed: Instructions | undefined = undefined;

  constructor(
    readonly func: Func,
    /** Each block's first node, and last of all the number of nodes. */
    readonly firstNode: ArrayLike<number>,
    private readonly listInstructions: () => Instructions,
  ) {
    const size = (this.size = firstNode[firstNode.length - 1]);
    this.roles = new Uint8Array(size);
    this.blockOf = new Int32Array(size);
    this.isValue = new Uint8Array(size);
    for (let block = 0; block + 1 < firstNode.length; block++) {
      this.blockOf.fill(block, firstNode[block], firstNode[block + 1]);
    }
  }

  /** Only reports need them, and in LLVM IR they are made on demand. */
  get instructions(): Instructions {
    return (this.listed ??= this.listInstructions());
  }

  /** A negative `used` stands for a constant. */
  addUse(node: number, used: number): void {
    if (used < 0) return;
    this.used.push(used);
    this.user.push(node);
  }

  /** Gives a node its uses, as the target's rule says. */
  applyRule(node: number, rule: DivergenceRule, view: SsaView): void {
    if (rule.kind === 'uniform') {
      this.roles[node] = Role.pinned;
    } else if (rule.kind === 'any-uniform') {
      this.quorums.set(node, rule.operands.length);
      for (const index of rule.operands) this.addUse(node, view.inputOf(node, index));
    } else if (rule.kind === 'operands' && rule.only !== undefined) {
      for (const index of rule.only) this.addUse(node, view.inputOf(node, index));
    } else {
      view.addOperands(node);
      if (rule.kind === 'source') this.sources.set(node, rule);
      if (rule.kind === 'variable') this.addWriters(node, rule.writers, view);
    }
  }

  private addWriters(node: number, writers: readonly Instruction[], view: SsaView): void {
    for (const writer of writers) {
      for (const written of view.nodesOf(writer)) this.addUse(node, written);
      const variables = this.writes.get(writer.block.index) ?? [];
      variables.push(node);
      this.writes.set(writer.block.index, variables);
    }
  }
}

/** Ties a value graph to the function's own format. */
export interface SsaView {
  readonly graph: ValueGraph;
  /** The instruction's results, then its branch. */
  nodesOf(instruction: Instruction): readonly number[];
  /** The node that an operand reads; -1 if it reads none, or `UNSEEN`. */
  operandNode(instruction: Instruction, index: number): number;
  /** While the graph is built: the same for the node's own instruction. */
  inputOf(node: number, index: number): number;
  /** Gives the node a use of everything that its instruction reads. */
  addOperands(node: number): void;
  /** The function's blocks when it was analysed. */
  readonly blocks: readonly Block[];
  /** An instruction for each operand that reads the node, in the order in which LLVM lists them. */
  readersOf(node: number): readonly Instruction[];
  /** `%x`; empty if the node is no value. */
  nameOf(node: number): string;
  /** The operands that say where the instruction accesses memory. */
  addressOperands(instruction: Instruction): readonly number[];
}

/** What flows into a phi along one edge: the phi itself, nothing defined, or a value. */
export type Incoming<Value> = 'self' | 'undefined' | Value;

/**
 * Whether lanes may get different values from a phi by coming along different edges. An undefined
 * input may be taken to equal the others. But with that and the phi itself as inputs, the one value
 * need not dominate the phi, and some lanes may keep an older instance of it than others take.
 */
export function picksAmong<Value>(
  incoming: readonly Incoming<Value>[],
  isComputed: (value: Value) => boolean,
): boolean {
  let only: Value | undefined;
  for (const value of incoming) {
    if (value === 'self' || value === 'undefined') continue;
    if (only !== undefined && only !== value) return true;
    only = value;
  }
  if (only === undefined || !isComputed(only)) return false;
  return incoming.includes('self') && incoming.includes('undefined');
}

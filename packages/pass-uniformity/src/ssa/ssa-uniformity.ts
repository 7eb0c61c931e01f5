import {
  divergenceCapability,
  isLlvmFunction,
  isMirFunction,
  type Analysis,
  type Block,
  type DivergenceRules,
  type Func,
  type Instruction,
  type LlvmValue,
} from '@gpuc/ir';
import type { Verdict } from '../verdict.js';
import { LlvmView, type Refinement } from './llvm-view.js';
import { MirView } from './mir-view.js';
import { Propagation } from './propagation.js';
import { UNSEEN, type SsaView } from './value-graph.js';
import { verdictsOf } from './verdicts.js';

/**
 * Which values of a function in SSA form may differ between lanes that run together. It describes
 * the function as it was analysed; whatever an edit has added since counts as divergent.
 */
export interface Uniformity {
  /**
   * At its definition. A MIR instruction is divergent if one of its results is; constants and
   * globals are uniform.
   */
  isDivergent(value: Instruction | LlvmValue): boolean;
  /**
   * At one use, which is the question to ask before relying on an operand: a value that is uniform
   * in a loop differs after it, if lanes leave on different trips.
   */
  isDivergentUse(instruction: Instruction, operandIndex: number): boolean;
  /** Whether lanes may go different ways from the end of the block. */
  hasDivergentBranch(block: Block): boolean;
}

export class SsaUniformity implements Uniformity {
  readonly view: SsaView;
  readonly propagation: Propagation;
  private readonly sources: readonly number[];
  private readonly idLimit: number;
  private formerIndices: Map<Block, number> | undefined;

  constructor(func: Func, rules: DivergenceRules, refinement?: Refinement) {
    this.view = viewOf(func, rules, refinement);
    this.idLimit = func.instructionIdLimit;
    this.sources = rules.singleLane ? [] : [...this.view.graph.sources.keys()];
    this.propagation = new Propagation(this.view.graph, { sources: this.sources });
  }

  isDivergent(value: Instruction | LlvmValue): boolean {
    const { propagation } = this;
    if (!('kind' in value) || value.kind === 'instruction') {
      if (value.id >= this.idLimit) return true;
      return this.view.nodesOf(value).some((node) => propagation.isDivergent(node));
    }
    return value.kind === 'argument' && propagation.isDivergent(value.index);
  }

  isDivergentUse(instruction: Instruction, operandIndex: number): boolean {
    const node = this.view.operandNode(instruction, operandIndex);
    return node === UNSEEN || this.propagation.isDivergentIn(node, this.indexOf(instruction.block));
  }

  hasDivergentBranch(block: Block): boolean {
    const { last, successors } = block;
    if (last === undefined || successors.length < 2) return false;
    const index = this.indexOf(block);
    return index < 0 || last.id >= this.idLimit || this.propagation.hasDivergentBranch(index);
  }

  /** For a uniform node, the first that it makes divergent by being used after its loop. */
  divergentUserOf(node: number): number | undefined {
    const { propagation } = this;
    if (propagation.isDivergent(node)) return undefined;
    const { blockOf } = this.view.graph;
    return propagation
      .usersOf(node)
      .find(
        (user) => propagation.isDivergent(user) && propagation.isDivergentIn(node, blockOf[user]),
      );
  }

  counts(): { values: number; divergent: number } {
    const { size, isValue } = this.view.graph;
    const { kinds } = this.propagation;
    let values = 0;
    let divergent = 0;
    for (let node = 0; node < size; node++) {
      values += isValue[node];
      if (kinds[node] !== undefined) divergent += isValue[node];
    }
    return { values, divergent };
  }

  /** By node, with the shortest chains of causes. */
  verdicts(): Verdict[] {
    const { view, sources } = this;
    return verdictsOf(view, new Propagation(view.graph, { sources, shortest: true }));
  }

  /** The index that the block had when it was analysed; -1, which is in no cycle, for a new one. */
  private indexOf(block: Block): number {
    const { blocks } = this.view;
    if (blocks[block.index] === block) return block.index;
    this.formerIndices ??= new Map(blocks.map((former, index) => [former, index]));
    return this.formerIndices.get(block) ?? -1;
  }
}

function viewOf(func: Func, rules: DivergenceRules, refinement?: Refinement): SsaView {
  if (isLlvmFunction(func)) return new LlvmView(func, rules, refinement);
  if (isMirFunction(func) && func.module.level === 'machine-ssa') return new MirView(func, rules);
  throw new Error('the uniformity analysis takes LLVM IR, or MIR before register allocation');
}

export const ssaAnalysis: Analysis<SsaUniformity> = {
  name: 'uniformity',
  compute: (func, context) =>
    new SsaUniformity(func, context.capability(divergenceCapability).rulesFor(func)),
};

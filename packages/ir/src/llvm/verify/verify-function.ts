import type { Diagnostic } from '../../diagnostic.js';
import { dominators, type DominatorTree } from '../../graph/dominators.js';
import type { BlockNode } from '../model/block.js';
import type { FunctionNode } from '../model/function.js';
import type { InstructionNode } from '../model/instruction.js';
import type { LlvmValue } from '../types.js';
import { checkTypes } from './check-types.js';

export function verifyFunction(func: FunctionNode): Diagnostic[] {
  return new Verifier(func).run();
}

class Verifier {
  private readonly diagnostics: Diagnostic[] = [];
  private readonly tree: DominatorTree;
  /** Each instruction's place in the layout, by id. */
  private readonly places: Int32Array;
  /** For each block, how many edges come from each predecessor. */
  private readonly edges: Map<BlockNode, number>[];

  constructor(private readonly func: FunctionNode) {
    const { blocks } = func;
    this.tree = dominators(func.graph);
    this.places = new Int32Array(func.instructionIdLimit);
    this.edges = blocks.map(() => new Map<BlockNode, number>());
    let place = 0;
    for (const block of blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.places[at.id] = place++;
      for (const { index } of block.last?.isTerminator ? block.last.labels : []) {
        this.edges[index].set(block, (this.edges[index].get(block) ?? 0) + 1);
      }
    }
  }

  run(): Diagnostic[] {
    for (const block of this.func.blocks) {
      this.report(block, this.checkBlock(block));
      for (let at = block.first; at !== undefined; at = at.next) {
        this.report(at, this.checkPlace(at) ?? this.checkOperands(at) ?? this.checkDecoded(at));
      }
    }
    return this.diagnostics;
  }

  private report(at: BlockNode | InstructionNode, message: string | undefined): void {
    if (message === undefined) return;
    const isEdited = at.kind === 'instruction' && (at.isStale || at.ownText !== undefined);
    const notes = isEdited ? [{ message: `the instruction is now '${at.text}'` }] : undefined;
    this.diagnostics.push({
      severity: 'error',
      rule: 'verify',
      message,
      location: at.location,
      notes,
    });
  }

  private checkBlock({ ref, last, index }: BlockNode): string | undefined {
    if (!last?.isTerminator) return `block '${ref}' does not end with a terminator`;
    return index === 0 && this.edges[0].size > 0 ? 'the entry block has a predecessor' : undefined;
  }

  private checkPlace(instruction: InstructionNode): string | undefined {
    const { opcode, previous, next, isTerminator } = instruction;
    if (isTerminator && next !== undefined) return `'${opcode}' is not the last in its block`;
    if (opcode === 'switch') return checkCases(instruction);
    if (opcode !== 'phi') return undefined;
    if (previous !== undefined && previous.opcode !== 'phi') return 'phis come first in a block';
    return this.checkSources(instruction);
  }

  private checkSources({ block, labels, operands }: InstructionNode): string | undefined {
    const missing = new Map(this.edges[block.index]);
    const values = new Map<BlockNode, string>();
    for (const [index, source] of labels.entries()) {
      const count = missing.get(source);
      if (count === undefined) return `'${source.ref}' is not a predecessor of '${block.ref}'`;
      if (count === 0) return `the phi has more entries for '${source.ref}' than there are edges`;
      const { ref } = operands[index];
      if ((values.get(source) ?? ref) !== ref) return `the phi has two values for '${source.ref}'`;
      values.set(source, ref);
      missing.set(source, count - 1);
    }
    const lacking = [...missing].find(([, count]) => count > 0);
    return lacking && `the phi lacks an entry for '${lacking[0].ref}'`;
  }

  private checkOperands(user: InstructionNode): string | undefined {
    for (const [index, operand] of user.operands.entries()) {
      const fault = this.checkDefinition(operand);
      if (fault !== undefined) return fault;
      if (
        operand.kind === 'instruction' &&
        !this.reaches(operand as InstructionNode, user, index)
      ) {
        return `the definition of '${operand.ref}' does not dominate this use`;
      }
    }
    return undefined;
  }

  private checkDefinition(value: LlvmValue): string | undefined {
    if (this.func.scope.isStandIn(value)) return `the value '${value.ref}' is not defined`;
    if (value.kind !== 'instruction' && value.kind !== 'argument') return undefined;
    const owner = value.kind === 'argument' ? value.function : value.block.function;
    if (owner !== this.func) return `'${value.ref}' belongs to function '${owner.name}'`;
    return value.kind === 'instruction' && value.erased
      ? `'${value.ref}' has been erased`
      : undefined;
  }

  private reaches(definition: InstructionNode, user: InstructionNode, index: number): boolean {
    const { tree, places } = this;
    const isPhi = user.opcode === 'phi';
    const from = definition.block;
    const at = isPhi ? user.labels[index] : user.block;
    if (!tree.dominates(0, at.index)) return true;
    if (definition.opcode === 'invoke') {
      // Its result exists only on the edge to its normal destination.
      const [normal] = definition.labels;
      return at === from ? isPhi && user.block === normal : tree.dominates(normal.index, at.index);
    }
    if (at === from) return isPhi || places[definition.id] < places[user.id];
    return tree.dominates(from.index, at.index);
  }

  private checkDecoded(instruction: InstructionNode): string | undefined {
    const details = instruction.decode();
    const unknown = details.debugUses.find(({ name }) => !this.func.scope.value(name));
    if (unknown !== undefined) return `the value '%${unknown.name}' is not defined`;
    return checkTypes(instruction, details);
  }
}

function checkCases({ operands: [condition, ...cases] }: InstructionNode): string | undefined {
  const seen = new Set<bigint>();
  for (const value of cases) {
    const integer = value.kind === 'constant' ? value.integer : undefined;
    if (integer === undefined) return `the case '${value.ref}' is not an integer constant`;
    const bits = BigInt.asIntN(condition.type.bits || 64, integer);
    if (seen.has(bits)) return `the case '${value.ref}' is listed twice`;
    seen.add(bits);
  }
  return undefined;
}

import type {
  Block,
  DivergenceRule,
  DivergenceRules,
  Instruction,
  MirFunction,
  MirInstruction,
  MirOperand,
} from '@gpuc/ir';
import { picksAmong, Role, UNSEEN, ValueGraph, type SsaView } from './value-graph.js';

const PHIS = ['PHI', 'G_PHI'];
const UNDEFINED = ['IMPLICIT_DEF', 'G_IMPLICIT_DEF'];
const REDEFINED: DivergenceRule = {
  kind: 'source',
  reason: 'it is written in several places, perhaps for different lanes',
};

interface Definition {
  readonly instruction: MirInstruction;
  /** The operand that it defines; undefined for a terminator's own node. */
  readonly index: number | undefined;
}

/** MIR has one node for each definition of a virtual register, and one for each terminator. */
export class MirView implements SsaView {
  readonly graph: ValueGraph;
  readonly blocks: readonly Block[];
  private readonly definitions: Definition[] = [];
  /** By instruction id. */
  private readonly firstNodeOf: Int32Array;
  private readonly nodeByRegister = new Map<string, number>();
  private readonly redefined = new Set<string>();

  constructor(
    private readonly func: MirFunction,
    private readonly rules: DivergenceRules,
  ) {
    this.firstNodeOf = new Int32Array(func.instructionIdLimit).fill(-1);
    const starts = func.blocks.map((block) => {
      const start = this.definitions.length;
      for (let at = block.first; at !== undefined; at = at.next) this.number(at);
      return start;
    });
    this.blocks = func.blocks.slice();
    this.graph = new ValueGraph(func, [...starts, this.definitions.length], () =>
      this.definitions.map(({ instruction }) => instruction),
    );
    this.definitions.forEach((definition, node) => this.describe(node, definition));
  }

  nodesOf(instruction: Instruction): readonly number[] {
    const nodes: number[] = [];
    let node = this.firstNodeOf[instruction.id] ?? -1;
    for (; node >= 0 && this.definitions.at(node)?.instruction === instruction; node++) {
      nodes.push(node);
    }
    return nodes;
  }

  operandNode(instruction: Instruction, index: number): number {
    const operand = (instruction as MirInstruction).operands.at(index);
    return operand === undefined ? -1 : this.nodeOf(operand);
  }

  inputOf(node: number, index: number): number {
    return this.operandNode(this.definitions[node].instruction, index);
  }

  addOperands(node: number): void {
    for (const operand of this.definitions[node].instruction.operands) {
      if (!operand.isDef) this.graph.addUse(node, this.nodeOf(operand));
    }
  }

  readersOf(node: number): readonly Instruction[] {
    const { instruction, index } = this.definitions[node];
    return index === undefined
      ? []
      : (this.func.virtualRegister(instruction.operands[index])?.uses ?? []);
  }

  nameOf(node: number): string {
    const { instruction, index } = this.definitions[node];
    return index === undefined ? '' : `%${instruction.operands[index].name}`;
  }

  addressOperands(instruction: Instruction): readonly number[] {
    return this.rules.addressOperands?.(instruction) ?? [];
  }

  private nodeOf({ kind, name }: MirOperand): number {
    return kind === 'virtual' ? (this.nodeByRegister.get(name) ?? UNSEEN) : -1;
  }

  private number(instruction: MirInstruction): void {
    const { definitions } = this;
    const { operands } = instruction;
    this.firstNodeOf[instruction.id] = definitions.length;
    for (let index = 0; index < operands.length; index++) {
      const { kind, isDef, name } = operands[index];
      if (kind !== 'virtual' || !isDef) continue;
      if (this.nodeByRegister.has(name)) this.redefined.add(name);
      this.nodeByRegister.set(name, definitions.push({ instruction, index }) - 1);
    }
    if (this.rules.isTerminator?.(instruction)) definitions.push({ instruction, index: undefined });
  }

  private describe(node: number, { instruction, index }: Definition): void {
    const { graph, rules } = this;
    graph.isValue[node] = index === undefined ? 0 : 1;
    if (index === undefined) {
      graph.roles[node] = Role.branch;
      graph.applyRule(node, rules.instruction(instruction), this);
    } else if (rules.isScalar?.(instruction, index)) {
      graph.roles[node] = Role.pinned;
    } else if (this.redefined.has(instruction.operands[index].name)) {
      graph.applyRule(node, REDEFINED, this);
    } else if (PHIS.includes(instruction.opcode)) {
      if (this.isMerge(node, instruction)) graph.roles[node] = Role.merge;
      this.addOperands(node);
    } else {
      graph.applyRule(node, rules.instruction(instruction, index), this);
    }
  }

  private isMerge(node: number, phi: MirInstruction): boolean {
    const inputs = phi.operands.filter((operand) => operand.isRegister && !operand.isDef);
    const incoming = inputs.map((operand) => {
      const input = this.nodeOf(operand);
      if (input === node) return 'self';
      // Once instructions are selected, nothing will make an undefined register equal the others.
      const isUndefined =
        input < 0 || UNDEFINED.includes(this.definitions[input].instruction.opcode);
      if (isUndefined && phi.opcode === 'G_PHI') return 'undefined';
      return `%${operand.name}.${operand.subregister ?? ''}`;
    });
    return picksAmong(incoming, () => true);
  }
}

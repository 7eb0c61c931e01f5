import type {
  DivergenceRules,
  Instruction,
  LlvmFunction,
  LlvmInstruction,
  LlvmValue,
} from '@gpuc/ir';
import { picksAmong, Role, UNSEEN, ValueGraph, type SsaView } from './value-graph.js';

const POINTER_OPERAND: Readonly<Record<string, readonly number[] | undefined>> = {
  load: [0],
  store: [1],
  atomicrmw: [0],
  cmpxchg: [0],
};

/** LLVM IR has one node for each argument, then one for each instruction. */
export class LlvmView implements SsaView {
  readonly graph: ValueGraph;
  private readonly nodeById: Int32Array;

  constructor(
    private readonly func: LlvmFunction,
    private readonly rules: DivergenceRules,
  ) {
    this.nodeById = new Int32Array(func.instructionIdLimit).fill(-1);
    let size = func.arguments.length;
    for (const block of func.blocks) {
      for (let at = block.first; at !== undefined; at = at.next) this.nodeById[at.id] = size++;
    }
    this.graph = new ValueGraph(func, size);
    this.addArguments();
    this.addInstructions();
  }

  nodeOf(value: LlvmValue): number {
    if (value.kind === 'instruction') return this.nodeById[value.id] ?? UNSEEN;
    return value.kind === 'argument' ? value.index : -1;
  }

  nodesOf(instruction: Instruction): readonly number[] {
    const node = this.nodeOf(instruction as LlvmInstruction);
    return node < 0 ? [] : [node];
  }

  operandNode(instruction: Instruction, index: number): number {
    const operand = (instruction as LlvmInstruction).operands.at(index);
    return operand === undefined ? -1 : this.nodeOf(operand);
  }

  addOperands(node: number, instruction: Instruction): void {
    const { operands } = instruction as LlvmInstruction;
    for (let at = 0; at < operands.length; at++) this.graph.addUse(node, this.nodeOf(operands[at]));
  }

  readersOf(node: number): readonly Instruction[] {
    const value =
      (this.graph.instructions[node] as LlvmInstruction | undefined) ?? this.func.arguments[node];
    const readers = value.users.flatMap((user) =>
      user.operands.filter((operand) => operand === value).map(() => user),
    );
    return readers.sort((a, b) => this.nodeOf(b) - this.nodeOf(a));
  }

  isValue(node: number): boolean {
    return (this.graph.instructions[node] as LlvmInstruction | undefined)?.type.kind !== 'void';
  }

  nameOf(node: number): string {
    const instruction = this.graph.instructions[node] as LlvmInstruction | undefined;
    if (instruction === undefined) return this.func.arguments[node].ref;
    return instruction.name === '' ? '' : instruction.ref;
  }

  addressOperands(instruction: Instruction): readonly number[] {
    return this.rules.addressOperands?.(instruction) ?? POINTER_OPERAND[instruction.opcode] ?? [];
  }

  private addArguments(): void {
    for (let index = 0; index < this.func.arguments.length; index++) {
      const rule = this.rules.argument(index);
      if (rule.kind === 'source') this.graph.sources.set(index, rule);
      else this.graph.roles[index] = Role.pinned;
    }
  }

  private addInstructions(): void {
    const { graph, rules } = this;
    let node = this.func.arguments.length;
    for (const block of this.func.blocks) {
      const { index } = block;
      graph.firstNode[index] = node;
      for (let at = block.first; at !== undefined; at = at.next, node++) {
        graph.blockOf[node] = index;
        graph.instructions[node] = at;
        if (at.opcode === 'phi') {
          if (isMerge(at)) graph.roles[node] = Role.merge;
          this.addOperands(node, at);
        } else {
          if (at.isTerminator) graph.roles[node] = Role.branch;
          graph.applyRule(node, rules.instruction(at), this, at);
        }
      }
    }
  }
}

function isMerge(phi: LlvmInstruction): boolean {
  const incoming = phi.operands.map((value) => {
    if (value === phi) return 'self';
    if (value.kind !== 'constant') return value;
    return value.form === 'undef' || value.form === 'poison' ? 'undefined' : value.ref;
  });
  return picksAmong(incoming, (value) => typeof value !== 'string' && value.kind === 'instruction');
}

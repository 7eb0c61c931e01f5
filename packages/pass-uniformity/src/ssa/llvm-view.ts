import type {
  Block,
  DivergenceRule,
  DivergenceRules,
  Instruction,
  LlvmFunction,
  LlvmInstruction,
  LlvmListing,
  LlvmSketch,
  LlvmValue,
} from '@gpuc/ir';
import { picksAmong, Role, UNSEEN, ValueGraph, type SsaView } from './value-graph.js';

const POINTER_OPERAND: Readonly<Record<string, readonly number[] | undefined>> = {
  load: [0],
  store: [1],
  atomicrmw: [0],
  cmpxchg: [0],
};

/** LLVM IR has one node for each row of its listing: the arguments, then the instructions. */
export class LlvmView implements SsaView {
  readonly graph: ValueGraph;
  private readonly listing: LlvmListing;
  private readonly idLimit: number;
  private nodeById: Int32Array | undefined = undefined;

  constructor(
    private readonly func: LlvmFunction,
    private readonly rules: DivergenceRules,
  ) {
    const listing = (this.listing = func.listing);
    this.idLimit = func.instructionIdLimit;
    this.graph = new ValueGraph(func, listing.blockStarts, () => [
      ...func.arguments.map(() => undefined),
      ...listing.instructions,
    ]);
    this.addArguments();
    this.addInstructions();
  }

  get blocks(): readonly Block[] {
    return this.listing.blocks;
  }

  nodeOf(value: LlvmValue): number {
    if (value.kind === 'instruction')
      return (this.nodeById ??= this.numberInstructions())[value.id] ?? UNSEEN;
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

  inputOf(node: number, index: number): number {
    const { operandStarts, operands } = this.listing;
    const end = operandStarts[node + 1];
    const at = index + (index < 0 ? end : operandStarts[node]);
    return at >= operandStarts[node] && at < end ? operands[at] : -1;
  }

  addOperands(node: number): void {
    const { operandStarts, operands } = this.listing;
    for (let at = operandStarts[node]; at < operandStarts[node + 1]; at++) {
      this.graph.addUse(node, operands[at]);
    }
  }

  readersOf(node: number): readonly Instruction[] {
    const value =
      (this.graph.instructions[node] as LlvmInstruction | undefined) ?? this.func.arguments[node];
    const readers = value.users.flatMap((user) =>
      user.operands.filter((operand) => operand === value).map(() => user),
    );
    return readers.sort((a, b) => this.nodeOf(b) - this.nodeOf(a));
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
      this.graph.isValue[index] = 1;
      if (rule.kind === 'source') this.graph.sources.set(index, rule);
      else this.graph.roles[index] = Role.pinned;
    }
  }

  private addInstructions(): void {
    const { graph, listing, rules } = this;
    const takesSketch = (rules.sketch as unknown) === rules.instruction;
    for (let node = this.func.arguments.length; node < listing.size; node++) {
      const sketch = listing.sketch(node);
      if (sketch.type.kind !== 'void') graph.isValue[node] = 1;
      if (sketch.opcode === 'phi') {
        if (this.isMerge(node, sketch)) graph.roles[node] = Role.merge;
        this.addOperands(node);
      } else {
        if (sketch.isTerminator) graph.roles[node] = Role.branch;
        const rule = takesSketch ? rules.sketch?.(sketch) : undefined;
        graph.applyRule(node, rule ?? this.ruleFor(node), this);
      }
    }
  }

  private ruleFor(node: number): DivergenceRule {
    return this.rules.instruction(this.listing.instructions[node - this.func.arguments.length]);
  }

  private isMerge(node: number, phi: LlvmSketch): boolean {
    const incoming = phi.operands.map((value, index) => {
      const input = this.inputOf(node, index);
      if (input >= 0) return input === node ? 'self' : input;
      if (value.kind !== 'constant') return value;
      return value.form === 'undef' || value.form === 'poison' ? 'undefined' : value.ref;
    });
    return picksAmong(incoming, (value) => {
      if (typeof value === 'number') return value >= this.func.arguments.length;
      return typeof value !== 'string' && value.kind === 'instruction';
    });
  }

  private numberInstructions(): Int32Array {
    const nodeById = new Int32Array(this.idLimit).fill(-1);
    const first = this.func.arguments.length;
    this.listing.instructions.forEach(({ id }, place) => (nodeById[id] = first + place));
    return nodeById;
  }
}

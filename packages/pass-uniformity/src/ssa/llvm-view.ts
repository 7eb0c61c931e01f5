import type {
  Block,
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

/** What a finer analysis has found of one function. */
export interface Refinement {
  isUniformArgument(index: number): boolean;
  /** The values that decide whether the instruction is uniform, if not those that its rule names. */
  inputsOf(instruction: LlvmInstruction): readonly LlvmValue[] | undefined;
  /** Whether the phi's undefined inputs may be taken to equal the others. */
  fillsUndefined(phi: LlvmInstruction): boolean;
}

/** LLVM IR has one node for each row of its listing: the arguments, then the instructions. */
export class LlvmView implements SsaView {
  readonly graph: ValueGraph;
  private readonly listing: LlvmListing;
  private readonly idLimit: number;
  private nodeById: Int32Array | undefined = undefined;

  constructor(
    private readonly func: LlvmFunction,
    private readonly rules: DivergenceRules,
    private readonly refinement?: Refinement,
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
      const isSource = rule.kind === 'source' && !this.refinement?.isUniformArgument(index);
      if (isSource) this.graph.sources.set(index, rule);
      else this.graph.roles[index] = Role.pinned;
    }
  }

  private addInstructions(): void {
    const { graph, listing, rules, refinement } = this;
    const takesSketch = (rules.sketch as unknown) === rules.instruction;
    for (let node = this.func.arguments.length; node < listing.size; node++) {
      const sketch = listing.sketch(node);
      if (sketch.type.kind !== 'void') graph.isValue[node] = 1;
      const inputs = refinement?.inputsOf(this.instructionAt(node));
      if (inputs !== undefined) {
        for (const input of inputs) graph.addUse(node, this.nodeOf(input));
      } else if (sketch.opcode === 'phi') {
        if (this.isMerge(node, sketch)) graph.roles[node] = Role.merge;
        this.addOperands(node);
      } else {
        if (sketch.isTerminator) graph.roles[node] = Role.branch;
        const rule = takesSketch ? rules.sketch?.(sketch) : undefined;
        graph.applyRule(node, rule ?? rules.instruction(this.instructionAt(node)), this);
      }
    }
  }

  private instructionAt(node: number): LlvmInstruction {
    return this.listing.instructions[node - this.func.arguments.length];
  }

  private isMerge(node: number, phi: LlvmSketch): boolean {
    const incoming = phi.operands.map((value, index) => {
      const input = this.inputOf(node, index);
      if (input >= 0) return input === node ? 'self' : input;
      if (value.kind !== 'constant') return value;
      if (value.form !== 'undef' && value.form !== 'poison') return value.ref;
      return this.refinement?.fillsUndefined(this.instructionAt(node)) === false
        ? value.ref
        : 'undefined';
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

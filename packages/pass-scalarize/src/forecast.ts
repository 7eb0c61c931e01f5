import {
  findCycles,
  type CycleForest,
  type LlvmBlock,
  type LlvmInstruction,
  type LlvmLocal,
  type LlvmValue,
} from '@gpuc/ir';
import {
  reachableBlocks,
  readFor,
  uniformityAfter,
  type FunctionFacts,
  type Root,
} from './roots.js';
import { emptyWeb, hasGains, isWorthwhile, type Web } from './web.js';

/** How many steps of a condition are looked at, to see whether it changes within its loop. */
const DEEPEST_HOIST = 6;

/** What the compiler will make of a function once those roots are read from the first lane. */
export class Forecast {
  readonly webs: Web[];
  /** What becomes scalar, and the turned values that it is computed from. */
  readonly needed = new Set<LlvmValue>();
  /** The values that only the reads make uniform. */
  private readonly turned = new Set<LlvmValue>();
  /** Those of them that are in scalar registers. */
  private readonly scalars = new Set<LlvmValue>();
  private cycles: CycleForest | undefined;
  private readonly webOf = new Map<LlvmValue, Web>();

  constructor(
    private readonly facts: FunctionFacts,
    roots: readonly Root[],
    always: boolean,
  ) {
    const { func, usual, unit } = facts;
    const after = uniformityAfter(facts, roots);
    const instructions = reachableBlocks(func).flatMap((block) => block.instructions);
    for (const value of [...func.arguments, ...instructions]) {
      if (usual.isDivergent(value) && !after.isDivergent(value)) this.turned.add(value);
    }
    const reads = new Set(roots.filter((it) => it.operand === undefined).map((it) => it.value));
    const placed = unit.inScalarRegisters(func, {
      isUniform: (value) => !after.isDivergent(value),
      reads: new Map(roots.map(({ value, operand }) => [value, operand])),
    });
    for (const value of this.turned) if (placed.has(value)) this.scalars.add(value);

    this.webs = this.connect(roots);
    for (const instruction of instructions) {
      const web = this.webOf.get(instruction);
      if (web && !reads.has(instruction)) this.addSavings(instruction, web);
    }
    for (const value of this.scalars) {
      const web = this.webOf.get(value);
      if (web && 'users' in value) this.addUses(value, web, placed);
    }
    // A set's iterator also visits what is added on the way.
    for (const value of this.needed) {
      if (value.kind !== 'instruction' || reads.has(value)) continue;
      for (const operand of value.operands) if (this.turned.has(operand)) this.needed.add(operand);
    }
    let free = unit.spareRegisters;
    for (const web of this.webs) {
      web.isCrowded = web.registers > free;
      web.isChosen = always ? hasGains(web) : isWorthwhile(web);
      if (web.isChosen) free -= web.registers;
    }
  }

  /** Gives each root, and each turned value that one flows into, its web. */
  private connect(roots: readonly Root[]): Web[] {
    const { turned, webOf } = this;
    const keyOf = ({ value }: Root, read: LlvmValue): string =>
      `${value.kind === 'instruction' ? value.block.ref : ''} ${read.ref}`;
    const sharers = new Map<string, LlvmValue[]>();
    const sharersOf = new Map<LlvmValue, LlvmValue[]>();
    for (const root of roots) {
      const key = keyOf(root, readFor(root));
      const values = sharers.get(key) ?? [];
      sharers.set(key, values);
      values.push(root.value);
      sharersOf.set(root.value, values);
    }
    const webs: Web[] = [];
    for (const root of roots) {
      const web = webOf.get(root.value) ?? emptyWeb();
      if (web.roots.push(root) === 1) webs.push(web);
      if (sharersOf.get(root.value)?.[0] === root.value) {
        web.added += this.facts.unit.readCost(readFor(root)) ?? 0;
      }
      for (const pending: LlvmValue[] = [root.value]; pending.length > 0;) {
        const value = pending.pop();
        if (value === undefined || webOf.has(value)) continue;
        webOf.set(value, web);
        const operands = value.kind === 'instruction' ? value.operands : [];
        const users = 'users' in value && turned.has(value) ? value.users : [];
        for (const next of [...operands, ...users]) if (turned.has(next)) pending.push(next);
        const sharing = sharersOf.get(value) ?? [];
        for (const next of sharing[0] === value ? sharing : sharing.slice(0, 1)) pending.push(next);
      }
    }
    return webs;
  }

  private addSavings(instruction: LlvmInstruction, web: Web): void {
    const { unit } = this.facts;
    if (instruction.isTerminator && instruction.labels.length > 1) {
      web.branches++;
      if (this.isCarried(instruction)) web.added += unit.carriedConditionCost;
      this.needed.add(instruction);
    }
    if (!this.scalars.has(instruction)) return;
    web.saved += unit.vectorCost(instruction);
    if (instruction.opcode === 'load') {
      web.loads++;
      this.needed.add(instruction);
    }
    if (['load', 'phi'].includes(instruction.opcode))
      web.registers += unit.registersFor(instruction);
  }

  /** Whether the branch's condition is computed in another block, or will be hoisted to one. */
  private isCarried({ block, operands: [condition] }: LlvmInstruction): boolean {
    if (condition.type.bits !== 1) return false;
    if (condition.kind !== 'instruction' || condition.block !== block) return true;
    const cycles = (this.cycles ??= findCycles(this.facts.func.graph));
    const loop = cycles.innermost(block.index);
    const isInvariant = (value: LlvmValue, depth: number): boolean =>
      value.kind !== 'instruction' ||
      (loop !== undefined && !cycles.contains(loop, value.block.index)) ||
      (depth > 0 &&
        value.opcode !== 'phi' &&
        value.operands.every((it) => isInvariant(it, depth - 1)));
    return loop !== undefined && isInvariant(condition, DEEPEST_HOIST);
  }

  /** A value may have to be copied back for its users on the vector unit. */
  private addUses(value: LlvmLocal, web: Web, placed: ReadonlySet<LlvmValue>): void {
    const { unit } = this.facts;
    const blocks = new Set<LlvmBlock>();
    for (const user of value.users.filter((it) => !placed.has(it))) {
      const use = unit.useOf(user, value, (operand) => placed.has(operand));
      if (use === 'copied') blocks.add(user.block);
      if (use !== 'resource') continue;
      web.resources++;
      this.needed.add(value);
      web.saved += unit.registersFor(value);
    }
    web.added += blocks.size * unit.registersFor(value);
  }
}

import {
  createEmitter,
  debugSuffixOf,
  reversePostorder,
  type DivergenceRules,
  type Emitter,
  type LlvmBlock,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmLocal,
  type LlvmValue,
  type ScalarUnit,
} from '@gpuc/ir';
import { idleUsesOfIds, uniformityUnder, type Uniformity } from '@gpuc/pass-uniformity';

export interface FunctionFacts {
  readonly func: LlvmFunction;
  readonly unit: ScalarUnit;
  readonly rules: DivergenceRules;
  /** What the compiler can prove. */
  readonly usual: Uniformity;
  readonly finer: Uniformity;
}

/** A uniform value that the compiler would take for divergent even if it knew of all the others. */
export interface Root {
  readonly value: LlvmLocal;
  /**
   * Its one divergent operand, if that is read instead of the value itself. All lanes get the first
   * lane's result anyway, and this way the scalar unit computes it.
   */
  readonly operand?: number;
}

/** What goes to scalar registers for the root. */
export function readFor({ value, operand }: Root): LlvmValue {
  return value.kind === 'instruction' && operand !== undefined ? value.operands[operand] : value;
}

/** Each block after those that dominate it. No lane runs the rest. */
export function reachableBlocks(func: LlvmFunction): LlvmBlock[] {
  return reversePostorder(func.graph).map((index) => func.blocks[index]);
}

export function findRoots({ func, unit, rules, usual, finer }: FunctionFacts): Root[] {
  const rootAt = (value: LlvmLocal): Root | undefined => {
    if (!usual.isDivergent(value) || finer.isDivergent(value)) return undefined;
    if (value.kind === 'argument') return { value };
    if (value.opcode === 'phi' || value.isTerminator) return undefined;
    const divergent = [...value.operands.keys()].filter((at) => finer.isDivergentUse(value, at));
    if (divergent.length === 1 && unit.computes(value)) return { value, operand: divergent[0] };
    return divergent.length > 0 || rules.instruction(value).kind === 'source'
      ? { value }
      : undefined;
  };
  const roots = [
    ...func.arguments,
    ...reachableBlocks(func).flatMap(({ instructions }) => instructions),
  ]
    .flatMap((value) => rootAt(value) ?? [])
    .filter((root) => unit.readCost(readFor(root)) !== undefined);
  const finerRules = roots.length > 0 ? rules.finer?.() : undefined;
  // The compiler may fold such a value to a constant, but not through a read.
  const idle = finerRules && idleUsesOfIds(func, finerRules);
  return roots.filter(({ value }) => idle?.has(value) !== true);
}

/** What the compiler will prove once the reads are in. */
export function uniformityAfter(
  { func, rules }: FunctionFacts,
  roots: readonly Root[],
): Uniformity {
  const byValue = new Map<unknown, Root>(roots.map((root) => [root.value, root]));
  return uniformityUnder(func, {
    argument: (index) =>
      byValue.has(func.arguments[index]) ? { kind: 'uniform' } : rules.argument(index),
    instruction(instruction) {
      const root = byValue.get(instruction);
      if (root === undefined) return rules.instruction(instruction);
      if (root.operand === undefined) return { kind: 'uniform' };
      const indices = [...(instruction as LlvmInstruction).operands.keys()];
      return { kind: 'operands', only: indices.filter((index) => index !== root.operand) };
    },
  });
}

/**
 * Returns the number of reads. Roots in one block share that of an operand, so they must come in
 * order. In another block, other lanes may be on.
 */
export function insertReads(func: LlvmFunction, roots: readonly Root[], unit: ScalarUnit): number {
  const copies = new Map<string, LlvmValue>();
  const read = (value: LlvmValue, emitter: Emitter): LlvmValue => {
    const name = /^%[a-z_][\w.]*$/i.test(value.ref) ? `${value.ref.slice(1)}.first` : 'first';
    return unit.readFirstLane(emitter, { value, name });
  };
  const before = (place: LlvmInstruction, origin = place): Emitter =>
    createEmitter(func, debugSuffixOf(origin), (text) => func.insertBefore(place, text));

  for (const root of roots) {
    const { value, operand } = root;
    if (value.kind === 'instruction' && operand !== undefined) {
      const key = `${value.block.ref} ${readFor(root).ref}`;
      const copy = copies.get(key) ?? read(readFor(root), before(value));
      copies.set(key, copy);
      func.setOperand(value, operand, copy);
      continue;
    }
    const place = value.kind === 'argument' ? func.blocks[0].first : value.next;
    if (place === undefined) continue;
    const users = new Set(value.users);
    const copy = read(value, before(place, value.kind === 'instruction' ? value : place));
    copies.set(value.ref, copy);
    func.replaceUsesIf(value, copy, (user) => users.has(user));
  }
  return copies.size;
}

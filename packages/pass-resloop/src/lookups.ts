// A descriptor that is loaded from a table by a divergent index needs no comparing: the loop can
// run on the index, and repeat the lookup inside with the first lane's, as a scalar load.

import {
  debugSuffixOf,
  findCycles,
  type CycleForest,
  type LlvmFunction,
  type LlvmInstruction,
  type LlvmValue,
  type ResourceBackend,
  type Resources,
} from '@gpuc/ir';
import { isSameValue, type IsDivergent } from './values.js';

export interface Lookup {
  /** The divergent values from which the operands follow: indices, pointers, or operands themselves. */
  readonly keys: readonly LlvmValue[];
  /** What computes the operands from the keys and from uniform values, in order. */
  readonly steps: readonly LlvmInstruction[];
}

/** What may stand between a load and the descriptor that is made of it. */
const REPACKS = /^(bitcast|inttoptr|ptrtoint|(insert|extract)element|shufflevector|and|or)$/;
/** Address arithmetic that keeps different indices apart, so that the index needs no more trips. */
const KEEPS_APART = /^(getelementptr|[sz]ext|bitcast|inttoptr|ptrtoint|add|sub)$/;
const SCALES = /^(shl|mul)$/;
const DEEPEST = 5;

export class LookupFinder {
  private cycles: CycleForest | undefined;

  constructor(
    private readonly func: LlvmFunction,
    private readonly backend: ResourceBackend,
    private readonly isDivergent: IsDivergent,
  ) {}

  /** Undefined if none of the operands comes from a table. */
  find(operands: readonly LlvmValue[], access: LlvmInstruction): Lookup | undefined {
    const lookup = joined(operands.map((it) => this.loaded(it, access, 0) ?? itself(it)));
    return lookup.steps.length > 0 ? lookup : undefined;
  }

  private loaded(value: LlvmValue, access: LlvmInstruction, depth: number): Lookup | undefined {
    if (value.kind !== 'instruction' || depth === DEEPEST) return undefined;
    const isLoad = this.backend.isTableLoad(value);
    if (!(isLoad || REPACKS.test(value.opcode)) || !this.canRepeat(value, access)) return undefined;
    const parts = this.divergentOperands(value).map((operand) =>
      isLoad ? this.address(operand, access, 0) : this.loaded(operand, access, depth + 1),
    );
    const isFound = parts.length > 0 && parts.every((part) => part !== undefined);
    return isFound ? joined(parts, value) : undefined;
  }

  /** Goes back from an address for as long as that leads to a narrower key. */
  private address(value: LlvmValue, access: LlvmInstruction, depth: number): Lookup | undefined {
    const width = this.backend.registersFor(value);
    if (width === undefined) return undefined;
    if (width === 1 || depth === DEEPEST || value.kind !== 'instruction') return itself(value);
    const isScaled = SCALES.test(value.opcode) && value.operands[1].kind === 'constant';
    if (!(isScaled || KEEPS_APART.test(value.opcode)) || !this.canRepeat(value, access))
      return itself(value);
    const divergent = this.divergentOperands(value);
    const inner = divergent.length === 1 && this.address(divergent[0], access, depth + 1);
    return inner ? joined([inner], value) : itself(value);
  }

  private divergentOperands(step: LlvmInstruction): LlvmValue[] {
    return step.operands.filter((_, index) => this.isDivergent(step, index));
  }

  /** After a loop, lanes may disagree on what was uniform inside it. */
  private canRepeat(step: LlvmInstruction, access: LlvmInstruction): boolean {
    if (step.block === access.block) return true;
    const cycles = (this.cycles ??= findCycles(this.func.graph));
    const cycle = cycles.innermost(step.block.index);
    return cycle === undefined || cycles.contains(cycle, access.block.index);
  }
}

function itself(value: LlvmValue): Lookup {
  return { keys: [value], steps: [] };
}

function joined(parts: readonly Lookup[], ...last: LlvmInstruction[]): Lookup {
  return {
    keys: distinct(parts.flatMap(({ keys }) => keys)),
    steps: [...new Set([...parts.flatMap(({ steps }) => steps), ...last])],
  };
}

export function distinct(values: readonly LlvmValue[]): LlvmValue[] {
  return values.filter((value, at) => values.findIndex((it) => isSameValue(it, value)) === at);
}

/** Gives the first lane's operands by reading its keys and repeating the steps. */
export function lookupReader(
  backend: ResourceBackend,
  lookup: Lookup | undefined,
): Resources['firstLaneReader'] {
  if (lookup === undefined) return (before, operands) => backend.keyReader(before, operands);
  const { keys, steps } = lookup;
  return (before, operands) => {
    const readKeys = backend.keyReader(
      before,
      keys.map((value) => ({ value, name: 'first.key' })),
    );
    return (check) => {
      const { values, ...tests } = readKeys(check);
      const copies = new Map<LlvmValue, LlvmValue>();
      const inFirstLane = (value: LlvmValue): LlvmValue =>
        copies.get(value) ?? values[keys.findIndex((key) => isSameValue(key, value))] ?? value;
      for (const step of steps) {
        const spellings = new Map(step.operands.map((it, index) => [index, inFirstLane(it).ref]));
        const text = step.textWith(spellings).replace(debugSuffixOf(step), '');
        copies.set(step, check.emit(text, operands.find(({ value }) => value === step)?.name));
      }
      return { values: operands.map(({ value }) => inFirstLane(value)), ...tests };
    };
  };
}

/** Removes what only the accesses needed, once their loop has its own copy. */
export function eraseUnusedSteps(func: LlvmFunction, { steps }: Lookup): void {
  for (const step of steps.toReversed()) {
    if (step.users.length > 0) continue;
    func.replaceAllUses(step, 'undef'); // Debug records may still name it.
    func.erase(step);
  }
}

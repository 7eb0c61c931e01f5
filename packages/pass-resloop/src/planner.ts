import type { LlvmFunction, LlvmValue, ResourceBackend } from '@gpuc/ir';
import { divergentValues, type Group } from './groups.js';
import { distinct, LookupFinder, type Lookup } from './lookups.js';
import type { IsDivergent } from './values.js';

export interface Plan {
  readonly group: Group;
  /** Set if the loop runs on the keys of a lookup, and not on the operands. */
  readonly lookup?: Lookup | undefined;
  /** Why the group gets no loop. */
  readonly refusal?: string;
}

interface Setting {
  readonly isDivergent: IsDivergent;
  readonly checks: number;
  readonly hasTokens: boolean;
}

/** A scalar load and the wait for it. */
const LOAD_SIZE = 2;
/** Arithmetic on an address takes an instruction for each half. */
const STEP_SIZE = 2;

/** Chooses the shortest of a loop on the operands, a loop on their index, and the compiler's own loops. */
export class Planner {
  private readonly lookups: LookupFinder;

  constructor(
    private readonly func: LlvmFunction,
    private readonly backend: ResourceBackend,
    private readonly setting: Setting,
  ) {
    this.lookups = new LookupFinder(func, backend, setting.isDivergent);
  }

  plan(group: Group): Plan {
    const [first] = group.members;
    const operands = distinct(divergentValues(first));
    const found = this.lookups.find(operands, first.instruction);
    const direct = this.sizeOf(group, operands);
    const indexed = found ? this.sizeOf(group, found.keys) + this.addedBy(found, group) : Infinity;
    const lookup = indexed < direct ? found : undefined;
    const refusal = this.whyNot(Math.min(direct, indexed), this.compilerSize(group));
    return refusal === undefined ? { group, lookup } : { group, refusal };
  }

  private whyNot(size: number, compilerSize: number): string | undefined {
    if (compilerSize === Infinity) return undefined;
    if (this.setting.hasTokens) return 'the function uses convergence tokens';
    if (this.func.attributes.has('optnone')) return 'the function is not optimised';
    return size <= compilerSize
      ? undefined
      : `that takes about ${compilerSize} instructions, and one built here up to ${size}`;
  }

  /** Infinite if the compiler would not serve every lane. */
  private compilerSize({ members }: Group): number {
    const { isDivergent } = this.setting;
    const sizes = members.map(({ instruction }) =>
      this.backend.ownLoopSize(instruction, (index) => isDivergent(instruction, index)),
    );
    return sizes.reduce<number>((sum, size) => sum + (size ?? Infinity), 0);
  }

  private sizeOf({ body, members }: Group, keys: readonly LlvmValue[]): number {
    const { checks } = this.setting;
    // Arithmetic that stays before the loop no longer folds into an access's offset.
    const unfolded = members.filter(({ instruction }) => instruction.operands.some(addsConstant));
    return this.backend.loopSize(keys, checks) + unfolded.length + (checks - 1) * body.size;
  }

  /** Steps that only this group needs move into the loop; if others need them, they are repeated. */
  private addedBy({ steps }: Lookup, { body }: Group): number {
    const moved = new Set(body);
    let size = 0;
    for (const step of steps.toReversed()) {
      if (step.users.every((user) => moved.has(user))) moved.add(step);
      const copies = this.setting.checks - (moved.has(step) ? 1 : 0);
      size += copies * (step.opcode === 'load' ? LOAD_SIZE : STEP_SIZE);
    }
    return size;
  }
}

function addsConstant(value: LlvmValue): boolean {
  if (value.kind !== 'instruction' || !['add', 'or'].includes(value.opcode)) return false;
  return value.operands.some(({ kind }) => kind === 'constant');
}

// What the walk of the code knows of scalar registers, and how such knowledge combines.
import type { CodeInstruction } from '../code/instruction.js';
import type { LabelTerms } from './expressions.js';

/** An operand that spells a distance in the code as a number, which edits must keep right. */
export interface Holder {
  readonly instruction: CodeInstruction;
  readonly operand: number;
  /** The bytes that the distance grows by when the operand grows by one; 0 if it is a register. */
  readonly unit: number;
}

/** What a scalar register may hold. Of a 64-bit address, only the low half is followed. */
export type Tracked =
  /** Item indices; a fraction stands for bytes into the item. `link` marks those that a call left to return to. */
  | { readonly kind: 'addresses'; readonly indices: ReadonlySet<number>; readonly link: boolean }
  /** A symbol's address, which the linker will fill in. */
  | { readonly kind: 'symbol'; readonly name: string }
  /** The address of a symbol's entry in the global offset table. */
  | { readonly kind: 'table-entry'; readonly name: string }
  | Constant;

interface Constant {
  readonly kind: 'constant';
  readonly value: number;
  /**
   * `difference`: of two labels. `relative`: a label, which counts from its own literal.
   * `selected`: a value of the tracker's `selector`, which no one operand spells.
   */
  readonly basis: 'number' | 'difference' | 'relative' | 'selected';
  readonly holder: Holder | undefined;
  readonly labels?: LabelTerms;
}

/** By register number. A register that is missing may hold anything. */
export type Registers = ReadonlyMap<number, Tracked>;

export const NOTHING_KNOWN: Registers = new Map();

export function addressesOf(indices: readonly number[]): Tracked & { kind: 'addresses' } {
  return { kind: 'addresses', indices: new Set(indices), link: false };
}

export function selection(value: number): Constant {
  return { kind: 'constant', value, basis: 'selected', holder: undefined };
}

export function negate({ value, basis, holder, labels }: Constant): Constant {
  return {
    kind: 'constant',
    value: -value,
    basis,
    holder: holder && { ...holder, unit: -holder.unit },
    labels: basis === 'difference' ? { plus: labels?.minus, minus: labels?.plus } : labels,
  };
}

/** Of two numbers the larger is taken for the distance; beside a label, the number is the addend. */
export function sumOf(a: Constant, b: Constant): Constant | undefined {
  if (a.basis !== 'number' && b.basis !== 'number') return undefined;
  const basis = a.basis === 'number' ? b.basis : a.basis;
  const first = basis === 'number' ? Math.abs(a.value) >= Math.abs(b.value) : a.basis === 'number';
  const other = first ? b : a;
  // An addend can make up only for the distance to the literal in its own instruction.
  const apart = basis === 'relative' && a.holder?.instruction !== b.holder?.instruction;
  const { holder } = apart ? other : first ? a : b;
  return {
    kind: 'constant',
    value: (a.value + b.value) | 0,
    basis,
    holder,
    labels: a.labels ?? b.labels,
  };
}

/** What holds on both paths; `current` itself if that is no change. */
export function joinRegisters(
  current: Registers,
  incoming: Registers,
  lenient: boolean,
): Registers {
  if (current === incoming) return current;
  let joined: Map<number, Tracked> | undefined;
  for (const [register, value] of current) {
    const other = incoming.get(register);
    const both = other === undefined ? undefined : joinValues(value, other);
    if (both === value || (both === undefined && lenient)) continue;
    joined ??= new Map(current);
    if (both === undefined) joined.delete(register);
    else joined.set(register, both);
  }
  return joined?.size === 0 ? NOTHING_KNOWN : (joined ?? current);
}

function joinValues(a: Tracked, b: Tracked): Tracked | undefined {
  if (a === b) return a;
  if (a.kind === 'symbol' || a.kind === 'table-entry')
    return b.kind === a.kind && a.name === b.name ? a : undefined;
  if (a.kind === 'constant') {
    const same = b.kind === 'constant' && a.holder?.instruction === b.holder?.instruction;
    return same && a.value === b.value ? a : undefined;
  }
  if (b.kind !== 'addresses') return undefined;
  const indices = new Set([...a.indices, ...b.indices]);
  return indices.size === a.indices.size
    ? a
    : { kind: 'addresses', indices, link: a.link && b.link };
}

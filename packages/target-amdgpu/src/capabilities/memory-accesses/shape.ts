import type { MemoryAccess, MergeClass, MergeForm, MirOperand } from '@gpuc/ir';

/** An access that matched a `Shape`. */
export interface ShapedAccess extends MemoryAccess {
  readonly shape: Shape;
  /** Its explicit operands after the `=`. */
  readonly sources: readonly MirOperand[];
  /** The register that it loads or stores. */
  readonly data: MirOperand;
}

/** What the operands of one instruction say, beyond its shape. */
export interface Reading {
  readonly offset: number;
  readonly size: number;
  /** By default, the immediates after the offset. */
  readonly settings?: string;
  readonly objection?: string;
  /** Set where its offset can't be compared with other accesses'. */
  readonly isOpaque?: boolean;
}

export interface Merging {
  readonly class: MergeClass;
  readonly form: MergeForm;
  /** The alignment that the address must be known to have, if the merged access needs more. */
  readonly alignment?: number;
}

/**
 * The layout of one opcode's sources: address operands, with a store's data among them, then an
 * offset, then immediate settings.
 */
export interface Shape {
  /** Names the way that its address operands make an address. */
  readonly addressing: string;
  /** -1 for a load. */
  readonly dataIndex: number;
  /** Set where not all that stands before the offset is the address or the data. */
  readonly addressCount?: number;
  /** -1 where it is the first immediate. */
  readonly offsetIndex: number;
  /** How many immediates follow the offset, at least. */
  readonly settingCount: number;
  /** The number of registers that it loads or stores. */
  readonly dwords: number;
  readonly merging: Merging | undefined;
  /** `values` holds the offset and the settings. */
  read(values: readonly number[]): Reading;
}

/** Recognises the opcodes of one family. */
export type ShapeFinder = (opcode: string) => Shape | undefined;

/** The size part of a vector memory opcode, such as `UBYTE` or `DWORDX3`. */
export const WIDTH = String.raw`([US]?BYTE|[US]?SHORT|DWORD(?:X[234])?)`;

export function bytesOf(width: string): number {
  if (width.startsWith('DWORD')) return 4 * Number(width.slice('DWORDX'.length) || 1);
  return width.endsWith('BYTE') ? 1 : 2;
}

export function spellDwords(count: number): string {
  return count === 1 ? 'DWORD' : `DWORDX${count}`;
}

export function dwordsOf(parts: readonly ShapedAccess[]): number {
  return parts.reduce((sum, part) => sum + part.shape.dwords, 0);
}

export function misalignment(offset: number, size: number): string | undefined {
  return offset % size === 0 ? undefined : `its offset is not a multiple of ${size}`;
}

/** From gfx1250, a cache policy bit multiplies the offset register by the size of the access. */
export function scaledReading(offset: number, size: number, policy: number): Reading {
  return (policy & 0x800) === 0
    ? { offset, size, objection: misalignment(offset, 4) }
    : { offset, size, objection: 'its offset is scaled by its size', isOpaque: true };
}

/** Gives one form for each key, so that opcodes of different widths share theirs. */
export function formCache(): (key: string, create: () => MergeForm) => MergeForm {
  const forms = new Map<string, MergeForm>();
  return (key, create) => {
    const form = forms.get(key) ?? create();
    forms.set(key, form);
    return form;
  };
}

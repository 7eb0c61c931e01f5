import type {
  MemoryAccess,
  MemoryAccesses,
  MemorySpace,
  MirFunction,
  MirMemoryOperand,
  MirPointer,
} from '@gpuc/ir';
import {
  AliasScopes,
  areDistinct,
  displacementOf,
  objectOf,
  type Displacement,
  type MemoryObject,
} from './objects.js';
import { TypeTags } from './type-tags.js';

/** Constant memory is part of global memory. */
const SPACE_BITS: Record<MemorySpace, number> = {
  global: 1,
  constant: 1,
  local: 2,
  region: 4,
  private: 8,
};

function bitsOf(spaces: readonly MemorySpace[]): number {
  let bits = 0;
  for (const space of spaces) bits |= SPACE_BITS[space];
  return bits;
}

/** Decides whether two accesses of one lane may be swapped. Cheap evidence is tried first. */
export class AliasAnalysis {
  private readonly scopes: AliasScopes;
  private readonly types: TypeTags;
  private readonly displacements = new Map<string, Displacement | undefined>();
  private readonly objects = new Map<string, MemoryObject | undefined>();

  constructor(
    private readonly func: MirFunction,
    private readonly memory: MemoryAccesses,
  ) {
    this.scopes = new AliasScopes(func);
    this.types = new TypeTags(func);
  }

  conflict(a: MemoryAccess, b: MemoryAccess): boolean {
    if (!a.stores && !b.stores) return false;
    if (a.address === b.address && a.isExact && b.isExact) {
      return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
    }
    if ((bitsOf(a.spaces) & bitsOf(b.spaces)) === 0) return false;
    if (!isDescribed(a) || !isDescribed(b)) return true;
    for (const first of a.instruction.memoryOperands) {
      for (const second of b.instruction.memoryOperands) {
        if ((this.reach(a, first) & this.reach(b, second)) === 0) continue;
        if (this.operandsConflict(a, first, b, second)) return true;
      }
    }
    return false;
  }

  /** An address space that contradicts the opcode is not believed. */
  private reach(access: MemoryAccess, operand: MirMemoryOperand): number {
    const possible = bitsOf(access.spaces);
    const stated = this.memory.spacesOf(operand.addressSpace);
    return (stated && possible & bitsOf(stated)) || possible;
  }

  private operandsConflict(
    first: MemoryAccess,
    a: MirMemoryOperand,
    second: MemoryAccess,
    b: MirMemoryOperand,
  ): boolean {
    if (!a.stores && !b.stores) return false;
    if ((a.isInvariant && !a.stores) || (b.isInvariant && !b.stores)) return false;
    if (this.scopesExclude(a, b) || this.scopesExclude(b, a)) return false;
    if (a.pointer === undefined || b.pointer === undefined) return true;
    const areLinear = isLinear(first, a) && isLinear(second, b);
    const distance = areLinear ? this.distance(a.pointer, b.pointer) : undefined;
    if (distance !== undefined) {
      const start = distance + b.offset;
      return a.offset < start + (b.size ?? Infinity) && start < a.offset + (a.size ?? Infinity);
    }
    if (a.pointer.text === b.pointer.text) return true;
    if (areDistinct(this.objectOf(a.pointer), this.objectOf(b.pointer))) return false;
    return !this.types.exclude(a.metadata.get('tbaa'), b.metadata.get('tbaa'));
  }

  /** How many bytes `to` lies beyond `from`, if that is a constant. */
  private distance(from: MirPointer, to: MirPointer): number | undefined {
    if (from.text === to.text) return 0;
    const [a, b] = [this.displacementOf(from), this.displacementOf(to)];
    return a !== undefined && a.base === b?.base ? b.bytes - a.bytes : undefined;
  }

  private displacementOf(pointer: MirPointer): Displacement | undefined {
    if (!this.displacements.has(pointer.text))
      this.displacements.set(pointer.text, displacementOf(this.func, pointer));
    return this.displacements.get(pointer.text);
  }

  private scopesExclude(a: MirMemoryOperand, b: MirMemoryOperand): boolean {
    return this.scopes.excludes(a.metadata.get('alias.scope'), b.metadata.get('noalias'));
  }

  private objectOf(pointer: MirPointer): MemoryObject | undefined {
    if (!this.objects.has(pointer.text))
      this.objects.set(pointer.text, objectOf(this.func, pointer));
    return this.objects.get(pointer.text);
  }
}

/** Whether the memory operands account for all that the instruction does. */
function isDescribed({
  instruction: { memoryOperands },
  loads,
  stores,
  spaces,
}: MemoryAccess): boolean {
  const isTransfer = loads && stores && spaces.includes('local') && spaces.includes('global');
  if (isTransfer && memoryOperands.length < 2) return false;
  return (
    (!loads || memoryOperands.some((operand) => operand.loads)) &&
    (!stores || memoryOperands.some((operand) => operand.stores))
  );
}

/** Whether the operand says which bytes are touched; `poison` stands for any address. */
function isLinear({ hasPointer }: MemoryAccess, { pointer }: MirMemoryOperand): boolean {
  return hasPointer && (pointer?.kind === 'local' || pointer?.kind === 'global');
}

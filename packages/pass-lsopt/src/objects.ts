// What the embedded IR knows of the pointers in memory operands.
import {
  integerOf,
  isMetadataNode,
  type LlvmGlobal,
  type LlvmMetadataNode,
  type LlvmValue,
  type MirFunction,
  type MirPointer,
} from '@gpuc/ir';

/** The allocation that a pointer points into. */
export interface MemoryObject {
  readonly identity: unknown;
  /**
   * Two `global`s never overlap. An `exclusive` one, such as a `noalias` argument or a stack slot,
   * overlaps no other object of any kind. A plain `argument` may point at a global or another one.
   */
  readonly kind: 'global' | 'exclusive' | 'argument';
}

const KEEPS_OBJECT = ['getelementptr', 'bitcast', 'addrspacecast'];
const MAX_STEPS = 32;

export function objectOf(func: MirFunction, pointer: MirPointer): MemoryObject | undefined {
  const { ir } = func.module;
  switch (pointer.kind) {
    case 'local':
      return underlyingObject(func.irFunction?.value(pointer.name));
    case 'global':
      return globalObject(ir?.global(pointer.name));
    case 'constant': {
      const names = /inttoptr|ptrtoint|select/.test(pointer.name)
        ? []
        : pointer.name.match(/@[-\w$.]*/g);
      return names?.length === 1 ? globalObject(ir?.global(names[0].slice(1))) : undefined;
    }
    default:
      return undefined;
  }
}

export function areDistinct(a: MemoryObject | undefined, b: MemoryObject | undefined): boolean {
  if (a === undefined || b === undefined || a.identity === b.identity) return false;
  return (
    a.kind === 'exclusive' || b.kind === 'exclusive' || (a.kind === 'global' && b.kind === 'global')
  );
}

/** Undefined unless every way through phis and selects leads to one object. */
function underlyingObject(pointer: LlvmValue | undefined): MemoryObject | undefined {
  const reached = new Set(pointer && [pointer]);
  let origin: LlvmValue | undefined;
  for (const value of reached) {
    const sources = sourcesOf(value);
    for (const source of sources ?? []) reached.add(source);
    if (reached.size > MAX_STEPS || (sources === undefined && origin !== undefined))
      return undefined;
    if (sources === undefined) origin = value;
  }
  if (origin?.kind === 'global') return globalObject(origin);
  if (origin?.kind === 'argument') {
    return { identity: origin, kind: origin.attributes.has('noalias') ? 'exclusive' : 'argument' };
  }
  const isSlot = origin?.kind === 'instruction' && origin.opcode === 'alloca';
  return isSlot ? { identity: origin, kind: 'exclusive' } : undefined;
}

/** The pointers that a value is derived from, if it points into the same object as one of them. */
function sourcesOf(value: LlvmValue): readonly LlvmValue[] | undefined {
  if (value.kind !== 'instruction' && value.kind !== 'constant') return undefined;
  if (KEEPS_OBJECT.includes(value.opcode ?? '')) return value.operands.slice(0, 1);
  if (value.opcode === 'select') return value.operands.slice(1);
  return value.opcode === 'phi' ? value.operands : undefined;
}

/** A pointer as another one plus a number of bytes. */
export interface Displacement {
  readonly base: LlvmValue;
  readonly bytes: number;
}

export function displacementOf(func: MirFunction, pointer: MirPointer): Displacement | undefined {
  let base: LlvmValue | undefined;
  if (pointer.kind === 'local') base = func.irFunction?.value(pointer.name);
  else if (pointer.kind === 'global') base = func.module.ir?.global(pointer.name);
  let bytes = 0;
  for (let step = 0; step < MAX_STEPS; step++) {
    if (base?.kind !== 'instruction' && base?.kind !== 'constant') break;
    if (base.opcode !== 'getelementptr' || base.operands.length !== 2) break;
    const [source, index] = base.operands;
    const size = (base.elementType?.bits ?? 0) / 8;
    const count = integerOf(index) ?? Infinity;
    // Small enough that the sum can't wrap round a 32-bit address space.
    if (![1, 2, 4, 8].includes(size) || index.type.bits < 32 || Math.abs(count) > 2 ** 22) break;
    bytes += size * count;
    base = source;
  }
  return base && { base, bytes };
}

/** Arrays of no size stand for memory that is sized at launch, and all start at one address. */
function globalObject(global: LlvmGlobal | undefined): MemoryObject | undefined {
  if (global?.form !== 'variable' || /\[0 x |\{\s*\}/.test(global.valueType.text)) return undefined;
  return { identity: global, kind: 'global' };
}

/** Answers from `!alias.scope` and `!noalias` lists, each pair once. */
export class AliasScopes {
  private readonly answers = new Map<string, boolean>();

  constructor(private readonly func: MirFunction) {}

  /** Whether, in some domain, all of one access's scopes are among those that another avoids. */
  excludes(scopes: string | undefined, avoided: string | undefined): boolean {
    if (scopes === undefined || avoided === undefined) return false;
    const key = scopes + avoided;
    let answer = this.answers.get(key);
    if (answer === undefined) {
      const own = this.listOf(scopes);
      const others = new Set(this.listOf(avoided));
      answer = own.some(({ operands: [, domain] }) => {
        const inDomain = own.filter((scope) => scope.operands[1] === domain);
        return isMetadataNode(domain) && inDomain.every((scope) => others.has(scope));
      });
      this.answers.set(key, answer);
    }
    return answer;
  }

  private listOf(ref: string): LlvmMetadataNode[] {
    const list = /^!\d+$/.test(ref)
      ? this.func.module.ir?.metadataNode(Number(ref.slice(1)))
      : undefined;
    return list?.operands.filter(isMetadataNode) ?? [];
  }
}

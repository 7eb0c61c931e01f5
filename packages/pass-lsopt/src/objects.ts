// What the embedded IR knows of the pointers in memory operands.
import {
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

function underlyingObject(pointer: LlvmValue | undefined): MemoryObject | undefined {
  let value = pointer;
  for (let step = 0; step < MAX_STEPS && value !== undefined; step++) {
    if (value.kind === 'global') return globalObject(value);
    if (value.kind === 'argument') {
      return { identity: value, kind: value.attributes.has('noalias') ? 'exclusive' : 'argument' };
    }
    if (value.kind !== 'instruction' && value.kind !== 'constant') return undefined;
    if (value.opcode === 'alloca') return { identity: value, kind: 'exclusive' };
    value = KEEPS_OBJECT.includes(value.opcode ?? '') ? value.operands[0] : undefined;
  }
  return undefined;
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

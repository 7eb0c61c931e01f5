import { spell, type Name } from '../syntax/names.js';
import type { LlvmConstant, LlvmType, LlvmTypeKind } from '../types.js';

export class TypeNode implements LlvmType {
  bits = 0;
  addressSpace = 0;
  length = 0;
  element: TypeNode | undefined = undefined;
  members: readonly TypeNode[] = [];
  name: string | undefined = undefined;
  isPacked = false;
  isVariadic = false;
  isScalable = false;
  depth = 0;
  /** Its text with every pointer opaque; types that share it are one type to LLVM 15 and later. */
  shape: string;
  /** Its scalar constants, by their spelling. */
  readonly literals = new Map<string, LlvmConstant>();
  readonly vectors = new Map<number, TypeNode>();

  constructor(
    public kind: LlvmTypeKind,
    readonly text: string,
  ) {
    this.shape = text;
  }
}

const FLOAT_BITS: Readonly<Record<string, number | undefined>> = {
  half: 16,
  bfloat: 16,
  float: 32,
  double: 64,
  x86_fp80: 80,
  fp128: 128,
  ppc_fp128: 128,
};

/** Makes each type once. */
export class TypeTable {
  private readonly byText = new Map<string, TypeNode>();
  private readonly opaquePointers = new Map<number, TypeNode>();
  readonly void = this.simple('void');
  readonly boolean = this.simple('i1');
  readonly token = this.simple('token');
  hasTypedPointers = false;

  get hasOpaquePointers(): boolean {
    return this.opaquePointers.size > 0;
  }

  /** A type that one word spells, or a `target(...)`. */
  simple(text: string): TypeNode {
    const floatBits = FLOAT_BITS[text];
    if (floatBits !== undefined) return this.intern('float', text, { bits: floatBits });
    if (/^i\d+$/.test(text)) {
      const bits = Number(text.slice(1));
      return this.intern('integer', `i${bits}`, { bits });
    }
    const isOwnKind =
      text === 'void' || text === 'label' || text === 'metadata' || text === 'token';
    return this.intern(isOwnKind ? text : 'other', text, {});
  }

  /** Opaque until its definition is read. */
  named(name: Name): TypeNode {
    return this.intern('other', `%${spell(name)}`, { name: String(name) });
  }

  opaquePointer(addressSpace: number): TypeNode {
    let type = this.opaquePointers.get(addressSpace);
    if (type === undefined) {
      type = this.intern('pointer', `ptr${spaceSuffix(addressSpace)}`, { addressSpace });
      this.opaquePointers.set(addressSpace, type);
    }
    return type;
  }

  typedPointer(element: TypeNode, addressSpace: number): TypeNode {
    const suffix = spaceSuffix(addressSpace);
    const fields = { element, addressSpace, shape: `ptr${suffix}` };
    this.hasTypedPointers = true;
    return this.intern('pointer', `${element.text}${suffix}*`, fields);
  }

  /** A pointer in the style of the module. */
  pointer(element: TypeNode, addressSpace: number): TypeNode {
    return this.hasTypedPointers
      ? this.typedPointer(element, addressSpace)
      : this.opaquePointer(addressSpace);
  }

  vector(element: TypeNode, length: number, isScalable: boolean): TypeNode {
    const key = isScalable ? -length : length;
    let type = element.vectors.get(key);
    if (type === undefined) {
      const { addressSpace } = element;
      const write = (inner: string): string =>
        `<${isScalable ? 'vscale x ' : ''}${length} x ${inner}>`;
      const fields = { element, length, isScalable, addressSpace, shape: write(element.shape) };
      type = this.intern('vector', write(element.text), fields);
      element.vectors.set(key, type);
    }
    return type;
  }

  /** `scalar`, or a vector of it if `model` is a vector. */
  shapedLike(model: LlvmType, scalar: TypeNode): TypeNode {
    return model.kind === 'vector' ? this.vector(scalar, model.length, model.isScalable) : scalar;
  }

  array(element: TypeNode, length: number): TypeNode {
    const fields = { element, length, shape: `[${length} x ${element.shape}]` };
    return this.intern('array', `[${length} x ${element.text}]`, fields);
  }

  struct(members: readonly TypeNode[], isPacked: boolean): TypeNode {
    const write = (part: 'text' | 'shape'): string => {
      const body = members.length === 0 ? '{}' : `{ ${members.map((m) => m[part]).join(', ')} }`;
      return isPacked ? `<${body}>` : body;
    };
    return this.intern('struct', write('text'), { members, isPacked, shape: write('shape') });
  }

  function(element: TypeNode, members: readonly TypeNode[], isVariadic: boolean): TypeNode {
    const write = (part: 'text' | 'shape'): string => {
      const parameters = members.map((member) => member[part]);
      if (isVariadic) parameters.push('...');
      return `${element[part]} (${parameters.join(', ')})`;
    };
    const text = write('text');
    return (
      this.byText.get(text) ??
      this.intern('function', text, { element, members, isVariadic, shape: write('shape') })
    );
  }

  private intern(kind: LlvmTypeKind, text: string, fields: Partial<TypeNode>): TypeNode {
    let type = this.byText.get(text);
    if (type === undefined) {
      type = Object.assign(new TypeNode(kind, text), fields);
      const deepest = (depth: number, member: TypeNode): number => Math.max(depth, member.depth);
      type.depth = 1 + type.members.reduce(deepest, type.element?.depth ?? 0);
      this.byText.set(text, type);
    }
    return type;
  }
}

export function sameType(a: LlvmType, b: LlvmType): boolean {
  return a === b || (a as TypeNode).shape === (b as TypeNode).shape;
}

export function scalarOf<Type extends LlvmType>(type: Type): Type {
  return type.kind === 'vector' ? (type.element as Type) : type;
}

/** The type of an aggregate's member, if it has that member. */
export function memberOf<Type extends LlvmType>(type: Type, index: number): Type | undefined {
  if (type.kind === 'struct') return type.members[index] as Type | undefined;
  return type.kind === 'array' && index < type.length ? (type.element as Type) : undefined;
}

function spaceSuffix(addressSpace: number): string {
  return addressSpace === 0 ? '' : ` addrspace(${addressSpace})`;
}

import {
  integerOf,
  type LlvmInstruction,
  type LlvmValue,
  type ResourceAccess,
  type ScalarOperand,
} from '@gpuc/ir';

const BUFFER =
  /^llvm\.amdgcn\.(raw|struct)\.(?:ptr\.)?(atomic\.)?t?buffer\.(load(?:\.async)?\.lds|load|store|atomic\.cmpswap|atomic)\b/;
const SCALAR_BUFFER = /^llvm\.amdgcn\.s\.buffer\.(load|prefetch)\b/;
const IMAGE = /^llvm\.amdgcn\.image\.(\w+)/;
/** Samples that are given their level of detail or their derivatives. */
const EXPLICIT_DETAIL = /\.(l|lz|d|cd)\./;

/** The bit of the cache policy, the last operand, that makes an access volatile. */
const VOLATILE_BIT = 1 << 31;

const DESCRIPTOR = { role: 'descriptor', name: 'first.descriptor' };
const SAMPLER = { role: 'sampler', name: 'first.sampler' };
export const SCALAR_OFFSET = { role: 'scalar offset', name: 'first.soffset' };

type Kind = ResourceAccess['kind'];

/** The descriptor's index and, in the raw form, the scalar offset's; `struct` adds an index before it. */
type BufferLayout = readonly [kind: Kind, descriptor: number, scalarOffset: number];

const BUFFER_LAYOUTS: Readonly<Record<string, BufferLayout>> = {
  load: ['load', 0, 2],
  store: ['store', 1, 3],
  atomic: ['atomic', 1, 3],
  'atomic.cmpswap': ['atomic', 2, 4],
  // These write local memory.
  'load.lds': ['store', 0, 4],
  'load.async.lds': ['store', 0, 4],
};

const IMAGE_KINDS: Readonly<Record<string, Kind | undefined>> = {
  load: 'load',
  msaa: 'load',
  getresinfo: 'load',
  store: 'store',
  atomic: 'atomic',
  sample: 'sample',
  gather4: 'sample',
  getlod: 'sample',
};

export function describeAccess(call: LlvmInstruction): ResourceAccess | undefined {
  const { calleeName: name } = call;
  if (!name?.startsWith('llvm.amdgcn.')) return undefined;
  const given = call.arguments;
  const access = describeBuffer(name, given) ?? describeImage(name, given);
  const fits = ({ index }: ScalarOperand): boolean => dwordsIn(given[index]) !== undefined;
  return access?.operands.every(fits) ? access : undefined;
}

/** How many scalar registers hold the value, if it is of a type that they can hold. */
export function dwordsIn(value: LlvmValue | undefined): number | undefined {
  const type = value?.type;
  if (type?.kind === 'pointer') return type.addressSpace === 8 ? 4 : undefined;
  if (type?.kind === 'vector') return type.element?.text === 'i32' ? type.length : undefined;
  return type?.text === 'i32' ? 1 : undefined;
}

export function isScalarBufferLoad({ calleeName = '' }: LlvmInstruction): boolean {
  return SCALAR_BUFFER.exec(calleeName)?.[1] === 'load';
}

function describeBuffer(name: string, given: readonly LlvmValue[]): ResourceAccess | undefined {
  // A scalar load's divergent offset needs no loop: LLVM makes it a vector load.
  if (SCALAR_BUFFER.test(name)) return plainAccess('load', [{ index: 0, ...DESCRIPTOR }]);
  const match = BUFFER.exec(name);
  if (match === null) return undefined;
  const [, form, atomicLoad, operation] = match;
  const [kind, descriptor, scalarOffset] = BUFFER_LAYOUTS[operation];
  const operands = [
    { index: descriptor, ...DESCRIPTOR },
    { index: scalarOffset + (form === 'struct' ? 1 : 0), ...SCALAR_OFFSET },
  ];
  return { ...plainAccess(kind, operands), isVolatile: Boolean(atomicLoad) || isVolatile(given) };
}

function describeImage(name: string, given: readonly LlvmValue[]): ResourceAccess | undefined {
  const family = IMAGE.exec(name)?.[1];
  if (family?.startsWith('bvh'))
    return plainAccess('load', [{ index: given.length - 1, ...DESCRIPTOR }]);
  const kind = family === undefined ? undefined : IMAGE_KINDS[family];
  if (kind === undefined) return undefined;
  // Only constants follow the descriptor and the sampler.
  const last = given.findLastIndex(({ type }) => type.kind === 'vector' || type.kind === 'pointer');
  const operands =
    kind === 'sample'
      ? [
          { index: last - 1, ...DESCRIPTOR },
          { index: last, ...SAMPLER },
        ]
      : [{ index: last, ...DESCRIPTOR }];
  const readsNeighbours = kind === 'sample' && !EXPLICIT_DETAIL.test(name);
  return { kind, operands, readsNeighbours, isVolatile: isVolatile(given) };
}

function plainAccess(kind: Kind, operands: readonly ScalarOperand[]): ResourceAccess {
  return { kind, operands, isVolatile: false, readsNeighbours: false };
}

function isVolatile(given: readonly LlvmValue[]): boolean {
  return ((integerOf(given.at(-1)) ?? VOLATILE_BIT) & VOLATILE_BIT) !== 0;
}

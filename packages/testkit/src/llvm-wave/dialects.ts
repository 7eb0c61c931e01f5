/** The operands from which an access is made. All but the resources are `i32`. */
export interface AccessOperands {
  /** Each is a value with its type. */
  readonly resource: (role: 'first' | 'second' | 'third') => string;
  readonly offset: string;
  readonly data: string;
  readonly scalarOffset: string;
}

/** A call: its result's type, its callee's name, and its arguments with their types. */
export type Call = readonly [result: string, name: string, ...given: string[]];

/** How one target's IR spells what a generated kernel needs. */
export interface Dialect {
  readonly header: string;
  readonly convention: string;
  readonly footer: string;
  readonly laneId: Call;
  /** Turns an `i32` into a resource, with `emit` naming each step. */
  makeResource(handle: string, emit: (text: string) => string): string;
  readonly accesses: readonly ((operands: AccessOperands) => Call)[];
}

const XE = 'llvm.genx.GenISA';
const POINTER = 'ptr addrspace(2621440)';
const P = 'p2621440';

const repeat = (text: string, count: number): string[] => Array<string>(count).fill(text);

export const xeDialect: Dialect = {
  header: 'target triple = "spir64-unknown-unknown"',
  convention: 'spir_kernel',
  footer: '!igc.functions = !{!0}\n!0 = !{ptr @kernel, !{!{!"function_type", i32 0}}}',
  laneId: ['i16', `${XE}.simdLaneId`],
  makeResource: (handle, emit) => `${POINTER} ${emit(`inttoptr i32 ${handle} to ${POINTER}`)}`,
  accesses: [
    (it) => [
      'i32',
      `${XE}.ldraw.indexed.i32.${P}`,
      it.resource('first'),
      it.offset,
      'i32 4',
      'i1 false',
    ],
    (it) => [
      'i32',
      `${XE}.ldraw.indexed.i32.${P}`,
      it.resource('first'),
      it.offset,
      'i32 4',
      'i1 true',
    ],
    (it) => [
      '<2 x i32>',
      `${XE}.ldrawvector.indexed.v2i32.${P}`,
      it.resource('first'),
      it.offset,
      'i32 4',
      'i1 false',
    ],
    (it) => [
      'void',
      `${XE}.storeraw.indexed.${P}.i32`,
      it.resource('first'),
      it.offset,
      it.data,
      'i32 4',
      'i1 false',
    ],
    (it) => [
      'i32',
      `${XE}.intatomicraw.i32.${P}`,
      it.resource('first'),
      it.offset,
      it.data,
      'i32 0',
    ],
    (it) => [
      '<4 x float>',
      `${XE}.typedread.${P}`,
      it.resource('first'),
      it.offset,
      ...repeat('i32 0', 3),
    ],
    (it) => [
      '<4 x float>',
      `${XE}.sampleLptr.v4f32.f32.${P}.${P}.${P}`,
      ...repeat('float 0.5', 5),
      ...[it.resource('third'), it.resource('first'), it.resource('second')],
      ...[it.offset, 'i32 0', 'i32 0'],
    ],
    (it) => [
      '<4 x float>',
      `${XE}.gather4ptr.v4f32.f32.${P}.${P}.${P}`,
      ...repeat('float 0.5', 4),
      ...[`${POINTER} undef`, it.resource('first'), it.resource('second')],
      ...[it.offset, ...repeat('i32 0', 3)],
    ],
    (it) => [
      '<4 x float>',
      `${XE}.lodptr.v4f32.f32.${P}.${P}`,
      ...repeat('float 0.5', 4),
      it.resource('first'),
      it.resource('second'),
    ],
  ],
};

const AMD = 'llvm.amdgcn';
const VOLATILE = 'i32 -2147483648';

export const amdgpuDialect: Dialect = {
  header: 'target triple = "amdgcn-amd-amdhsa"',
  convention: 'amdgpu_kernel',
  footer: '',
  laneId: ['i32', `${AMD}.workitem.id.x`],
  // The handle's bits are spread over the descriptor, so that each dword's comparison counts.
  makeResource(handle, emit) {
    const one = emit(`insertelement <4 x i32> poison, i32 ${handle}, i32 0`);
    const all = emit(`shufflevector <4 x i32> ${one}, <4 x i32> poison, <4 x i32> zeroinitializer`);
    return `<4 x i32> ${emit(`and <4 x i32> ${all}, <i32 1, i32 2, i32 4, i32 -8>`)}`;
  },
  accesses: [
    (it) => [
      'i32',
      `${AMD}.raw.buffer.load.i32`,
      it.resource('first'),
      it.offset,
      it.scalarOffset,
      'i32 0',
    ],
    (it) => [
      'i32',
      `${AMD}.raw.buffer.load.i32`,
      it.resource('first'),
      it.offset,
      'i32 0',
      VOLATILE,
    ],
    (it) => [
      '<2 x i32>',
      `${AMD}.struct.buffer.load.v2i32`,
      it.resource('first'),
      it.data,
      it.offset,
      it.scalarOffset,
      'i32 0',
    ],
    (it) => [
      'void',
      `${AMD}.raw.buffer.store.i32`,
      it.data,
      it.resource('first'),
      it.offset,
      it.scalarOffset,
      'i32 0',
    ],
    (it) => [
      'i32',
      `${AMD}.raw.buffer.atomic.add.i32`,
      it.data,
      it.resource('first'),
      it.offset,
      'i32 0',
      'i32 0',
    ],
    (it) => [
      'i32',
      `${AMD}.struct.buffer.atomic.cmpswap.i32`,
      it.data,
      it.offset,
      it.resource('first'),
      'i32 1',
      it.offset,
      it.scalarOffset,
      'i32 0',
    ],
    (it) => [
      '<4 x float>',
      `${AMD}.image.sample.lz.1d.v4f32.f32.v4i32.v4i32`,
      ...['i32 15', 'float 0.5', it.resource('first'), it.resource('second')],
      ...['i1 false', 'i32 0', 'i32 0'],
    ],
  ],
};

/** Each descriptor is loaded from a table in constant memory, by its handle. */
export const amdgpuTableDialect: Dialect = {
  ...amdgpuDialect,
  header: `${amdgpuDialect.header}\n@table = external addrspace(4) constant [0 x <4 x i32>]`,
  makeResource(handle, emit) {
    const entry = emit(`getelementptr <4 x i32>, ptr addrspace(4) @table, i32 ${handle}`);
    return `<4 x i32> ${emit(`load <4 x i32>, ptr addrspace(4) ${entry}`)}`;
  },
};

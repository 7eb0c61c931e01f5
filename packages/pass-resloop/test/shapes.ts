/** Small AMDGPU functions: each way to come by a descriptor, with each kind and number of accesses. */

const load = (type, space, at) => `%r = load ${type}, ptr addrspace(${space}) ${at}, align 16`;
const indexed = (type, index) =>
  `%p = getelementptr ${type}, ptr addrspace(4) %table, ${index}\n${load(type, 4, '%p')}`;

const SOURCES = {
  argument: (type) => `%r = bitcast ${type} %given to ${type}`,
  index: (type) => indexed(type, 'i32 %index'),
  wideIndex: (type) => `%w = zext i32 %index to i64\n${indexed(type, 'i64 %w')}`,
  pointer: (type) => load(type, 4, '%own'),
  usedTwice: (type) => `${indexed(type, 'i32 %index')}\nstore ${type} %r, ptr addrspace(1) %out`,
  writable: (type) =>
    `%p = getelementptr ${type}, ptr addrspace(1) %out, i32 %index\n${load(type, 1, '%p')}`,
  uniformConstant: (type) => load(type, 4, '%table'),
  uniformLocal: (type) => load(type, 3, '%local'),
  uniformGlobal: (type) => load(type, 1, '%out'),
};

const buffer = (offset) =>
  `call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %r, i32 %o@, i32 ${offset}, i32 0)`;

/** The descriptor's type and the call, in which `@` after a name is the access's number. */
const ACCESSES = {
  buffer: ['<4 x i32>', buffer('0')],
  scalarOffset: ['<4 x i32>', buffer('%index')],
  atomic: [
    '<4 x i32>',
    'call float @llvm.amdgcn.raw.buffer.atomic.swap.f32(float %u, <4 x i32> %r, i32 %o@, i32 0, i32 0)',
  ],
  sample: [
    '<8 x i32>',
    'call float @llvm.amdgcn.image.sample.lz.1d.f32.f32.v8i32.v4i32(i32 1, float %u@, <8 x i32> %r, <4 x i32> %sampler, i1 false, i32 0, i32 0)',
  ],
};

function shape(name, source, [type, call], count) {
  const access = (_, at) => `%o${at} = add i32 %offset, ${64 * at}
%u${at} = fadd float %u, ${at}.0
%x${at} = ${call.replaceAll(/(?<=%\w)@/g, at)}
%sum${at} = fadd float %x${at}, ${at === 0 ? '%u' : `%sum${at - 1}`}`;
  // llc alone cannot compile a divergent scalar offset in a shader.
  const convention = call.includes('%index') ? '' : 'amdgpu_ps';
  return `define ${convention} float @${name}(ptr addrspace(4) inreg %table, ptr addrspace(1) inreg %out, <4 x i32> inreg %sampler, ptr addrspace(3) inreg %local, i32 %index, i32 %offset, float %u, ptr addrspace(4) %own, ${type} %given) {
${source(type)}
${Array.from({ length: count }, access).join('\n')}
ret float %sum${count - 1}
}
`;
}

export const HEADER = 'target triple = "amdgcn-amd-amdpal"\n';

export const shapes = Object.entries(SOURCES).flatMap(([from, source]) =>
  Object.entries(ACCESSES).flatMap(([kind, access]) =>
    [1, 2, 3].map((count) => {
      const name = `${from}_${kind}_${count}`;
      return { name, text: shape(name, source, access, count) };
    }),
  ),
);

/** The instructions of each function in llc's output. */
export function instructionsIn(assembly) {
  const functions = assembly.matchAll(/^(\w+):.*\n([^]*?)^\.Lfunc_end/gm);
  return new Map([...functions].map(([, name, body]) => [name, body.match(/^\t[a-z].*/gm)]));
}

import { readFileSync } from 'node:fs';
import { runPipeline } from '@gpuc/ir';
import { generateResourceKernel } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { effectsAlone, firstFunction, plugins, rewrite, runTogether } from './support.js';

const caseText = (name) => readFileSync(new URL(`cases/${name}.ll`, import.meta.url), 'utf8');
const count = (text, pattern) => text.match(pattern)?.length ?? 0;
const loopsIn = (text) => count(text, /^latch\d*:/gm);

describe('options', () => {
  const kernel = generateResourceKernel(9, { target: 'xe', resources: 4 });
  const argument = () => 1n;

  it('unroll=0 turns the pass off', async () => {
    expect(await rewrite(kernel, 'resloop<unroll=0>')).toBe(kernel);
  });

  it.each([
    ['loads', /ldraw|typedread/],
    ['samples', /sample|gather|lod/],
    ['stores', /storeraw/],
    ['atomics', /atomic/],
  ])('no-%s leaves just those alone', async (kind, pattern) => {
    const output = await rewrite(kernel, `resloop<no-${kind}>`);
    const left = runTogether(output, argument).nonUniformAccesses.map((it) => it.calleeName);
    expect(left).not.toEqual([]);
    expect(left.filter((name) => !pattern.test(name))).toEqual([]);
  });

  it('no-share gives each access a loop, and no-exclusive leaves out the metadata', async () => {
    const target = { triple: 'amdgcn' };
    expect(
      loopsIn(
        await rewrite(caseText('one-descriptor-three-loads'), 'resloop<always;no-share>', target),
      ),
    ).toBe(3);
    expect(await rewrite(caseText('xe-sharing'), 'resloop<no-exclusive>')).not.toContain(
      '!MyUnique',
    );
  });
});

it('gives each lane its own paired texture', async () => {
  const text = caseText('only-paired-texture-diverges');
  const argument = (index) => BigInt(index);
  const run = runTogether(await rewrite(text), argument);
  expect(run).toEqual({ effects: effectsAlone(text, argument), nonUniformAccesses: [] });
});

const amdgpuFunction = (parameters, body) =>
  `target triple = "amdgcn-amd-amdpal"\ndefine amdgpu_ps void @f(${parameters}, ptr addrspace(1) inreg %out) {\n${body}\nret void\n}\n`;

const sample = (name, coordinate) =>
  `%${name} = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float ${coordinate}, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)`;

it("keeps a sample's derivatives from needing a result of the same loop", async () => {
  const twoSamples = (second) =>
    amdgpuFunction(
      '<8 x i32> %image, <4 x i32> inreg %sampler, float %u',
      `${sample('a', '%u')}\n${sample('b', second)}`,
    );
  expect(loopsIn(await rewrite(twoSamples('%u'), 'resloop<always>'))).toBe(1);
  expect(loopsIn(await rewrite(twoSamples('%a'), 'resloop<always>'))).toBe(2);
});

it('leaves an unreachable block alone', async () => {
  const load =
    'call <4 x i32> @llvm.amdgcn.raw.buffer.load.v4i32(<4 x i32> %x, i32 0, i32 %s, i32 0)';
  const text = amdgpuFunction('i32 %s', `ret void\ndead:\n%x = ${load}`);
  expect(await rewrite(text)).toBe(text);
});

it('says so when convergence tokens keep it from a function', async () => {
  const body = `%token = call token @llvm.experimental.convergence.entry()\n${sample('a', '0.0')}`;
  const content = amdgpuFunction('<8 x i32> %image, <4 x i32> %sampler', body);
  const result = await runPipeline({
    plugins,
    passes: 'resloop<always>',
    input: { name: 'a.ll', content },
  });
  expect(result).toMatchObject({ status: 3, output: content });
  expect(await rewrite(content)).toBe(content);
});

it('splits one block a thousand times', async () => {
  const load = (_, at) =>
    `call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %r, i32 0, i32 %s${at % 2}, i32 0)`;
  const body = Array.from({ length: 1000 }, load).join('\n');
  const output = await rewrite(amdgpuFunction('<4 x i32> inreg %r, i32 %s0, i32 %s1', body));
  expect(firstFunction(output).blocks).toHaveLength(1 + 1000 * 5);
}, 60_000);

describeWithLlvm('through llc', () => {
  const compile = (text, ...flags) =>
    runTool('llc-22', ['-verify-machineinstrs', ...flags], text).stdout;
  const loopHeaders = (assembly) => count(assembly, /Loop Header/g);

  it('three loads from one descriptor have one loop, where LLVM builds three', async () => {
    const text = caseText('one-descriptor-three-loads');
    const flags = ['-mtriple=amdgcn-amd-amdhsa', '-mcpu=gfx942'];
    const assembly = compile(await rewrite(text, 'resloop', { triple: 'amdgcn' }), ...flags);
    expect([loopHeaders(compile(text, ...flags)), loopHeaders(assembly)]).toEqual([3, 1]);
    expect([count(assembly, /v_readfirstlane/g), count(assembly, /buffer_load/g)]).toEqual([4, 3]);
  });

  it('a uniform load after a loop stays scalar', async () => {
    const text = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(<4 x i32> %r, ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %r, i32 0, i32 %id, i32 0)
  %y = load i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
`;
    const assembly = compile(await rewrite(text, 'resloop<always>'), '-mcpu=gfx942');
    expect([loopHeaders(assembly), count(assembly, /global_load/g)]).toEqual([1, 0]);
  });

  const call = (type, name, given) =>
    type === 'void'
      ? `call void @llvm.amdgcn.${name}(${given})`
      : `%x = call ${type} @llvm.amdgcn.${name}(${given})\nstore ${type} %x, ptr addrspace(1) %out`;

  // The number of dwords that must be read from the first lane, and the access.
  const ACCESSES = [
    [
      5,
      call('float', 'raw.ptr.buffer.load.format.f32', 'ptr addrspace(8) %p, i32 %v, i32 %s, i32 0'),
    ],
    [
      5,
      call(
        'float',
        'struct.tbuffer.load.f32',
        '<4 x i32> %r, i32 %v, i32 %v, i32 %s, i32 22, i32 0',
      ),
    ],
    [4, call('i32', 'raw.atomic.buffer.load.i32', '<4 x i32> %r, i32 %v, i32 0, i32 0')],
    [
      5,
      call(
        'void',
        'struct.buffer.store.v4i32',
        '<4 x i32> %data, <4 x i32> %r, i32 %v, i32 %v, i32 %s, i32 0',
      ),
    ],
    [
      5,
      call(
        'i32',
        'raw.ptr.buffer.atomic.cmpswap.i32',
        'i32 %v, i32 %v, ptr addrspace(8) %p, i32 %v, i32 %s, i32 0',
      ),
    ],
    [
      5,
      call(
        'void',
        'raw.buffer.load.lds',
        '<4 x i32> %r, ptr addrspace(3) null, i32 4, i32 %v, i32 %s, i32 0, i32 0',
      ),
    ],
    [4, call('i32', 's.buffer.load.i32', '<4 x i32> %r, i32 %v, i32 0')],
    [
      8,
      call(
        'void',
        'image.store.1d.v4f32.i32',
        '<4 x float> splat (float 1.0), i32 15, i32 %v, <8 x i32> %image, i32 0, i32 0',
      ),
    ],
    [
      8,
      call('i32', 'image.atomic.add.1d.i32.i32', 'i32 %v, i32 %v, <8 x i32> %image, i32 0, i32 0'),
    ],
    [
      12,
      call(
        'float',
        'image.sample.1d.f32.f32',
        'i32 1, float %u, <8 x i32> %image, <4 x i32> %r, i1 false, i32 0, i32 0',
      ),
    ],
    [
      4,
      call(
        '<4 x i32>',
        'image.bvh.intersect.ray.i32.v3f32',
        `i32 %v, float %u, ${'<3 x float> zeroinitializer, '.repeat(3)}<4 x i32> %r`,
      ),
    ],
  ];

  it.each(ACCESSES)('LLVM adds no loop of its own: %i dwords for %s', async (dwords, body) => {
    const parameters =
      '<4 x i32> %r, ptr addrspace(8) %p, <8 x i32> %image, <4 x i32> %data, i32 %v, i32 %s, float %u';
    const output = await rewrite(amdgpuFunction(parameters, body), 'resloop<always>');
    const assembly = compile(
      runTool('opt-22', ['-O2', '-S'], output).stdout,
      '-mcpu=gfx1030',
      '-O3',
    );
    expect([loopsIn(output), loopHeaders(assembly), count(assembly, /v_readfirstlane/g)]).toEqual([
      1,
      1,
      dwords,
    ]);
  });
});

describe('Xe accesses with a divergent pointer', () => {
  const xeFunction = (space, result, name, rest) => {
    const callee = `${result} @llvm.genx.GenISA.${name}.p${space}`;
    const types = rest.map(() => ', i32').join('');
    const values = rest.map((value) => `, i32 ${value}`).join('');
    return `declare ${callee}(ptr addrspace(${space})${types})
define void @f(ptr addrspace(${space}) %p) {
  %x = call ${callee}(ptr addrspace(${space}) %p${values})
  ret void
}
`;
  };

  it.each([
    ['local memory', 3, 0],
    ['a bindless space', 2490368, 1],
    ['a bindless space that is not marked indirect', 393216, 1],
  ])('an atomic in %s', async (_, space, loops) => {
    const text = xeFunction(space, 'i32', 'intatomicraw.i32', [0, 1, 0]);
    expect(loopsIn(await rewrite(text))).toBe(loops);
  });

  it("a query of a surface's format", async () => {
    const text = xeFunction(2490368, '<2 x i32>', 'readsurfacetypeandformat', []);
    expect(loopsIn(await rewrite(text))).toBe(1);
  });
});

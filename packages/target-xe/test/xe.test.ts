import { createSourceFile, readLlvm, resourcesCapability, runPipeline } from '@gpuc/ir';
import uniformity from '@gpuc/pass-uniformity';
import amdgpu from '@gpuc/target-amdgpu';
import xe from '@gpuc/target-xe';
import { describe, expect, it } from 'vitest';
import { compileWithIgc } from '../../../test/support/igc.js';
import { describeWith } from '../../../test/support/llvm.js';
import { mangle } from '../src/mangle.js';

const read = (text) => readLlvm(createSourceFile('test.ll', text));

/** The names of the divergent values. */
async function divergent(content, target = {}) {
  const input = { name: 'test.ll', content };
  const plugins = [xe, amdgpu, uniformity];
  const result = await runPipeline({
    plugins,
    passes: 'print<uniformity>',
    input,
    target,
    verifyEach: true,
  });
  expect(result.diagnostics).toEqual([]);
  expect(result.output).toBe(content);
  const lines = result.passes[0].printed.matchAll(
    /DIVERGENT: +(?:%(\S+) = .*|(?!br |store |call |switch ).* %(\S+))$/gm,
  );
  return Array.from(lines, ([, defined, argument]) => defined ?? argument);
}

const record = (name, ...fields) => `!{${[`!"${name}"`, ...fields].join(', ')}}`;
const triple = (name, values) =>
  record(name, ...values.map((n, at) => record(`dim${at}`, `i32 ${n}`)));
const ids = (...all) =>
  record('implicitArgInfoList', ...all.map((id) => record('Vec', record('argId', `i32 ${id}`))));

function kernel(parameters, body, { type = 0, listed = [], facts = [], global = [] } = {}) {
  const functions = record(
    'FuncMD',
    record('FuncMDMap[0]', 'ptr @k'),
    record('FuncMDValue[0]', ...facts),
  );
  return `define void @k(${parameters}) {\n${body.replaceAll('@G.', '@llvm.genx.GenISA.')}\nret void\n}
!igc.functions = !{!0}
!IGCMetadata = !{!1}
!0 = !{ptr @k, !{${[record('function_type', `i32 ${type}`), ...listed].join(', ')}}}
!1 = ${record('ModuleMD', functions, ...global)}`;
}

describe('recognising the target', () => {
  const plain = 'define void @k(i32 %a) {\nret void\n}\n';
  it.each([
    ['a triple', `target triple = "spir64-unknown-unknown"\n${plain}`, {}],
    ['an intrinsic', `${plain}declare i16 @llvm.genx.GenISA.simdLaneId()`, {}],
    ['metadata', `${plain}!IGCMetadata = !{!0}\n!0 = !{}`, {}],
    ['--mtriple', plain, { triple: 'spir64' }],
  ])('by %s', async (_, text, target) => expect(await divergent(text, target)).toEqual(['a']));

  it('not by plain IR', () => expect(xe.targets[0].recognises(read(plain))).toBe(false));
});

describe('arguments', () => {
  const parameters = 'i16 %n, <8 x i32> %r0, i16 %x, i16 %y, i16 %z';
  const inOrder = triple('workGroupWalkOrder', [0, 1, 2]);
  it.each([
    ['no size', [inOrder], 'x y z'],
    ['rows of 32', [inOrder, triple('threadGroupSize', [32, 4, 4])], 'x'],
    ['rows of 16', [inOrder, triple('threadGroupSize', [16, 4, 4])], 'x y'],
    [
      'rows and threads of 16',
      [inOrder, triple('threadGroupSize', [16, 4, 4]), record('requiredSubGroupSize', 'i32 16')],
      'x',
    ],
    [
      'another walk',
      [triple('workGroupWalkOrder', [1, 0, 2]), triple('threadGroupSize', [32, 4, 1])],
      'x y',
    ],
  ])('local ids with %s', async (_, facts, expected) => {
    const text = kernel(parameters, '', { facts: [ids(0, 8, 9, 10), ...facts] });
    expect((await divergent(text)).join(' ')).toBe(expected);
  });

  it("follows an old release's list", async () => {
    const list = record('implicit_arg_desc', ...[0, 7, 8, 9].map((id) => `!{i32 ${id}}`));
    const listed = [list, record('thread_group_size', 'i32 8', 'i32 8', 'i32 1')];
    expect(await divergent(kernel(parameters, '', { listed }))).toEqual(['x', 'y']);
  });

  it("takes a callable function's explicit arguments for divergent", async () => {
    expect(
      await divergent(kernel('i32 %a, <8 x i32> %r0', '', { type: 2, facts: [ids(0)] })),
    ).toEqual(['a']);
  });

  it('counts pushed arguments after the implicit ones', async () => {
    const pushed = [0, 6].map((level) => record('Vec', record('argDependency', `i32 ${level}`)));
    const global = [record('pushInfo', record('pushAnalysisWIInfos', ...pushed))];
    const text = kernel('i32 %a, i16 %x, float %flat, float %input', '', {
      facts: [ids(8)],
      global,
    });
    expect(await divergent(text)).toEqual(['x', 'input']);
  });
});

describe('instructions', () => {
  it.each([
    ['call i32 @G.WaveBallot(i1 %odd, i32 0)', false],
    ['call i32 @G.WaveShuffleIndex.i32(i32 %lane, i32 %u, i32 0)', false],
    ['call i32 @G.WaveShuffleIndex.i32(i32 %u, i32 %lane, i32 0)', false],
    ['call i32 @G.WaveShuffleIndex.i32(i32 %lane, i32 %lane, i32 0)', true],
    ['call i32 @G.WaveAll.i32(i32 %lane, i8 0, i1 true, i32 0)', false],
    ['call i32 @G.WaveAll.i32(i32 %u, i8 0, i1 %odd, i32 0)', true],
    ['call i32 @G.WaveClustered.i32(i32 %lane, i8 0, i32 32, i32 0)', false],
    ['call i32 @G.WaveClustered.i32(i32 %lane, i8 0, i32 8, i32 0)', true],
    ['call i32 @G.WavePrefix.i32(i32 %u, i8 0)', true],
    ['call i32 @G.WaveInterleave.i32(i32 %u, i8 0, i32 2, i32 0)', true],
    ['call i32 @G.WaveClusteredBroadcast.i32(i32 %u, i32 8, i32 0, i32 0)', true],
    ['call i32 @G.QuadBroadcast.i32(i32 %u, i32 0)', true],
    ['call i32 @G.simdShuffleDown.i32(i32 %u, i32 %u, i32 1)', true],
    ['call i1 @G.WaveInverseBallot(i32 %u, i32 0)', true],
    ['call i32 @G.DCL.SystemValue.i32(i32 14)', false],
    ['call i32 @G.DCL.SystemValue.i32(i32 18)', true],
    ['call float @G.DCL.inputVec.f32(i32 0, i32 1)', false],
    ['call float @G.DCL.inputVec.f32(i32 0, i32 2)', true],
    ['call i32 @G.ldraw.indexed.i32.p1(ptr addrspace(1) %p, i32 %u, i32 4, i1 false)', false],
    ['call i32 @G.ldraw.indexed.i32.p1(ptr addrspace(1) %p, i32 %lane, i32 4, i1 false)', true],
    ['call i32 @G.intatomicraw.i32.p1(ptr addrspace(1) %p, i32 0, i32 1, i32 0)', true],
    ['call i32 @G.notYetInvented(i32 %u)', true],
    ['call i32 @llvm.ctpop.i32(i32 %u)', false],
    ['call i32 %p(i32 %u)', true],
    ['atomicrmw add ptr addrspace(1) %p, i32 1 monotonic', true],
    ['cmpxchg ptr addrspace(1) %p, i32 0, i32 1 monotonic monotonic', true],
    ['alloca i32\nstore i32 %u, ptr %it', false],
    ['alloca i32\nstore i32 %lane, ptr %it', true],
    ['alloca [4 x i32]\n%at = getelementptr i32, ptr %it, i32 %lane\nstore i32 1, ptr %at', true],
    ['alloca i32\nbr i1 %odd, label %a, label %b\na: store i32 1, ptr %it\nbr label %b\nb:', true],
    ['alloca i32\nstore ptr %it, ptr addrspace(1) %p', true],
  ])('%s', async (text, expected) => {
    const body = `%lane = call i32 @G.getLocalID.X()\n%odd = trunc i32 %lane to i1\n%it = ${text}`;
    const names = await divergent(kernel('i32 %u, ptr addrspace(1) %p', body));
    expect(names.includes('it')).toBe(expected);
  });
});

it.each([
  ['<4 x float> addrspace(2621440)*', 'p2621440v4f32'],
  ['ptr addrspace(2621440)', 'p2621440'],
  ['%__2D_DIM_Resource.0 addrspace(2621450)*', 'p2621450__2D_DIM_Resource.0'],
  ['i8 addrspace(11010048)*', 'p11010048__Buffer_Typed_DIM_Resource'],
  [`ptr addrspace(${11010048 + (3 << 13)})`, 'p11034624__2D_DIM_Resource'],
  ['half', 'f16'],
])('mangles %s', (type, suffix) => {
  expect(mangle(read('%__2D_DIM_Resource.0 = type opaque').type(type))).toBe(suffix);
});

it.each([
  ['sampleLptr.v4f32', 'f p p p i', '1 paired texture, 2 texture, 3 sampler'],
  ['sampleLptr.v4f32', 'f p p i', '1 texture, 2 sampler'],
  ['gather4POCptr.v4f32', 'f p p p i', '1 paired texture, 2 texture, 3 sampler'],
  ['ldptr.v4f32', 'i p p i', '1 paired texture, 2 texture'],
  ['ldmsptr.v4f32', 'i p i', '1 texture'],
  ['storeraw.indexed.p0', 'p i p i i', '0 resource'],
])('finds the resources of %s(%s)', (name, shape, expected) => {
  const spelled = { f: 'float 0.0', i: 'i32 0', p: 'ptr null' };
  const given = shape.split(' ').map((letter) => spelled[letter]);
  const module = read(kernel('', `call void @G.${name}(${given})`));
  const resources = xe.targets[0].configure({}, module).capability(resourcesCapability);
  const { operands } = resources.describe(module.functions[0].blocks[0].first);
  expect(operands.map(({ index, role }) => `${index} ${role}`).join(', ')).toBe(expected);
});

describeWith(['ocloc'], "real IGC's dumps", () => {
  it('are read and analysed', async () => {
    const source = `kernel void k(global float *out, int n, read_only image2d_t image, sampler_t s) {
      int x = get_global_id(0);
      float sum = 0;
      for (int i = 0; i < n; i++) sum += out[x + i] * out[i + get_group_id(0)];
      out[x] = sub_group_reduce_add(sum) + read_imagef(image, s, (float2)(x, n)).x;
    }`;
    const dumps = compileWithIgc('k.cl', source);
    const modules = dumps.filter(({ name }) => /(?<!\.visa)\.ll$/.test(name));
    expect(modules.length).toBeGreaterThan(3);
    for (const { text } of modules) expect(await divergent(text)).not.toEqual([]);

    const { text } = modules.find(({ name }) => name.endsWith('_codegen.ll'));
    const names = await divergent(text);
    const [func] = read(text).functions;
    const verdicts = (test) =>
      func.blocks
        .flatMap((block) => block.instructions)
        .filter(test)
        .map(({ name }) => names.includes(name));
    expect(func.arguments.map(({ name }) => name).filter((name) => names.includes(name))).toEqual([
      'localIdX',
      'localIdY',
      'localIdZ',
    ]);
    expect(verdicts(({ opcode }) => opcode === 'load').sort()).toEqual([false, true]);
    expect(verdicts(({ calleeName }) => calleeName?.includes('WaveAll'))).toEqual([false]);
  }, 60_000);
});

import { runPipeline } from '@gpuc/ir';
import { expect, it } from 'vitest';
import { describeWithLlvm, runTool } from '../../../test/support/llvm.js';
import { HEADER, instructionsIn, shapes } from './shapes.js';
import { effectsAlone, plugins, rewrite, runTogether } from './support.js';

const named = (pattern) => shapes.filter(({ name }) => pattern.test(name));

it.each(named(/^(argument|index|wideIndex|pointer)_(buffer_3|scalarOffset_2|sample_2)/))(
  'gives each lane of $name what it gets alone',
  async ({ text: body }) => {
    const text = HEADER + body;
    const argument = (index, lane) => {
      const key = BigInt(lane % 5);
      const given = Array.from({ length: body.includes('<8 x') ? 8 : 4 }, (_, at) =>
        at === lane % 4 ? key : 1n,
      );
      return [64n, 4096n, [1n, 2n, 3n, 4n], 0n, key, BigInt(lane), lane, key << 32n, given][index];
    };
    expect(runTogether(text, argument).nonUniformAccesses).not.toEqual([]);
    const output = await rewrite(text);
    const effects = effectsAlone(text, argument);
    expect(runTogether(output, argument)).toEqual({ effects, nonUniformAccesses: [] });
    expect(await rewrite(output)).toBe(output);
  },
);

it.each(named(/^uniformLocal_(buffer|sample)_2/))(
  'gives each lane of $name the same after reading the first lane',
  async ({ text: body }) => {
    const text = HEADER + body;
    const argument = (index, lane) =>
      [64n, 4096n, [1n, 2n, 3n, 4n], 16n, 0n, BigInt(lane), lane, 0n, []][index];
    const output = await rewrite(text);
    expect(output).toContain('readfirstlane');
    expect(runTogether(output, argument)).toEqual(runTogether(text, argument));
  },
);

it('does not repeat a load from memory that may be written', async () => {
  const [{ text }] = named(/^writable_sample_3/);
  expect(await rewrite(HEADER + text)).toContain('readfirstlane.v8i32');
});

it.each([
  ['"=v,s"(i32 %v)', 1],
  ['"=s,0"(i32 %v)', 1],
  ['"=v,v,{s4},~{memory}"(i32 %s, i32 %v)', 1],
  ['"=v,v,s"(i32 %v, i32 %s)', 0],
  ['"=v,s"(i1 %mask)', 0],
])('inline assembly with %s gets %i warnings', async (operands, count) => {
  const content = `${HEADER}define amdgpu_ps void @f(i32 inreg %s, i32 %v, i1 %mask) {\ncall i32 asm "", ${operands}\nret void\n}\n`;
  const result = await runPipeline({
    plugins,
    passes: 'resloop',
    input: { name: 'a.ll', content },
  });
  expect(result.diagnostics.map(({ rule }) => rule)).toEqual(
    Array(count).fill('resloop-scalar-constraint'),
  );
});

describeWithLlvm('beside llc alone', () => {
  const compile = (text) => instructionsIn(runTool('llc-22', ['-mcpu=gfx1100'], text).stdout);

  it('no function is longer, and those with an index or from local memory are shorter', async () => {
    const text = HEADER + shapes.map((shape) => shape.text).join('');
    const [theirs, ours] = [compile(text), compile(await rewrite(text))];
    const growth = ({ name }) => ours.get(name).length - theirs.get(name).length;
    expect(shapes.filter((shape) => growth(shape) > 0)).toEqual([]);
    expect(named(/^(index_sample|uniformLocal)/).filter((it) => growth(it) >= 0)).toEqual([]);
    const count = (name, pattern) => ours.get(name).filter((line) => pattern.test(line)).length;
    expect(count('index_sample_1', /v_readfirstlane/)).toBe(1);
    expect(count('index_sample_1', /s_load_b256/)).toBe(1);
    expect(count('uniformLocal_buffer_1', /s_cbranch/)).toBe(0);
  }, 120_000);

  it('does not wait on each trip for a sample of which a part is unused', async () => {
    const text = `${HEADER}define float @f(ptr addrspace(4) %p, float %u, <4 x i32> inreg %sampler) {
%r = load <8 x i32>, ptr addrspace(4) %p, align 32
%x = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32.v8i32.v4i32(i32 15, float %u, <8 x i32> %r, <4 x i32> %sampler, i1 false, i32 0, i32 0)
%y = extractelement <4 x float> %x, i32 0
ret float %y
}
`;
    const { stdout } = runTool('llc-22', ['-mcpu=gfx1100'], await rewrite(text));
    const [loop] = /; %partial_[^]*(?=; %unroll-merge)/.exec(stdout);
    expect(loop).toContain('image_sample');
    expect(loop).not.toContain('vmcnt');
  });

  it('compiles a divergent scalar offset in a shader, which llc alone cannot', async () => {
    const [{ text }] = named(/^argument_scalarOffset_1/);
    const shader = HEADER + text.replace('define ', 'define amdgpu_ps');
    expect(compile(await rewrite(shader)).size).toBe(1);
  });
});

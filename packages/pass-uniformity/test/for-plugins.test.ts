import { instructionsCapability, runPipeline } from '@gpuc/ir';
import { registerUniformityAnalysis, uniformityAnalysis } from '@gpuc/pass-uniformity';
import amdgpu from '@gpuc/target-amdgpu';
import { expect, it } from 'vitest';

const KERNEL = `k:
  v_mov_b32 v1, 0
  v_add_u32 v2, v1, v0
  v_cmp_eq_u32 vcc, v2, v1
  s_and_saveexec_b64 s[0:1], vcc
  s_endpgm
`;

async function ask(question) {
  let answer;
  const run = (func, context) => void (answer = question(func.blocks[0], context));
  const analyses = [uniformityAnalysis, registerUniformityAnalysis];
  const plugin = { apiVersion: 1, passes: [{ name: 'ask', levels: ['machine'], analyses, run }] };
  const input = { name: 'k.s', content: KERNEL };
  await runPipeline({ plugins: [amdgpu, plugin], input, passes: 'ask', target: { cpu: 'gfx942' } });
  return answer;
}

it('gives a plugin the verdicts on each register that assembly reads', async () => {
  const verdicts = await ask(({ instructions: [, add] }, context) => {
    const uniformity = context.analysis(registerUniformityAnalysis);
    const facts = context.capability(instructionsCapability);
    const { reads } = facts.describe(add);
    return Object.fromEntries(
      reads.map((r) => [facts.registerName(r), uniformity.isDivergentUse(add, r)]),
    );
  });
  expect(verdicts).toMatchObject({ v1: false, v0: true });
});

it('answers the questions of SSA form too, and doubts a new instruction', async () => {
  const verdicts = await ask((block, context) => {
    const uniformity = context.analysis(uniformityAnalysis);
    const [move, add] = block.instructions;
    const added = block.function.insertBefore(add, 'v_mov_b32 v3, 0');
    return [
      [move, add, added].map((at) => uniformity.isDivergent(at)),
      [move, add].map((at) => uniformity.isDivergentUse(at, 1)),
      uniformity.hasDivergentBranch(block),
    ];
  });
  expect(verdicts).toEqual([[false, true, true], [false, true], true]);
});

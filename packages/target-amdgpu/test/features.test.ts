import { runPipeline } from '@gpuc/ir';
import waitcnt from '@gpuc/pass-waitcnt';
import amdgpu, { amdgpuTarget } from '@gpuc/target-amdgpu';
import { expect, it } from 'vitest';
import { describeWith, runTool } from '../../../test/support/llvm.js';

async function messagesFor(features) {
  const { status, diagnostics } = await runPipeline({
    plugins: [amdgpu, waitcnt],
    passes: 'check-waits',
    input: { name: 'k.s', content: 's_endpgm\n' },
    target: { cpu: 'gfx1100', features },
  });
  expect(status).toBe(0);
  return diagnostics.map(({ message }) => message);
}

it('warns of a feature that it does not know', async () => {
  expect(await messagesFor('+cumode,+wavefrontsize46')).toEqual([
    expect.stringMatching(/'wavefrontsize46'.*did you mean 'wavefrontsize\d\d'/),
  ]);
  expect(await messagesFor('-xnack,+real-true16,+dynamic-vgpr')).toEqual([]);
});

describeWith(['llvm-mc-22'], "LLVM's features", () => {
  it('are all known', () => {
    const { stderr } = runTool('llvm-mc-22', ['-triple=amdgcn', '-mattr=help'], '');
    const names = stderr.split('Available features')[1].match(/(?<=^ {2})\S+/gm);
    expect(names.length).toBeGreaterThan(200);
    expect(amdgpuTarget.featureNames()).toEqual(expect.arrayContaining(names));
  });
});

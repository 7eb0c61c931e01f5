import { runPipeline } from '@gpuc/ir';
import scalarize from '@gpuc/pass-scalarize';
import uniformity from '@gpuc/pass-uniformity';
import amdgpu from '@gpuc/target-amdgpu';
import { expect } from 'vitest';

export const plugins = [scalarize, uniformity, amdgpu];

export async function rewrite(content, target = {}, passes = 'scalarize') {
  const input = { name: 'test.ll', content };
  const result = await runPipeline({ plugins, passes, input, target, verifyEach: true });
  expect(result.diagnostics).toEqual([]);
  return result.output;
}

import { runPipeline } from '@gpuc/ir';
import lsopt from '@gpuc/pass-lsopt';
import amdgpu from '@gpuc/target-amdgpu';

export const plugins = [amdgpu, lsopt];

export function run(content, cpu, passes = 'lsopt') {
  const input = { name: 'test.mir', content };
  return runPipeline({ plugins, passes, input, target: { cpu }, wants: { remarks: true } });
}
